import copy
from dataclasses import replace
from itertools import chain

import pytest
import torch
from torch import nn

from spacy_headsup.errors import ConfigError, TrainingError
from spacy_headsup.training.checkpoints import CHECKPOINT_NAME
from spacy_headsup.training.loop import train
from spacy_headsup.training.plan import Curriculum, TrainingSettings, batches_by_length

EXAMPLES = [number / 10 for number in range(20)]
LENGTHS = [1 + number % 10 for number in range(20)]
SETTINGS = TrainingSettings(epochs=3, batch_size=4, learning_rate=0.05, max_gradient_norm=1.0)


class Stopped(Exception):
    pass


def make_model():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(1, 8), nn.Dropout(0.2), nn.Linear(8, 1))


def fit(settings=SETTINGS, *, stop_at=None, model=None, seen=None, **options):
    model = model or make_model()
    seen = [] if seen is None else seen

    def loss(batch):
        if len(seen) == stop_at:
            raise Stopped
        seen.append(batch)
        inputs = torch.tensor(batch).unsqueeze(1)
        return (model(inputs) - 2 * inputs).square().mean()

    options.setdefault("dev_measure", lambda: loss_at_one(model))
    return model, train(model, EXAMPLES, LENGTHS, loss, settings, **options)


def loss_at_one(model):
    return abs(model(torch.ones(1, 1)).item() - 2)


def same_weights(first, second):
    return all(map(torch.equal, first.parameters(), second.parameters()))


def test_batches_hold_each_short_enough_example_once_with_its_like():
    batches = batches_by_length(LENGTHS, 4, limit=6, seed="a")
    assert sorted(chain(*batches)) == [index for index in range(20) if LENGTHS[index] <= 6]
    assert all(len({LENGTHS[index] for index in batch}) == 2 for batch in batches)


def test_loss_falls_and_progress_goes_to_standard_error(capsys):
    model, history = fit()
    assert history.epochs[-1].loss < history.epochs[0].loss / 2
    assert not model.training
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "epoch 3/3" in printed.err


def test_the_seed_alone_decides_the_result_and_the_callers_generator_is_kept():
    model = make_model()
    state = torch.manual_seed(99).get_state()
    fit(model=model)
    assert torch.equal(torch.get_rng_state(), state)
    assert same_weights(model, fit()[0])
    assert not same_weights(model, fit(replace(SETTINGS, seed=1))[0])


def test_curriculum_raises_the_limit_up_to_its_stop():
    _, history = fit(replace(SETTINGS, curriculum=Curriculum(start=2, step=4, stop=8)))
    assert [epoch.examples for epoch in history.epochs] == [4, 12, 16]


def test_the_best_epochs_weights_are_kept():
    model, snapshots = make_model(), []

    def measure():
        snapshots.append(copy.deepcopy(model))
        return [3.0, 1.0, 2.0][len(snapshots) - 1]

    _, history = fit(model=model, dev_measure=measure)
    assert history.best_epoch == 1
    assert same_weights(model, snapshots[1])


@pytest.mark.parametrize(
    ("schedule", "rates"),
    [("constant", [1, 1, 1]), ("linear", [11 / 15, 6 / 15, 1 / 15]), ("plateau", [1, 1, 0.5])],
)
def test_schedules_scale_a_given_optimizer(schedule, rates):
    model, last_rates = make_model(), []
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)

    def measure():
        last_rates.append(optimizer.param_groups[0]["lr"] / 0.01)
        return 1.0

    fit(replace(SETTINGS, schedule=schedule), model=model, optimizer=optimizer, dev_measure=measure)
    assert last_rates == pytest.approx(rates)


@pytest.mark.parametrize("schedule", ["linear", "plateau"])
@pytest.mark.parametrize("stop_at", [2, 5, 13])
def test_a_resumed_run_ends_with_the_same_weights(tmp_path, schedule, stop_at):
    settings = replace(SETTINGS, schedule=schedule)
    with pytest.raises(Stopped):
        fit(settings, stop_at=stop_at, checkpoint_dir=tmp_path, checkpoint_seconds=0)
    seen = []
    resumed, history = fit(settings, checkpoint_dir=tmp_path, seen=seen)
    whole, whole_history = fit(settings)
    assert len(seen) == 15 - stop_at
    assert same_weights(resumed, whole)
    assert [e.loss for e in history.epochs] == [e.loss for e in whole_history.epochs]


def test_a_finished_run_can_be_extended(tmp_path):
    fit(replace(SETTINGS, epochs=1), checkpoint_dir=tmp_path)
    assert same_weights(fit(checkpoint_dir=tmp_path)[0], fit()[0])


def test_a_foreign_or_damaged_checkpoint_is_refused(tmp_path):
    fit(checkpoint_dir=tmp_path, identity="one corpus")
    with pytest.raises(TrainingError, match="other data or settings"):
        fit(checkpoint_dir=tmp_path, identity="another")
    (tmp_path / CHECKPOINT_NAME).write_bytes(b"not a checkpoint")
    with pytest.raises(TrainingError, match="cannot be read"):
        fit(checkpoint_dir=tmp_path)


def test_what_cannot_be_trained_is_a_clear_error():
    model = make_model()
    with pytest.raises(TrainingError, match="nothing to train on"):
        train(model, [], [], sum, SETTINGS)
    with pytest.raises(TrainingError, match="longer than the limit of 3"):
        train(model, [0], [5], sum, replace(SETTINGS, curriculum=Curriculum(3, 1, 3)))
    with pytest.raises(TrainingError, match="became nan"):
        train(model, [0], [5], lambda _: torch.tensor(torch.nan), SETTINGS)
    with pytest.raises(ConfigError, match="epochs"):
        TrainingSettings(epochs=0)

import errno
import json
import multiprocessing
import os
import signal
import time
from pathlib import Path

import pytest
from filelock import FileLock

from spacy_headsup.processing import cluster, workers
from spacy_headsup.processing.cluster import map_in_order
from tests.support import headsup

RECORDS = 3000


def write_records(path, count, word="barks"):
    path.write_text("".join(f'{{"id": {n}, "text": "Dog {n} {word}."}}\n' for n in range(count)))
    return path


def shards(folder):
    return {file.name: file.read_bytes() for file in sorted(folder.rglob("*.jsonl"))}


def ids(folder):
    return [
        json.loads(line)["id"] for data in shards(folder).values() for line in data.splitlines()
    ]


def wait_for(path, is_alive):
    deadline = time.monotonic() + 600
    while not path.exists():
        assert is_alive() and time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture(scope="module")
def parse(tiny_pipeline):
    def parse(source, folder, *more, **options):
        common = "--output", f"{folder}/", "--format", "jsonl", "--pipeline", tiny_pipeline
        return headsup("parse", source, *common, *more, **options)

    return parse


@pytest.fixture(scope="module")
def undisturbed(parse, tmp_path_factory):
    """A corpus, and its shards from a run that nothing interrupted."""
    folder = tmp_path_factory.mktemp("corpus")
    source = write_records(folder / "in.jsonl", RECORDS)
    assert parse(source, folder / "out").status == 0
    assert ids(folder / "out") == list(range(RECORDS))
    return source, shards(folder / "out")


def test_shards_are_numbered_and_hold_500_records(undisturbed):
    sizes = {name: data.count(b"\n") for name, data in undisturbed[1].items()}
    assert sizes == {f"{n:06}.jsonl": 500 for n in range(6)}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")
def test_a_run_that_is_killed_twice_gives_each_record_once(parse, undisturbed, tmp_path):
    source, expected = undisturbed
    for shard in ("000001.jsonl", "000003.jsonl"):
        run = multiprocessing.get_context("fork").Process(target=parse, args=(source, tmp_path))
        run.start()
        wait_for(tmp_path / shard, run.is_alive)
        run.kill()
        run.join()
        assert run.exitcode == -signal.SIGKILL and len(shards(tmp_path)) < 6
    first = (tmp_path / "000000.jsonl").stat().st_ino
    (tmp_path / ".000005.jsonl.0123abcd.tmp").write_text("half")
    result = parse(source, tmp_path)
    assert result.status == 0 and "kept from an earlier run" in result.err
    assert shards(tmp_path) == expected
    assert (tmp_path / "000000.jsonl").stat().st_ino == first
    assert not list(tmp_path.rglob("*.tmp"))


@pytest.mark.slow
def test_a_dask_run_survives_a_killed_worker(parse, undisturbed, tmp_path, monkeypatch):
    pytest.importorskip("distributed", reason="the dask extra is not installed")
    import psutil

    source, expected = undisturbed
    seen = {}
    before = set(multiprocessing.active_children())

    def kill_a_worker(client):
        workers = set(multiprocessing.active_children()) - before
        processes = [psutil.Process(), *(psutil.Process(worker.pid) for worker in workers)]
        sockets = [socket for process in processes for socket in process.net_connections()]
        seen["hosts"] = {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN}
        seen["workers"], seen["shards"] = len(workers), len(shards(tmp_path))
        pids = client.run(os.getpid)
        # One that holds the job or a result, so that something is lost with it.
        deadline = time.monotonic() + 600
        while not (holders := [address for address, keys in client.has_what().items() if keys]):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        os.kill(pids[holders[0]], signal.SIGKILL)

    def map_with_a_death(client, work, job, tasks):
        def interrupted():
            for number, task in enumerate(tasks):
                if number == 3:  # The rest are not yet submitted, so the run cannot be over.
                    kill_a_worker(client)
                yield task

        return map_in_order(client, work, job, interrupted())

    monkeypatch.setattr(cluster, "map_in_order", map_with_a_death)
    assert parse(source, tmp_path, "--workers", 2).status == 0
    assert seen["workers"] == 2 and seen["shards"] < 6 and seen["hosts"] == {"127.0.0.1"}
    assert shards(tmp_path) == expected


def test_a_scheduler_s_worker_loads_the_pipeline_once(parse, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    loads, load = [], workers.WorkerJob.load
    monkeypatch.setattr(workers, "_loaded", [])
    monkeypatch.setattr(workers.WorkerJob, "load", lambda job: loads.append(1) or load(job))
    source = write_records(tmp_path / "in.jsonl", 1001)
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, processes=False, **options
    ) as local:
        result = parse(source, tmp_path / "out", "--scheduler", local.scheduler_address)
    assert result.status == 0 and len(loads) == 1
    assert ids(tmp_path / "out") == list(range(1001))


@pytest.fixture
def finished(parse, tmp_path):
    source = write_records(tmp_path / "in.jsonl", 510)
    assert parse(source, tmp_path / "out").status == 0
    return source, tmp_path / "out", shards(tmp_path / "out")


def test_other_input_and_other_settings_are_refused(parse, finished, tmp_path):
    source, out, expected = finished
    for other in [(510, "howls"), (500,), (520,)]:
        result = parse(write_records(tmp_path / "other.jsonl", *other), out)
        assert result.status == 1 and "other input" in result.err
    assert "method was 'cued' and is now 'heads'" in parse(source, out, "--method", "heads").err
    with FileLock(out / ".headsup.lock"):
        assert "Another run" in parse(source, out).err
    assert shards(out) == expected


def test_a_deleted_shard_is_made_again_from_standard_input(parse, finished):
    source, out, expected = finished
    (out / "000000.jsonl").unlink()
    assert "of 500 records" in parse("-", out, stdin=source.read_bytes()).err
    assert shards(out) == expected


@pytest.mark.parametrize("name", ["notes.jsonl", "000000.jsonl"])
def test_a_folder_with_lookalike_files_is_refused(parse, tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert "not from this job" in parse("-", tmp_path, stdin=b"Dogs bark.").err
    assert shards(tmp_path) == {name: b"mine"}


def test_rejects_are_listed_once_also_after_a_rerun(parse, tmp_path):
    for _ in range(2):
        assert parse("-", tmp_path, stdin=b'{"id": 0, "text": "Hi"}\n{"id": 1}\n').status == 3
        assert (tmp_path / "rejects.tsv").read_text().splitlines() == [
            "file\tline\treason",
            "standard input\t2\tthe record has no field 'text'.",
        ]
    assert ids(tmp_path) == [0]


def test_a_full_disk_is_a_message_and_leaves_whole_shards(parse, tmp_path, monkeypatch):
    source, out = write_records(tmp_path / "in.jsonl", 510), tmp_path / "out"

    def sync(_):
        if shards(out):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", sync)
        result = parse(source, out)
    assert result.status == 1 and f"Cannot write to {out}/ (No space left" in result.err
    assert ids(out) == list(range(500)) and not list(out.rglob("*.tmp"))
    assert parse(source, out).status == 0 and ids(out) == list(range(510))


def test_a_folder_that_cannot_be_made_is_a_message(parse, tmp_path):
    Path(tmp_path, "file").touch()
    result = parse("-", tmp_path / "file" / "out", stdin=b"Dogs bark.")
    assert result.status == 1 and "Cannot write to" in result.err


def test_force_removes_no_numbered_file_of_another_kind(parse, finished):
    source, out, _ = finished
    (photo := out / "20240501.jpg").write_text("mine")
    assert parse(source, out, "--method", "heads", "--force").status == 0
    assert photo.read_text() == "mine"

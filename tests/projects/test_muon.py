import torch

from projects.recipes.common.muon import Muon
from spacy_headsup.encoders.devices import seeded
from spacy_headsup.training.plan import TrainingSettings


def test_a_hidden_matrix_steps_along_its_gradients_singular_vectors():
    with seeded(0):
        network = torch.nn.ModuleDict({"mix": torch.nn.Linear(4, 9)})
        layer, gradient = network["mix"], torch.randn(9, 4)
    layer.weight.grad, layer.bias.grad = gradient.clone(), torch.ones(9)
    weights, bias = layer.weight.detach().clone(), layer.bias.detach().clone()
    Muon(network, TrainingSettings(1, learning_rate=0.1)).step()
    left, _, right = torch.linalg.svd(gradient, full_matrices=False)
    sizes = left.T @ (weights - layer.weight) @ right.T / (0.1 * 0.2 * 3)
    torch.testing.assert_close(sizes, sizes.diag().diag(), atol=1e-4, rtol=0)
    assert 0.65 < sizes.diag().min() <= sizes.diag().max() < 1.2
    torch.testing.assert_close(bias - layer.bias, torch.full((9,), 0.1))

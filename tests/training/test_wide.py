import pytest
import torch

from spacy_headsup.encoders import products
from spacy_headsup.encoders.devices import seeded
from spacy_headsup.training.generative.wide import WideLinear


@pytest.mark.parametrize("shape", [(1, 256), (30, 256), (3, 7, 256)])
def test_a_wide_layer_gives_the_values_and_gradients_of_plain_arithmetic(shape, monkeypatch):
    monkeypatch.setattr(products, "prefers_onednn", torch.backends.mkldnn.is_available)
    with seeded():
        layer, inputs = WideLinear(256, 8100), torch.randn(shape, requires_grad=True)
        upstream = torch.randn(*shape[:-1], 8100)
    leaves = inputs, layer.weight, layer.bias
    exact = [leaf.detach().double().requires_grad_() for leaf in leaves]
    found, wanted = layer(inputs), exact[0] @ exact[1].T + exact[2]
    torch.testing.assert_close(
        [found, *torch.autograd.grad(found, leaves, upstream)],
        [wanted, *torch.autograd.grad(wanted, exact, upstream.double())],
        atol=1e-4,
        rtol=1e-4,
        check_dtype=False,
    )

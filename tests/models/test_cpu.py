import pytest


@pytest.mark.parametrize("bias", [False, True])
@pytest.mark.parametrize("shape", [(1, 24), (3, 50, 24)])
def test_a_packed_layer_gives_what_the_plain_one_does(bias, shape):
    import torch

    from sparring.models.cpu import pack_linear_layers

    torch.manual_seed(0)
    model, rows = torch.nn.Sequential(torch.nn.Linear(24, 40, bias)), torch.randn(*shape, 2)[..., 0]
    with torch.inference_mode():
        plain = model(rows)
    pack_linear_layers(model)
    with torch.inference_mode():
        torch.testing.assert_close(model(rows), plain)

"""Fast matrix products on an x86 CPU, where they are most of a small model's work."""

from typing import Any

import torch

_USUAL_ROWS = 32  # a hint for the layout; any number of rows is right


def has_bfloat16() -> bool:
    """Without these instructions bfloat16 is emulated, and slower than float32."""
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def pack_linear_layers(model: Any) -> None:
    """Hand the model's linear layers to oneDNN, for inference only.

    torch's own product copies the weights into its kernel's layout at every call, and uses no AVX-512 on AMD.
    """
    if not torch.cpu.get_capabilities().get("avx2"):
        return
    for parent in list(model.modules()):
        for name, layer in list(parent.named_children()):
            if type(layer) is torch.nn.Linear:
                setattr(parent, name, _PackedLinear(layer))


class _PackedLinear(torch.nn.Module):  # type: ignore[misc]
    """The two operators are those that `torch.compile` emits for frozen weights, without its need for a compiler."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), _USUAL_ROWS)
        self.bias = layer.bias

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(rows, self.weight, self.bias, "none", [], "")

"""A forward pass for the CPU, where TRL computes padding, a shared prompt once a row, and every position's logits."""

from typing import Any, NamedTuple

import torch
from trl.trainer.utils import FusedCausalLMOutput

from sparring.models.prefill import attends_to_all

_UNLABELLED = -100
_MOST_TOKENS = 1536  # past this, attention over the one long sequence costs more than packing saves
_MOST_FOR_EAGER = 640  # in bfloat16 it is faster than the fused kernel, but it keeps every score in memory


class _Tree(NamedTuple):
    """A batch as one sequence, in which an opening that rows share stands once."""

    tokens: list[int]
    depths: list[int]
    paths: list[list[int]]  # each row's places in the sequence


def pack_batches(model: Any) -> None:
    """Replace the fused forward pass that a TRL trainer has given this model with an equal one that does less."""
    if not (attends_to_all(model) and getattr(model.config, "rope_parameters", None)):
        return
    padded, usual_attention = model.forward, model.config._attn_implementation

    def forward(**inputs: Any) -> Any:
        if not inputs.get("fused_lm_head") or inputs.get("output_router_logits"):
            return padded(**inputs)
        real = inputs["attention_mask"].bool()
        tree = _tree_of([row[kept].tolist() for row, kept in zip(inputs["input_ids"], real, strict=True)])
        is_short = len(tree.tokens) <= _MOST_FOR_EAGER and torch.is_autocast_enabled("cpu")
        model.set_attn_implementation("eager" if is_short else usual_attention)
        if len(tree.tokens) > _MOST_TOKENS:
            return padded(**inputs)
        return _scored(model, tree, real, inputs["labels"])

    model.forward = forward


def _tree_of(rows: list[list[int]]) -> _Tree:
    tree = _Tree([], [], [])
    places: dict[tuple[int, int], int] = {}  # by parent and token
    for row in rows:
        place, path = -1, []
        for depth, token in enumerate(row):
            place = places.setdefault((place, token), len(places))
            if place == len(tree.tokens):
                tree.tokens.append(token)
                tree.depths.append(depth)
            path.append(place)
        tree.paths.append(path)
    return tree


def _scored(model: Any, tree: _Tree, real: torch.Tensor, labels: torch.Tensor) -> FusedCausalLMOutput:
    sees = torch.zeros(len(tree.tokens), len(tree.tokens), dtype=torch.bool)
    for path in map(torch.tensor, tree.paths):
        sees[path[:, None], path] = True
    places = torch.zeros_like(labels).masked_scatter(real, torch.tensor([at for path in tree.paths for at in path]))
    labelled = labels[:, 1:] != _UNLABELLED
    wanted = labels[:, 1:][labelled]
    logits = (
        type(model)
        .forward(
            model,
            input_ids=torch.tensor([tree.tokens]),
            position_ids=torch.tensor([tree.depths]),
            attention_mask=torch.where(sees.tril(), 0.0, torch.finfo(model.dtype).min)[None, None],
            logits_to_keep=places[:, :-1][labelled],
            use_cache=False,
        )["logits"][0]
        .float()
    )
    all_log_probs = logits.log_softmax(-1)

    def in_rows(values: torch.Tensor) -> torch.Tensor:
        return values.new_zeros(labelled.shape).masked_scatter(labelled, values)

    log_probs = in_rows(all_log_probs.gather(-1, wanted[:, None])[:, 0])
    with torch.no_grad():
        entropy = -(all_log_probs.exp() * all_log_probs).sum(-1)
        figures = {"entropy": entropy, "mean_logits": logits.mean(-1), "is_top1": logits.argmax(-1) == wanted}
    return FusedCausalLMOutput(
        loss=-log_probs.sum() / labelled.sum(),
        log_probs=log_probs,
        label_mask=labelled,
        **{name: in_rows(values) for name, values in figures.items()},
    )

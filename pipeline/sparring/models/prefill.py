"""Reads a batch's prompts into a cache, which is most of the work of a short reply."""

import copy
from collections import defaultdict
from itertools import takewhile
from typing import Any, NamedTuple

import torch
from torch.nn.functional import pad
from transformers.cache_utils import DynamicCache, DynamicLayer

Prompt = tuple[int, ...]


class Prefilled(NamedTuple):
    """The cache of a batch of prompts, ready to generate from."""

    logits: torch.Tensor  # of each row's next token
    cache: Any
    mask: torch.Tensor  # rows are padded on the left


def prefill(model: Any, prompts: list[Prompt]) -> Prefilled:
    width = max(map(len, prompts))
    mask = torch.tensor([[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts], device=model.device)
    if len(prompts) > 1 and attends_to_all(model):
        return Prefilled(*_each_token_once(model, prompts, width), mask)
    tokens = torch.tensor([(0,) * (width - len(prompt)) + prompt for prompt in prompts], device=model.device)
    positions = (mask.cumsum(-1) - 1).clamp(min=0)
    output = model(tokens, attention_mask=mask, position_ids=positions, use_cache=True, logits_to_keep=1)
    return Prefilled(output.logits[:, -1], output.cache, mask)


def attends_to_all(model: Any) -> bool:
    """A sliding window or a recurrent state holds more than keys and values, and cannot be padded afterwards."""
    return all(type(layer) is DynamicLayer for layer in DynamicCache(config=model.config).layers)


def _each_token_once(model: Any, prompts: list[Prompt], width: int) -> tuple[torch.Tensor, DynamicCache]:
    """The opening that all share is read once, a repeated prompt once, and no padding at all."""
    columns = zip(*(prompt[:-1] for prompt in prompts), strict=False)
    opening = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
    shared = DynamicCache(config=model.config)
    if opening:
        model(torch.tensor([opening], device=model.device), cache=shared, use_cache=True, logits_to_keep=1)
    by_length = defaultdict(list)
    for prompt in dict.fromkeys(prompts):
        by_length[len(prompt)].append(prompt)
    logits, caches = [], []
    for alike in by_length.values():
        cache = copy.deepcopy(shared)
        cache.batch_repeat_interleave(len(alike))
        rests = torch.tensor([prompt[len(opening) :] for prompt in alike], device=model.device)
        logits.append(model(rests, cache=cache, use_cache=True, logits_to_keep=1).logits[:, -1])
        caches.append(cache)
    places = {prompt: place for place, prompt in enumerate(p for alike in by_length.values() for p in alike)}
    order = [places[prompt] for prompt in prompts]
    return torch.cat(logits)[order], _joined(caches, order, width)


def _joined(caches: list[Any], order: list[int], width: int) -> DynamicCache:
    def rows(parts: list[torch.Tensor]) -> torch.Tensor:
        return torch.cat([pad(part, (0, 0, width - part.shape[2], 0)) for part in parts])[order]

    joined = DynamicCache()
    for index in range(len(caches[0].layers)):
        layers = [cache.layers.pop(0) for cache in caches]  # so that only one layer is ever held twice
        joined.update(rows([layer.keys for layer in layers]), rows([layer.values for layer in layers]), index)
    return joined

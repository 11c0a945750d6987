"""Batched generation with transformers."""

import os
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

# OpenMP threads spin while they wait, which is twenty times slower when another program wants a core.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

import torch
import transformers
from huggingface_hub.utils.tqdm import enable_progress_bars

from sparring.models.interface import Cause, ModelError, Reply, Request, reply_of
from sparring.models.settings import ModelSpec
from sparring.records import SparringError, Stop, Usage

_DEFAULT_TEMPERATURE = 0.7
_TOP_K, _TOP_P = 50, 0.9
_TOKENS_PER_BATCH = 16_384
_MOST_PADDING = 1.6


class Generator:
    def __init__(self, spec: ModelSpec, seed: int, closed: threading.Event) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        enable_progress_bars()  # but show downloads
        self._closed = closed
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(spec.name, padding_side="left")
            dtype = torch.float32 if self._device == "cpu" else "auto"
            self._model = transformers.AutoModelForCausalLM.from_pretrained(spec.name, dtype=dtype).to(self._device)
        except (OSError, ValueError) as error:
            raise SparringError(
                f"{spec.settings.id} could not be loaded: {str(error).splitlines()[0]}\n"
                "After local/, give a model on the Hugging Face Hub or a folder."
            ) from error
        if not self._tokenizer.chat_template:
            raise SparringError(f"{spec.settings.id} has no chat template. Use an instruction-tuned model.")
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        ends = self._model.generation_config.eos_token_id
        self._ends = {self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
        self.context = getattr(self._model.config, "max_position_embeddings", _TOKENS_PER_BATCH)
        self._choices = lru_cache(maxsize=32)(self._encode_choices)
        torch.manual_seed(seed)

    def answer(self, requests: Sequence[Request]) -> list[Reply | ModelError]:
        prompts = {index: self._tokens(request) for index, request in enumerate(requests)}
        results: dict[int, Reply | ModelError] = {}
        for index, request in enumerate(requests):
            if (needed := len(prompts[index]) + request.max_tokens) > self.context:
                message = f"prompt and max_tokens come to {needed} tokens, and the context holds {self.context}"
                results[index] = ModelError(Cause.CONTEXT_OVERFLOW, message)
                del prompts[index]
        for group in _of_like_length(prompts):
            batch = self._generate([prompts[index] for index in group], [requests[index] for index in group])
            for index, written in zip(group, batch, strict=True):
                text = self._tokenizer.decode(written, skip_special_tokens=True)
                stop = Stop.END if written and written[-1] in self._ends else Stop.CUT_OFF
                results[index] = reply_of(text, stop, Usage(len(prompts[index]), len(written)))
        return [results[index] for index in range(len(requests))]

    def _tokens(self, request: Request) -> list[int]:
        chat = [{"role": "system", "content": request.system}] if request.system else []
        chat += [{"role": message.role, "content": message.content} for message in request.messages]
        return list(self._tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_dict=False))

    def _generate(self, prompts: list[list[int]], requests: list[Request]) -> list[list[int]]:
        """`generate` would keep computing finished rows until the longest ends; this drops them."""
        batch = self._tokenizer.pad({"input_ids": prompts}, return_tensors="pt").to(self._device)
        tokens, mask, cache = batch["input_ids"], batch["attention_mask"], None
        rows = writing = [_Row(request, self._choices(request.choices)) for request in requests]
        with torch.inference_mode():
            while True:
                positions = (mask.cumsum(-1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
                output = self._model(tokens, attention_mask=mask, position_ids=positions, cache=cache, logits_to_keep=1)
                sampled = [
                    row.sample(logits) for row, logits in zip(writing, output.logits[:, -1].float(), strict=True)
                ]
                going = [
                    place
                    for place, row in enumerate(writing)
                    if row.written[-1] not in self._ends and len(row.written) < row.request.max_tokens
                ]
                if not going or self._closed.is_set():
                    return [row.written for row in rows]
                cache, tokens = output.cache, torch.tensor([[sampled[place]] for place in going], device=self._device)
                if len(going) < len(writing):
                    writing, mask = [writing[place] for place in going], mask[going]
                    cache.reorder_cache(torch.tensor(going, device=self._device))
                mask = torch.nn.functional.pad(mask, (0, 1), value=1)

    def _encode_choices(self, choices: tuple[str, ...]) -> list[list[int]]:
        encoded = self._tokenizer(list(choices), add_special_tokens=False)["input_ids"] if choices else []
        return [[*tokens, self._tokenizer.eos_token_id] for tokens in encoded]


@dataclass
class _Row:
    """One reply in the making."""

    request: Request
    choices: list[list[int]]  # those that are still open to it
    written: list[int] = field(default_factory=list)

    def sample(self, logits: torch.Tensor) -> int:
        if self.choices:
            tokens = torch.tensor(sorted({choice[len(self.written)] for choice in self.choices}), device=logits.device)
            best, order = logits[tokens].sort(descending=True)
            tokens = tokens[order]
        else:
            best, tokens = logits.topk(min(_TOP_K, len(logits)))
        temperature = _DEFAULT_TEMPERATURE if self.request.temperature is None else self.request.temperature
        place = 0
        if temperature:
            odds = (best / temperature).softmax(-1)
            odds[odds.cumsum(-1) - odds > _TOP_P] = 0
            place = int(odds.multinomial(1))
        token = int(tokens[place])
        self.choices = [choice for choice in self.choices if choice[len(self.written)] == token]
        self.written = self.choices[0] if len(self.choices) == 1 else [*self.written, token]
        return token


def _of_like_length(prompts: dict[int, list[int]]) -> Iterator[list[int]]:
    """Groups in which padding wastes little and memory stays bounded."""
    group: list[int] = []
    for index in sorted(prompts, key=lambda index: len(prompts[index])):
        length = len(prompts[index])
        if group and (length > len(prompts[group[0]]) * _MOST_PADDING or length * len(group) > _TOKENS_PER_BATCH):
            yield group
            group = []
        group.append(index)
    if group:
        yield group

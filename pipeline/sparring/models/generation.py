"""Batched generation with transformers."""

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

# OpenMP threads spin while they wait, which is twenty times slower when another program wants a core.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

import torch
import transformers
from huggingface_hub.utils.tqdm import enable_progress_bars

from sparring.models.cpu import has_bfloat16, pack_linear_layers
from sparring.models.grammar import is_whole, readings_of
from sparring.models.interface import Cause, Hear, ModelError, Reply, Request, reply_of
from sparring.models.prefill import Prompt, attends_to_all, prefill
from sparring.records import SparringError, Stop, Usage

_DEFAULT_TEMPERATURE = 0.7
_TOP_K, _TOP_P = 50, 0.9
_TOKENS_PER_BATCH = 16_384
_MOST_PADDING = 2


@dataclass
class Line:
    """Between one reply in the making and the caller that waits for it, who is on another thread."""

    hear: Hear | None = None  # given each new piece of text
    hung_up: bool = False  # set by the caller, to stop the reply


def load(name: str, cpu_dtype: torch.dtype = torch.float32) -> tuple[Any, Any]:
    """A chat model's tokenizer, and the model on the best device there is."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    enable_progress_bars()  # but show downloads
    device = "cuda" if torch.cuda.is_available() else "cpu"
    source = Path(name).expanduser() if name.startswith("~/") else name
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(source)
        dtype = cpu_dtype if device == "cpu" else "auto"
        model = transformers.AutoModelForCausalLM.from_pretrained(source, dtype=dtype).to(device)
    except (OSError, ValueError) as error:
        raise SparringError(
            f"{name} could not be loaded: {str(error).splitlines()[0]}\n"
            "A local model is one on the Hugging Face Hub, or a folder."
        ) from error
    if not tokenizer.chat_template:
        raise SparringError(f"{name} has no chat template. Use an instruction-tuned model.")
    return tokenizer, model


class Generator:
    """Generates replies to many requests at once, with transformers."""

    def __init__(self, name: str, seed: int, closed: threading.Event) -> None:
        self._closed = closed
        self._tokenizer, self._model = load(name, torch.bfloat16 if has_bfloat16() else torch.float32)
        self._device = self._model.device
        if self._device.type == "cpu" and attends_to_all(self._model):  # recurrent layers read their weights directly
            pack_linear_layers(self._model)
        ends = self._model.generation_config.eos_token_id
        self._ends = {self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
        self.context = getattr(self._model.config, "max_position_embeddings", _TOKENS_PER_BATCH)
        self._choices = lru_cache(maxsize=32)(self._encode_choices)
        torch.manual_seed(seed)

    def answer(self, requests: Sequence[Request], lines: Sequence[Line] = ()) -> list[Reply | ModelError]:
        """`lines`, if given, has one for each request."""
        results: dict[int, Reply | ModelError] = {}
        rows: dict[int, _Row] = {}
        for index, request in enumerate(requests):
            if request.sentences:
                results[index] = self._judge(request)
                continue
            prompt = self._tokens(request)
            if (needed := len(prompt) + request.max_tokens) > self.context:
                message = f"prompt and max_tokens come to {needed} tokens, and the context holds {self.context}"
                results[index] = ModelError(Cause.CONTEXT_OVERFLOW, message)
            else:
                rows[index] = _Row(request, prompt, self._choices(request.choices), lines[index] if lines else Line())
        with torch.inference_mode():
            for group in _of_like_length(rows.values()):
                self._generate(group)
        for index, row in rows.items():
            stop = Stop.END if row.written and row.written[-1] in self._ends else Stop.CUT_OFF
            results[index] = reply_of(self._text(row), stop, Usage(len(row.prompt), len(row.written)))
        return [results[index] for index in range(len(requests))]

    def _judge(self, request: Request) -> Reply | ModelError:
        sentences = [readings_of(self._tokenizer, sentence) for sentence in request.sentences]
        lengths = [length for readings in sentences for length in readings.lengths]
        if max(lengths) > self.context:
            message = f"a sentence comes to {max(lengths)} tokens, and the context holds {self.context}"
            return ModelError(Cause.CONTEXT_OVERFLOW, message)
        approval, objection = request.choices
        with torch.inference_mode():
            are_whole = all(is_whole(self._model, readings) for readings in sentences)
        return reply_of(approval if are_whole else objection, Stop.END, Usage(sum(lengths), 0))

    def _tokens(self, request: Request) -> Prompt:
        chat = [{"role": "system", "content": request.system}] if request.system else []
        chat += [{"role": message.role, "content": message.content} for message in request.messages]
        return tuple(self._tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_dict=False))

    def _text(self, row: "_Row") -> str:
        return str(self._tokenizer.decode(row.written, skip_special_tokens=True))

    def _generate(self, rows: list["_Row"]) -> None:
        """`generate` would keep computing finished rows until the longest ends; this drops them."""
        if self._closed.is_set() or not (rows := [row for row in rows if not row.line.hung_up]):
            return
        logits, cache, mask = prefill(self._model, [row.prompt for row in rows])
        while True:
            sampled = [row.sample(own) for row, own in zip(rows, logits.float(), strict=True)]
            for row in rows:
                self._speak(row)
            going = [place for place, row in enumerate(rows) if not self._is_over(row)]
            if not going or self._closed.is_set():
                return
            if len(going) < len(rows):
                rows, mask = [rows[place] for place in going], mask[going]
                cache.reorder_cache(torch.tensor(going, device=self._device))
            tokens = torch.tensor([[sampled[place]] for place in going], device=self._device)
            positions, mask = mask.sum(-1, keepdim=True), torch.nn.functional.pad(mask, (0, 1), value=1)
            output = self._model(tokens, attention_mask=mask, position_ids=positions, cache=cache, use_cache=True)
            logits, cache = output.logits[:, -1], output.cache

    def _is_over(self, row: "_Row") -> bool:
        return row.written[-1] in self._ends or len(row.written) >= row.request.max_tokens or row.line.hung_up

    def _speak(self, row: "_Row") -> None:
        if row.line.hear is None:
            return
        text = self._text(row)
        if not self._is_over(row):
            text = text.rstrip("\ufffd")  # a character that spans tokens waits for its last
        if piece := text[row.spoken :]:
            row.spoken = len(text)
            row.line.hear(piece)

    def _encode_choices(self, choices: tuple[str, ...]) -> list[list[int]]:
        encoded = self._tokenizer(list(choices), add_special_tokens=False)["input_ids"] if choices else []
        return [[*tokens, self._tokenizer.eos_token_id] for tokens in encoded]


@dataclass
class _Row:
    """One reply in the making."""

    request: Request
    prompt: Prompt
    choices: list[list[int]]  # those that are still open to it
    line: Line
    written: list[int] = field(default_factory=list)
    spoken: int = 0  # characters that the caller has heard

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


def _of_like_length(rows: Iterable[_Row]) -> Iterator[list[_Row]]:
    """Groups in which padding wastes little and memory stays bounded."""
    group: list[_Row] = []
    for row in sorted(rows, key=lambda row: len(row.prompt)):
        length = len(row.prompt)
        if group and (length > len(group[0].prompt) * _MOST_PADDING or length * len(group) > _TOKENS_PER_BATCH):
            yield group
            group = []
        group.append(row)
    if group:
        yield group

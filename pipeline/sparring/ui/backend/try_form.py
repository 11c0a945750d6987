"""What the viewer's Try page lets its user choose, and the settings of `run` that those choices stand for."""

import asyncio
import os
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from sparring.api.ask import task_for
from sparring.api.config import compose
from sparring.models.discovery import served_models
from sparring.models.settings import ModelSettings, resolve
from sparring.records import Count, SparringError
from sparring.records.digest import digest
from sparring.records.files import replacing
from sparring.runs.settings import RunSettings
from sparring.tasks import read_seeds

Source = Literal["typed", "easy", "medium", "hard", "open"]
Server = Literal["ollama", "vllm", "llamacpp", "openai", "anthropic", "gemini", "xai", "openrouter"]

SAVED_IN = Path("outputs", "viewer.json")
PANELS = {"roundtable": "personas", "experts": "domains"}  # the setting that names a protocol's speakers
# These reach Hydra, where `${...}` in a name that a server made up would read the environment.
_PLAIN_NAME, _PLAIN_SEAT = re.compile(r"[A-Za-z][\w./:@+-]*", re.ASCII), re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET)$")
_SHORTEST_SECRET = 12


class TryForm(msgspec.Struct):
    """The fields of the Try page."""

    source: Source = "typed"
    question: str = ""
    answer: str = ""
    draw: int = 0  # the run's `seed`, for a drawn question
    attempt: int = 0  # the same, for a typed one
    protocol: str = "critic_pair"
    panels: dict[str, list[str]] = {}  # by protocol
    models: dict[str, str] = {}  # for proposer, critic and judge
    seats: dict[str, str] = {}  # where a seat has a model of its own
    marked: bool = False
    server: Server | None = None
    address: str = ""  # where it is not the server's usual one
    served: list[str] = []  # as last discovered
    budget_usd: Annotated[float, msgspec.Meta(ge=0)] = 1.0
    max_turns: Count | None = None
    max_seconds: Count | None = None
    max_tokens: Count | None = None

    def task(self) -> list[str]:
        if self.source != "typed":
            chosen = ["task=open_questions"] if self.source == "open" else [f"task.difficulty={self.source}"]
            return [*chosen, f"seed={self.draw}"]
        if not self.question.strip():
            raise SparringError("Type a question, or draw one.")
        afresh = [f"seed={self.attempt}"] if self.attempt else []
        return [*task_for(self.question.strip(), self.answer.strip() or None), *afresh]

    def rules(self) -> list[str]:
        panel = [_plain(name, _PLAIN_SEAT) for name in self.panels.get(self.protocol, ())]
        named = [f"protocol.{PANELS[self.protocol]}=[{','.join(panel)}]"] if panel and self.protocol in PANELS else []
        return [f"protocol={_plain(self.protocol, _PLAIN_SEAT)}", *named]

    def overrides(self, aliases: Mapping[str, ModelSettings]) -> list[str]:
        self.check()
        limits = {"protocol.max_turns": self.max_turns, "protocol.max_seconds": self.max_seconds}
        return [
            *self.task(),
            *self.rules(),
            *dict.fromkeys(self._seats(aliases)),
            *(["judge_marks=[quality]"] if self.marked else []),
            *(f"{key}={value}" for key, value in limits.items() if value),
            f"budget.usd={self.budget_usd:g}",
        ]

    def check(self) -> None:
        """Refuse what must be neither stored nor shown."""
        written = msgspec.json.encode(self).decode()
        for name, value in os.environ.items():
            if _SECRET_NAME.search(name) and len(value.strip()) >= _SHORTEST_SECRET and value.strip() in written:
                raise SparringError(f"A field holds the value of {name}, which would be stored. Take it out.")
        if self.address:
            if "$" in self.address:
                raise SparringError("The server's address may not hold a `$`.")
            resolve("server", {"server": self._at_server("any")})

    def discover(self) -> list[str]:
        """Asks the chosen server, and no other."""
        self.check()
        return asyncio.run(served_models(resolve("server", {"server": self._at_server("any")})))

    def is_missing(self, model: str) -> bool:
        """Whether the server was asked for its models, and did not name this one."""
        is_its = model.startswith(f"{self.server}/")
        return is_its and bool(self.served) and model.removesuffix(":latest") not in self.served

    def _at_server(self, name: str) -> ModelSettings:
        return ModelSettings(id=f"{self.server or 'vllm'}/{name}", base_url=self.address or None)

    def _seats(self, aliases: Mapping[str, ModelSettings]) -> Iterator[str]:
        seats = {f"seats.{_plain(seat, _PLAIN_SEAT)}": model for seat, model in self.seats.items()}
        for key, model in (self.models | seats).items():
            alias = _plain(model, _PLAIN_NAME)
            is_elsewhere = self.address and model.startswith(f"{self.server}/")
            if model not in aliases and (is_elsewhere or self.max_tokens):  # only an alias can have settings
                alias = re.sub(r"[^A-Za-z0-9]", "_", model) + "_" + digest(model)[:4]
                yield f"models.{alias}.id={model}"
            if is_elsewhere:
                yield f"models.{alias}.base_url={self.address}"
            if self.max_tokens:
                yield f"models.{alias}.max_tokens={self.max_tokens}"
            yield f"{key}={alias}"


@lru_cache(32)
def drawn_question(*task: str) -> str:
    settings = compose("run", [*task, "task.count=1"], RunSettings)
    return next(read_seeds(settings.task, settings.seed)).prompt


def saved_form() -> TryForm:
    try:
        return msgspec.json.decode(SAVED_IN.read_bytes(), type=TryForm)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):  # only a form's last values are lost
        return TryForm()


def save_form(form: TryForm) -> None:
    form.check()
    with replacing(SAVED_IN) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(form)))


def _plain(name: str, shape: re.Pattern[str]) -> str:
    if not shape.fullmatch(name):
        others = "_ -" if shape is _PLAIN_SEAT else "_ - . / : @ +"
        raise SparringError(f"{name!r} cannot be used as a name. Start with a letter; then letters, digits, {others}")
    return name

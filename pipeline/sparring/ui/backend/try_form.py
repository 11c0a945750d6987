"""What the viewer's Try page lets its user choose, and the settings of `run` that those choices stand for."""

import asyncio
import os
import random
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from sparring.api.ask import task_for
from sparring.api.config import compose
from sparring.models.discovery import served_models
from sparring.models.settings import ModelSettings, Usd, resolve
from sparring.protocols import Rules
from sparring.records import Count, SparringError
from sparring.records.digest import digest
from sparring.records.files import replacing
from sparring.runs.settings import RunSettings
from sparring.runs.setup import completed
from sparring.tasks import read_seeds
from sparring.tasks.settings import Tier

Source = Literal["typed", Tier, "open"]


class Panel(NamedTuple):
    """The setting that names a protocol's speakers."""

    setting: str
    fewest: int
    most: int | None = None


SAVED_IN = Path("outputs", "viewer.json")
PANELS = {"roundtable": Panel("personas", 2, 5), "experts": Panel("domains", 1)}
PARTS = ("proposer", "critic", "judge")
_AT = " at "
# These reach Hydra, where `${...}` in a name that a server made up would read the environment.
_PLAIN_NAME, _PLAIN_SEAT = re.compile(r"[A-Za-z][\w./:@+-]*", re.ASCII), re.compile(r"[A-Za-z_][\w -]*", re.ASCII)
_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET)$")
_SHORTEST_SECRET = 12
_ATTEMPTS = 100_000


class Server(msgspec.Struct, frozen=True):
    """What the user has said of one server, and what it has said of itself."""

    key_env: str = ""
    input_usd: Usd | None = None  # a million tokens
    output_usd: Usd | None = None
    served: list[str] = []  # as last discovered


class Pick(NamedTuple):
    """A chosen model. It is written with its server's address, so no later choice can send its calls elsewhere."""

    model: str  # an alias, or provider/model
    address: str = ""  # where it is not the provider's usual one

    @classmethod
    def read(cls, text: str) -> "Pick":
        model, _, address = text.partition(_AT)
        return cls(model.strip(), address.strip())

    @property
    def kind(self) -> str:
        return self.model.partition("/")[0] if "/" in self.model else ""

    @property
    def server(self) -> str:
        return str(Pick(self.kind, self.address))

    def __str__(self) -> str:
        return _AT.join(filter(None, self))


class TryForm(msgspec.Struct):
    """The fields of the Try page. Those that are out of sight keep their values, and have no effect."""

    source: Source = "typed"
    question: str = ""
    answer: str = ""
    draw: int = 0  # the run's `seed`, for a drawn question
    attempts: dict[str, int] = {}  # the same, for each typed question that was debated afresh
    protocol: str = "critic_pair"
    panels: dict[str, list[str]] = {}  # by protocol
    models: dict[str, str] = {}  # a Pick for proposer, critic and judge
    seats: dict[str, str] = {}  # the same, where a seat has a model of its own
    marked: bool = False
    server: str | None = None  # the provider on screen
    addresses: dict[str, str] = {}  # the last one typed for each kind
    servers: dict[str, Server] = {}  # by `Pick.server`
    budget_usd: Annotated[float, msgspec.Meta(ge=0)] = 1.0
    max_turns: Count | None = None
    max_seconds: Count | None = None
    max_tokens: Count | None = None

    def afresh(self) -> "TryForm":
        return replace(self, attempts=self.attempts | {self._asked(): random.randrange(1, _ATTEMPTS)})

    def task(self, *, write: bool = True) -> list[str]:
        if self.source != "typed":
            chosen = ["task=open_questions"] if self.source == "open" else [f"task.difficulty={self.source}"]
            return [*chosen, f"seed={self.draw}"]
        if not self.question.strip():
            raise SparringError("Type a question, or draw one.")
        afresh = [f"seed={attempt}"] if (attempt := self.attempts.get(self._asked())) else []
        return [*task_for(self.question.strip(), self.answer.strip() or None, write=write), *afresh]

    def prompt(self) -> str:
        return self.question.strip() if self.source == "typed" else _drawn_question(*self.task())

    def rules(self) -> Rules:
        return settings_of(*self._protocol()).protocol

    def parts(self) -> list[str]:
        """Those of proposer, critic and judge that have a say. A judge with no model of its own has the critic's."""
        played = {role.plays for role in self.rules().roles().values()} | {"proposer"}
        if self.marked or self.source == "open" or "judge" in played:
            played |= {"critic", "judge"}
        return [part for part in PARTS if part in played]

    def own_seats(self) -> list[str]:
        return [seat for seat in self.rules().roles() if seat not in PARTS]

    def picks(self) -> dict[str, Pick]:
        """By the setting that each stands for."""
        given = {part: self.models.get(part) for part in self.parts()}
        given |= {f"seats.{seat}": self.seats.get(seat) for seat in self.own_seats()}
        return {key: Pick.read(text) for key, text in given.items() if text}

    def overrides(self, aliases: Mapping[str, ModelSettings], *, write: bool = True) -> list[str]:
        """Unless `write`, a typed question's file is named and not made."""
        self.check()
        limits = {"protocol.max_turns": self.max_turns, "protocol.max_seconds": self.max_seconds}
        return [
            *self.task(write=write),
            *self._protocol(),
            *dict.fromkeys(self._models(aliases)),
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
        picked = (Pick.read(text).address for text in (*self.models.values(), *self.seats.values()))
        for address in (*self.addresses.values(), *picked):
            _check_address(address)

    def on_screen(self) -> Pick:
        """Stands for any model of the server whose fields are shown."""
        return Pick(f"{self.server}/any", self.addresses.get(self.server or "", ""))

    def server_of(self, pick: Pick) -> Server:
        return self.servers.get(pick.server, Server())

    def discover(self) -> list[str]:
        """Asks the server on screen, and no other."""
        self.check()
        pick = self.on_screen()
        settings = ModelSettings(
            pick.model, base_url=pick.address or None, key_env=self.server_of(pick).key_env or None
        )
        return asyncio.run(served_models(resolve("server", {"server": settings})))

    def is_missing(self, pick: Pick) -> bool:
        """Whether its server was asked for its models, and did not name this one."""
        served = self.server_of(pick).served
        return bool(served) and pick.model.removesuffix(":latest") not in served

    def _asked(self) -> str:
        return digest((self.question.strip(), self.answer.strip()))[:12]

    def _protocol(self) -> Iterator[str]:
        yield f"protocol={_plain(self.protocol, _PLAIN_SEAT)}"
        if (panel := PANELS.get(self.protocol)) and (names := self.panels.get(self.protocol)) is not None:
            if len(names) < panel.fewest:
                raise SparringError(f"Pick {panel.fewest} or more under {panel.setting.title()}.")
            yield f"protocol.{panel.setting}=[{','.join(_plain(name.strip(), _PLAIN_SEAT) for name in names)}]"

    def _models(self, aliases: Mapping[str, ModelSettings]) -> Iterator[str]:
        seated = {}
        for key, pick in self.picks().items():
            alias = _plain(pick.model, _PLAIN_NAME)
            own = dict(self._server_settings(pick)) if pick.kind else {}
            if pick.model not in aliases and (own or self.max_tokens):  # only an alias can have settings
                alias = re.sub(r"[^A-Za-z0-9]", "_", pick.model) + "_" + digest(str(pick))[:4]
                yield from (f"models.{alias}.{name}={value}" for name, value in ({"id": pick.model} | own).items())
            seated[key] = alias
            # A key of Hydra's can hold a space only inside braces.
            yield f"++seats={{{key.removeprefix('seats.')}:{alias}}}" if " " in key else f"{key}={alias}"
        if self.max_tokens:
            usual = completed(settings_of(*(f"{part}={seated[part]}" for part in PARTS if seated.get(part) in aliases)))
            unpicked = (getattr(usual, part) for part in self.parts() if part not in seated)
            yield from (f"models.{alias}.max_tokens={self.max_tokens}" for alias in (*seated.values(), *unpicked))

    def _server_settings(self, pick: Pick) -> Iterator[tuple[str, object]]:
        server = self.server_of(pick)
        if pick.address:
            yield "base_url", pick.address
        if server.key_env:
            yield "key_env", _plain(server.key_env, _PLAIN_SEAT)
        if server.input_usd is not None and server.output_usd is not None:
            yield from (("price.input", server.input_usd), ("price.output", server.output_usd))


def _check_address(address: str) -> None:
    if "$" in address:
        raise SparringError("The server's address may not hold a `$`.")
    resolve("server", {"server": ModelSettings("vllm/any", base_url=address or None)})


def check_key_variable(name: str) -> None:
    """What is no variable's name may be the key itself, so it is neither quoted nor stored."""
    if name and name not in os.environ:
        raise SparringError(
            "Key variable takes the name of an environment variable, never the key, and the viewer has none of that "
            "name. Set it, and start `sparring view` again."
        )


@lru_cache(64)
def settings_of(*overrides: str) -> RunSettings:
    return compose("run", overrides, RunSettings)


@lru_cache(32)
def _drawn_question(*task: str) -> str:
    settings = settings_of(*task, "task.count=1")
    return next(read_seeds(settings.task, settings.seed)).prompt


class _OneAddress(msgspec.Struct):
    """Version 0.2.0 saved one address, which held for every model of its server's kind."""

    address: str = ""


def saved_form() -> TryForm:
    try:
        saved = SAVED_IN.read_bytes()
        form, address = msgspec.json.decode(saved, type=TryForm), msgspec.json.decode(saved, type=_OneAddress).address
    except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):  # only a form's last values are lost
        return TryForm()
    if address and form.server:
        form.addresses[form.server] = address
        for picks in (form.models, form.seats):
            picks |= {key: str(Pick(name, address)) for key, name in picks.items() if Pick(name).kind == form.server}
    return form


def save_form(form: TryForm) -> None:
    form.check()
    with replacing(SAVED_IN) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(form)))


def _plain(name: str, shape: re.Pattern[str]) -> str:
    if not shape.fullmatch(name):
        others = "spaces, _ -" if shape is _PLAIN_SEAT else "_ - . / : @ +"
        raise SparringError(f"{name!r} cannot be used as a name. Start with a letter; then letters, digits, {others}")
    return name

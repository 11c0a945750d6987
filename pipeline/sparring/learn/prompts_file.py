"""Tuned prompts, as a file that people can read and edit."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import yaml

from sparring.checks import Grader, answer_form
from sparring.engine.session import SeatConfig
from sparring.records import Message, Seed, Settings, SparringError
from sparring.records.files import replacing

Answers = Literal["tagged", "whole", "open"]  # where a seed wants its answer, as in the cues `answer_tagged` and so on
Size = Literal["short", "long"]
Words = Annotated[str, msgspec.Meta(pattern=r"\S")]  # providers refuse a blank message

_MOST_BYTES = 4 << 20
_HEADING = "# For `sparring run prompts_file=THIS_FILE`. Edit it freely; docs/optimize.md explains the keys.\n"


class Demonstration(Settings, frozen=True):
    """A message and a good reply to it, shown before a seat's own history."""

    heard: Words
    reply: Words


class TunedPrompt(Settings, frozen=True, omit_defaults=True):
    """What tuning changed for one seat."""

    size: Size | None = None  # of the prompts that the seat's model got
    instruction: str | None = None  # in place of the seat's system prompt
    demonstrations: tuple[Demonstration, ...] = ()


class PromptsFile(Settings, frozen=True, omit_defaults=True, kw_only=True):
    """`protocol`, `answers` and `size` say what it was tuned for. Each is checked only where it is given."""

    protocol: str | None = None
    answers: tuple[Answers, ...] = ()
    seats: dict[str, TunedPrompt]


def read_prompts_file(name: str) -> PromptsFile:
    try:
        with Path(name).expanduser().open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise SparringError(f"prompts_file: {name} is over {_MOST_BYTES >> 20} MB, so it is not a file of prompts.")
        return msgspec.convert(yaml.load(content, _Literal), PromptsFile)
    except OSError as error:
        raise SparringError(f"prompts_file: {name} cannot be opened ({error.strerror}). Check the path.") from error
    except (yaml.YAMLError, msgspec.ValidationError, RecursionError) as error:
        cause = str(error).replace("`$.", "`")
        raise SparringError(f"prompts_file: {name} cannot be read ({cause}). Mend it there.") from error


def write_prompts_file(folder: Path, tuned: PromptsFile) -> Path:
    """No file is ever replaced: it may have been edited, and a run that uses it could not resume with another."""
    text = yaml.dump(
        msgspec.to_builtins(tuned), Dumper=_Readable, allow_unicode=True, sort_keys=False, width=_MOST_BYTES
    )
    content = (_HEADING + text).encode()
    paths = (folder / (f"prompts-{n}.yaml" if n > 1 else "prompts.yaml") for n in itertools.count(1))
    path = next(path for path in paths if not path.exists() or path.read_bytes() == content)
    if not path.exists():
        with replacing(path) as draft:
            draft.write_bytes(content)
    return path


def with_prompts_file(seats: Mapping[str, SeatConfig], name: str, protocol: str) -> dict[str, SeatConfig]:
    tuned = read_prompts_file(name)
    if tuned.protocol not in (None, protocol):
        raise _unsuited(name, f"protocol={tuned.protocol}, and this is {protocol}", "protocol")
    for role, seat in tuned.seats.items():
        if role not in seats:
            raise SparringError(f"prompts_file: {name} tunes {role}, and this run's seats are {', '.join(seats)}.")
        if seat.size not in (None, size := size_of(seats[role])):
            model = seats[role].spec.settings.id
            raise _unsuited(name, f"a {role} on {seat.size} prompts, and {model} gets {size} ones", "size")
    return with_tuned_prompts(seats, tuned)


def with_tuned_prompts(seats: Mapping[str, SeatConfig], tuned: PromptsFile) -> dict[str, SeatConfig]:
    return {role: _tuned(seat, tuned.seats[role]) if role in tuned.seats else seat for role, seat in seats.items()}


def suited_by(name: str, seeds: Iterable[Seed], grader: Grader) -> Iterator[Seed]:
    """Prompts that ask for an answer in the wrong place would fail every debate, at full price."""
    suited = read_prompts_file(name).answers
    for seed in seeds:
        if suited and (answers := answers_of(seed, grader)) not in suited:
            raise _unsuited(name, f"{' or '.join(suited)} answers, and seed {seed.id} takes {answers} ones", "answers")
        yield seed


def answers_of(seed: Seed, grader: Grader) -> Answers:
    return "whole" if answer_form(seed) == "whole" else "tagged" if grader.covers(seed) else "open"


def size_of(seat_config: SeatConfig) -> Size:
    return "short" if seat_config.spec.short_prompts else "long"


def _unsuited(name: str, difference: str, key: str) -> SparringError:
    return SparringError(
        f"prompts_file: {name} was tuned for {difference}. "
        f"Tune again, or delete its `{key}` key to use it all the same."
    )


def _tuned(seat_config: SeatConfig, tuned: TunedPrompt) -> SeatConfig:
    prompt = seat_config.prompt
    if tuned.instruction is not None:
        cues = {name: cue for name, cue in prompt.cues.items() if name != "grammar"}  # likelihoods obey no instruction
        prompt = msgspec.structs.replace(prompt, system=tuned.instruction, system_for_whole_replies="", cues=cues)
    exchanges = ((Message("user", shown.heard), Message("assistant", shown.reply)) for shown in tuned.demonstrations)
    return dataclasses.replace(seat_config, prompt=prompt, demonstrations=sum(exchanges, ()))


class _Literal(yaml.BaseLoader):
    """Every value is text: a reply of 42, or of No, is not a number or a truth value."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        keys = Counter(str(key.value) for key, _ in node.value)
        if twice := [key for key, count in keys.items() if count > 1]:
            raise yaml.YAMLError(f"`{twice[0]}` stands twice, below line {node.start_mark.line + 1}")
        node.value = [(key, value) for key, value in node.value if not _is_null(value)]
        return super().construct_mapping(node, deep)


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and node.style is None and node.value in ("", "null", "~")


class _Readable(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.Node:
        """Lines as they are sent. Only double quotes keep the rarer line breaks as they were."""
        style = '"' if any(mark in text for mark in "\x85\u2028\u2029") else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Readable.add_representer(str, _Readable.represent_text)

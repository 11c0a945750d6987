"""Tuned prompts, as a file that people can read and edit."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path

import msgspec

from sparring.engine.job import Casting
from sparring.records import Message, Settings, SparringError


class Demonstration(Settings, frozen=True):
    heard: str
    reply: str


class TunedPrompt(Settings, frozen=True):
    instruction: str | None = None  # in place of the seat's system prompt
    demonstrations: tuple[Demonstration, ...] = ()


class PromptsFile(Settings, frozen=True):
    seats: dict[str, TunedPrompt]


def read_prompts_file(path: Path) -> PromptsFile:
    try:
        return msgspec.yaml.decode(path.read_bytes(), type=PromptsFile)
    except msgspec.DecodeError as error:
        raise SparringError(f"prompts_file: {path} cannot be read ({error}).") from error


def with_tuned_prompts(cast: Mapping[str, Casting], tuned: PromptsFile) -> dict[str, Casting]:
    if unknown := tuned.seats.keys() - cast.keys():
        raise SparringError(f"prompts_file tunes {unknown.pop()}, and this protocol's seats are {', '.join(cast)}.")
    return {role: _tuned(seat, tuned.seats[role]) if role in tuned.seats else seat for role, seat in cast.items()}


def _tuned(casting: Casting, tuned: TunedPrompt) -> Casting:
    prompt = casting.prompt
    if tuned.instruction is not None:
        prompt = msgspec.structs.replace(prompt, system=tuned.instruction, system_for_whole_replies="")
    exchanges = ((Message("user", shown.heard), Message("assistant", shown.reply)) for shown in tuned.demonstrations)
    return dataclasses.replace(casting, prompt=prompt, demonstrations=sum(exchanges, ()))

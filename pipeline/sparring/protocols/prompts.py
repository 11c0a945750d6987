"""A seat's prompt is data, and these pure functions render it."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

import msgspec

from sparring.checks import kinds_of, task_type
from sparring.records import Message, Seed, Settings, SparringError, Turn

_SLOT = re.compile(r"\{([a-z_]+)\}")


class Prompt(Settings, frozen=True):
    """A seat's system prompt, and the templates of the messages that it is sent."""

    system: str = ""
    cues: dict[str, str] = msgspec.field(default_factory=dict)
    system_for_whole_replies: str = ""  # for tasks that check the whole reply, and so leave no room to work
    opening: str = ""  # put before the first cue of a history
    onlooker: bool = False  # it does not do the task, so a seed's own system prompt is shown to it and not obeyed
    choices: tuple[str, ...] = ()  # the only replies that the model may give


class SeatPrompts(Settings, frozen=True):
    """A seat's prompt in its two sizes."""

    long: Prompt
    short: Prompt = Prompt()  # what differs for small models

    def for_size(self, *, small: bool) -> Prompt:
        if not small:
            return self.long
        changes = {name: value for name, value in msgspec.structs.asdict(self.short).items() if value}
        return msgspec.structs.replace(self.long, **changes | {"cues": self.long.cues | self.short.cues})


def seed_slots(common: Prompt, seed: Seed, *, checked: bool) -> dict[str, str]:
    """What a system prompt says differently for each kind of seed."""
    cues, task = common.cues, task_type(seed) if checked else "open"
    by_kind = (cues.get(f"form_{kind}") for kind in kinds_of(seed)) if task in ("result", "other") else ()
    form = next(filter(None, by_kind), None) or cues.get(f"form_{task}", "")
    how = cues["answer_tagged" if task not in ("whole", "open") else f"answer_{task}"]
    return {
        "answer_form": form,
        "how_to_answer": fill(how, {"answer_form": form}),
        "how_to_review": cues.get(f"review_{task}", ""),
    }


def conversation(seed: Seed) -> str:
    """The task as one text, for a reader who takes no part in it."""
    if not seed.history:
        return seed.prompt
    said = (*seed.history, Message("user", seed.prompt))
    return "\n\n".join(f"[{message.role}]\n{message.content}" for message in said)


def task_for_onlookers(seed: Seed) -> str:
    return f"{seed.system}\n\n{conversation(seed)}" if seed.system else conversation(seed)


def system_text(prompt: Prompt, seed: Seed, slots: Mapping[str, str], *, whole_reply: bool) -> str:
    own = fill((whole_reply and prompt.system_for_whole_replies) or prompt.system, slots).strip()
    return f"{seed.system}\n\n{own}".strip() if seed.system and not prompt.onlooker else own


def with_lessons(system: str, lessons: Sequence[str]) -> str:
    return "\n".join([system, "", "Lessons from earlier mistakes:", *(f"- {lesson}" for lesson in lessons)]).strip()


def template_of(prompt: Prompt, cue: str, *, first: bool) -> str:
    if cue not in prompt.cues:
        raise SparringError(f"A seat's prompt has no cue named {cue!r}; it has {', '.join(prompt.cues)}.")
    return prompt.opening + prompt.cues[cue] if first else prompt.cues[cue]


@lru_cache(maxsize=1024)
def slots_in(template: str) -> frozenset[str]:
    return frozenset(_SLOT.findall(template))


def fill(template: str, slots: Mapping[str, str]) -> str:
    """One pass, so that a `{slot}` inside a seed or a reply stays text. So does one that names nothing."""
    return _SLOT.sub(lambda slot: slots.get(slot[1], slot[0]), template) if slots_in(template) else template


def usual_slot(name: str, prompt: Prompt, seed: Seed, about: Turn | None, heard: Sequence[Turn]) -> str | None:
    match name:
        case "task":
            return task_for_onlookers(seed) if prompt.onlooker else seed.prompt
        case "kinds":
            return ", ".join(kinds_of(seed)) or "any that you choose"
        case "rules":
            is_listed = task_type(seed) in ("prose", "whole")
            return f"Names for its rules: {', '.join(kinds_of(seed))}" if is_listed else ""
        case "reply":
            return "\n\n".join(map(_said, heard))
        case "replies":
            return "\n\n".join(f"[{turn.role}]\n{_said(turn)}" for turn in heard)
        case "answer" if about:
            return about.text if about.answer is None else about.answer
    return None


def findings_of(proposal: Turn) -> str:
    verdict = proposal.verdict
    return ("; ".join((*verdict.findings, *verdict.sense_findings)) or "every check passes") if verdict else ""


def _said(turn: Turn) -> str:
    if turn.data is None:
        return turn.text
    fields = msgspec.json.decode(turn.data).items()
    return "\n".join(f"{name}: {'N/A' if value is None else value}" for name, value in fields if value != "")

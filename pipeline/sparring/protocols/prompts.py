"""A seat's prompt is data, and these pure functions render it."""

import re

from sparring.checks import kinds_of
from sparring.records import Seed, Settings, SparringError, Turn

_SLOT = re.compile(r"\{(task|kinds|reply|answer|findings)\}")
_SCORE = re.compile(r"<score>\s*(\d+(?:\.\d+)?)\s*(?:/\s*10\s*)?</score>|\A\s*(\d+)\s*(?:/\s*10)?\.?\s*\Z")
_TOP_SCORE = 10


class Prompt(Settings, frozen=True):
    system: str
    cues: dict[str, str]
    system_for_whole_replies: str | None = None  # for tasks that check the whole reply, and so leave no room to work
    opening: str = ""  # put before the first cue of a history
    choices: tuple[str, ...] = ()  # the only replies that a local model may give; each starts with another word


class SeatPrompts(Settings, frozen=True):
    long: Prompt
    short: Prompt  # for small models


def system_text(prompt: Prompt, seed_system: str | None, whole_reply: bool) -> str:
    own = (prompt.system_for_whole_replies if whole_reply else None) or prompt.system
    return "\n\n".join(part for part in (seed_system, own.strip()) if part)


def template_of(prompt: Prompt, cue: str, first: bool) -> str:
    if cue not in prompt.cues:
        raise SparringError(f"The prompts have no cue named {cue!r}; they have {', '.join(prompt.cues)}.")
    return (prompt.opening + prompt.cues[cue] if first else prompt.cues[cue]).strip()


def fill(template: str, seed: Seed, about: Turn | None, hearing: Turn | None) -> str:
    """One pass, so that a `{slot}` inside a seed or a reply stays text."""

    def text_for(slot: re.Match[str]) -> str:
        match slot[1]:
            case "task":
                return seed.prompt
            case "kinds":
                return ", ".join(kinds_of(seed)) or "any that you choose"
            case "reply" if hearing:
                return hearing.text
            case "answer" if about:
                return about.text if about.answer is None else about.answer
            case "findings" if about:
                return _findings(about)
        return ""

    return _SLOT.sub(text_for, template)


def read_score(text: str) -> float | None:
    """A mark out of 10, as a share. An unreadable one is None, and never a default."""
    marks = [float(tagged or bare) for tagged, bare in _SCORE.findall(text)]
    return marks[-1] / _TOP_SCORE if marks and marks[-1] <= _TOP_SCORE else None


def _findings(proposal: Turn) -> str:
    if proposal.verdict is None:
        return ""
    return "; ".join((*proposal.verdict.findings, *proposal.verdict.sense_findings)) or "every check passes"

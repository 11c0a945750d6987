"""The tags, command words and names that belong to a debate. A row holds none that its own prompt does not explain."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache

from sparring.checks import marked_answer, without_command, working
from sparring.checks.answers import boxed
from sparring.records import Turn

FINAL_ANSWER = "Final answer: "
BOX = "\\boxed"
_MARKS = ("FINISHED", "STUCK", "CLARIFICATION", "REVISE", "<answer", "<finding", "<solution")
_MARK = re.compile(rf"(?:{'|'.join(_MARKS).replace('<', '</?')})\b")
_ANSWER = re.compile(r"<answer>([^<]*+(?:<(?!/?answer>)[^<]*+)*+)</answer>", re.IGNORECASE)
_SOLUTION_TAG = re.compile(r"</?solution>[ \t]*(?:\r?\n)*", re.IGNORECASE)
_DANGLING = re.compile(r"(?:\A|\n)[#*_ ]*answer[*_: ]*\Z", re.IGNORECASE)  # the label of an answer that is gone
_LEAD_IN = re.compile(r"(?::|answer)[*_]*\Z", re.IGNORECASE)
_TYPESETTING = re.compile(r"\\(?:boxed|text|left|right)\b|[\s${}*]|\.\s*\Z")


def stray_mark(text: str, instructions: str) -> str | None:
    """A tag or command word in `text` that the instructions never mention."""
    if "<" in text or "FINISHED" in text or "REVISE" in text or "STUCK" in text or "CLARIFICATION" in text:
        return next((found for found in _MARK.findall(text) if found.replace("/", "") not in instructions), None)
    return None


def marks_asked(heard: str, quoted: str) -> str:
    """The tags and command words that a message mentions itself, beyond those in the turns that it quotes."""
    return " ".join(mark for mark in _MARKS if mark in heard and heard.count(mark) > quoted.count(mark))


@lru_cache(maxsize=32)  # each view asks again
def without_marks(text: str, instructions: str = "", *, label: str = FINAL_ANSWER) -> str:
    """A proposal without the marks that the instructions do not mention. `label` takes the place of answer tags."""
    if stray_mark(text[-24:], instructions):
        text = without_command(text)
    if "solution>" in text and "<solution" not in instructions:
        text = "\n\n".join(filter(None, map(str.rstrip, _SOLUTION_TAG.split(text))))
    if "<answer" not in instructions:
        last = text.lower().rfind("<answer>")  # any before it are drafts
        ends_in_a_box = BOX in instructions or not label
        text = _ANSWER.sub(lambda tag: _untagged(tag, label if tag.start() == last else "", ends_in_a_box), text)
    return text.strip("\r\n").rstrip()


def _untagged(tag: re.Match[str], label: str, ends_in_a_box: bool) -> str:
    """A label would be in the way inside a sentence, after a lead-in, before code, and where there is no working."""
    before, inside = tag.string[: tag.start()].rstrip(" \t"), tag[1].strip("\r\n").rstrip()
    if "```" in inside or "\n" in inside:
        return inside if before.endswith("\n") or not before else f"\n\n{inside}"
    if before.endswith("\n") and _concludes(before, inside, ends_in_a_box):
        return ""
    stands_apart = before.endswith("\n") and before.strip() and not _LEAD_IN.search(before.rstrip()[-12:])
    return f"{label if stands_apart else ''}{inside.strip()}"


def _concludes(steps: str, answer: str, ends_in_a_box: bool) -> bool:
    """Whether the last paragraph of the working marks this answer already, so that the tags only repeat it."""
    closing = steps.rstrip().rpartition("\n\n")[2]
    stated = ("nswer" in closing and marked_answer(closing)) or (ends_in_a_box and boxed(closing))
    return isinstance(stated, str) and _TYPESETTING.sub("", stated) == _TYPESETTING.sub("", answer)


def with_answer_in(form: Callable[[str], str], proposal: str) -> str:
    return _ANSWER.sub(lambda tag: f"<answer>{form(tag[1])}</answer>", proposal)


def code_block(code: str) -> str:
    """Without its tags, only a fence shows where code begins."""
    if code.lstrip().startswith("```") or code.rstrip().endswith("```"):
        return code
    fence = "````" if "```" in code else "```"
    return "\n".join([f"{fence}python", code.strip("\r\n").rstrip(), fence])


def box(result: str) -> str:
    inside = result.strip().removeprefix("$").removesuffix("$")
    return result if BOX in inside or "$" in inside or "\n" in inside else f"${BOX}{{{inside}}}$"


@lru_cache(maxsize=32)
def working_in(proposal: str, answer: str) -> str:
    """What a proposal says besides its answer. An answer that is part of a sentence stays in it."""
    before, tag, _ = proposal.rpartition("<answer>")
    line = before.rpartition("\n")[2].strip()
    in_a_sentence = tag and line[-1:].isalpha()
    steps, answer = without_marks(proposal, label="") if in_a_sentence else working(proposal), answer.removesuffix(".")
    if steps.rstrip("*_: \n")[-6:].lower() == "answer":
        steps = _DANGLING.sub("", steps)
    steps = steps.rstrip()
    # Quotes, a code fence or a label around an unmarked answer are no working.
    return "" if answer in steps and len(steps.replace(answer, "", 1).split()) <= 2 else steps


def names_of(turns: Sequence[Turn], own: str) -> list[str]:
    """How a text would name the other seats: a persona as "Hume", any other as "the analyst"."""
    return sorted({name for turn in turns if turn.role != own for name in _names_of(turn.role, turn.system)})


@lru_cache(maxsize=32)
def _names_of(role: str, system: str) -> tuple[str, ...]:
    name = role.replace("_", " ")
    return (name.title(),) if name.title() in system else (f"the {name}", f"The {name}")


def stray_name(text: str, task: str, names: Collection[str]) -> str | None:
    """One of the names in `text`, unless it is the task's own subject."""
    for name in names:
        if name in text and name.lower() not in task.lower() and re.search(rf"\b{re.escape(name)}\b", text):
            return name
    return None

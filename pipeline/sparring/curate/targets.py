"""Wording a row: its prompt, and a target that holds nothing which that prompt does not ask for."""

from sparring.checks import answer_form, without_command, working
from sparring.curate.case import Case, Draft, Reply
from sparring.curate.settings import DatasetSettings
from sparring.curate.talk import as_prose, marks_asked, stray_mark, stray_talk, without_talk
from sparring.records import Act, Message


class Unfit(Exception):
    """A reply cannot be worded as the row needs. The message is the reason."""


def system_of(case: Case, reply: Reply | None, settings: DatasetSettings) -> str:
    """A seed's own system prompt is part of its task, so whoever solves it has that under every setting."""
    if settings.system == "seat" and reply is not None:
        return reply.turn.system
    own = case.seed.system if case.seed.system and not (reply and _only_judges(reply)) else ""
    return own if settings.system in (None, "none", "seat") else f"{own}\n\n{settings.system}".strip()


def _only_judges(reply: Reply) -> bool:
    """False for a seat that reviews its own answer, whose history starts with solving the task."""
    return reply.debate.lineage(reply.turn)[0].act in (Act.REVIEW, Act.SCORE)


def with_system(system: str, messages: list[Message]) -> list[Message]:
    return [Message("system", system), *messages] if system else messages


def prompt_and_targets(draft: Draft, settings: DatasetSettings) -> tuple[list[Message], list[str]]:
    """The draft's prompt, with its target and any rejected reply worded to suit it."""
    case, target = draft.case, draft.target
    assert target is not None
    system = system_of(case, target, settings)
    heard = target.debate.context(target.turn) if draft.in_context else [Message("user", case.seed.prompt)]
    replies = [target, draft.rejected] if draft.rejected else [target]
    instructions = f"{system}\n{case.seed.prompt}"
    if draft.kind == "critique":
        if settings.system != "seat" and _only_judges(target):
            heard[0] = Message("user", f"{settings.review.request}\n\n{heard[0].content}".strip())
        quoted = "\n".join(target.debate.turns[index].text for index in target.turn.quotes)
        instructions += f"\n{marks_asked(target.turn.heard, quoted)}"
        return with_system(system, heard), [critique(reply, instructions, settings) for reply in replies]
    # Two replies to different contexts can be compared only as bare answers.
    worked = settings.target == "worked" and (draft.in_context or draft.rejected is None)
    return with_system(system, heard), [
        answer(case, reply, instructions, worked=worked, alone=not draft.in_context) for reply in replies
    ]


def answer(case: Case, reply: Reply, instructions: str, *, worked: bool, alone: bool) -> str:
    """A proposal as a target. `alone` says that the feedback its author heard is not in the prompt."""
    asked = reply, instructions, worked, alone and not reply.fresh
    if asked not in case.targets:
        case.targets[asked] = _answer(case, *asked)
    return case.targets[asked]


def _answer(case: Case, reply: Reply, instructions: str, worked: bool, drop_talk: bool) -> str:
    turn, task = reply.turn, case.seed.prompt
    if drop_talk and (talk := stray_talk(turn.answer or "", task, reply.others)):
        raise Unfit(f'the answer itself speaks of the debate: "{talk}"')
    for text in _wordings(case, reply, instructions, worked=worked, drop_talk=drop_talk):
        # A reply as it was said, or its one-line answer alone, is the very text that the checker graded.
        graded = text == turn.text or (text == turn.answer and "\n" not in text)
        if stray_mark(text, instructions) is None and (graded or case.keeps_label(reply, text)):
            return text
    raise Unfit("without the debate's tags and command words, it no longer gets the same label")


def critique(reply: Reply, instructions: str, settings: DatasetSettings) -> str:
    """A review as a target: as it was said if the prompt asks for that form, else in prose that ends on its verdict."""
    turn = reply.turn
    if stray_mark(turn.text, instructions) is None:
        return turn.text.strip()
    prose = as_prose(turn.text)
    if mark := stray_mark(prose, instructions):
        raise Unfit(f"it holds {mark}, which the prompt does not ask for")
    verdict = settings.review.approval if turn.review and turn.review.approves else settings.review.objection
    return f"{prose}\n\n{verdict}".strip()


def working_of(reply: Reply) -> str:
    """What a proposal says besides its answer. An unmarked reply may state the answer as part of its working."""
    steps, bare = working(reply.turn.text), (reply.turn.answer or "").removesuffix(".")
    # Quotes, a code fence or a label around an unmarked answer are no working.
    return "" if bare in steps and len(steps.replace(bare, "", 1).split()) <= 2 else steps


def _wordings(case: Case, reply: Reply, instructions: str, *, worked: bool, drop_talk: bool) -> list[str]:
    """Ways to put a proposal, the least edited first."""
    turn = reply.turn
    if answer_form(case.seed) == "whole":
        return [turn.text, without_command(turn.text).strip()]
    bare = turn.answer or ""
    steps = working_of(reply) if worked else ""
    if drop_talk and steps:
        steps = without_talk(steps, case.seed.prompt, reply.others)
    if "<answer>" in instructions:
        endings = [f"<answer>{bare}</answer>"]
    elif steps or "Final answer:" in instructions:
        endings = [f"Final answer: {bare}"]
    else:
        endings = [bare, f"Final answer: {bare}"]
    as_said = [turn.text, without_command(turn.text).strip()] if worked and not drop_talk else []
    return as_said + [f"{steps}\n\n{ending}".strip() for ending in endings]

"""A row's prompt and targets: what the models wrote, less the markup that the row's prompt does not explain."""

from collections.abc import Iterator

from sparring.checks import kinds_of, marked_answer
from sparring.checks.findings import HIDDEN_TEST
from sparring.checks.follow_ups import split_solution
from sparring.checks.reviews import own_false_claims, without_markup
from sparring.curate.groups import Candidate, DebateTurn, SeedGroup
from sparring.curate.markup import (
    FINAL_ANSWER,
    marks_asked,
    names_of,
    stray_mark,
    stray_name,
    without_marks,
    working_in,
)
from sparring.curate.settings import DatasetSettings
from sparring.protocols.prompts import conversation, task_for_onlookers
from sparring.records import Act, Message, Turn, Verdict


class Unfit(Exception):
    """A reply cannot stand in the row. The message is the reason."""

    filter = "wording"


class FalseWorking(Unfit):
    """A text states a false count or sum."""

    filter = "false_working"


def system_of(group: SeedGroup, reply: DebateTurn | None, settings: DatasetSettings) -> str:
    """A seed's own system prompt is part of its task, so whoever solves it has that under every setting."""
    if settings.system == "seat" and reply is not None:
        return reply.turn.system
    own = group.seed.system if group.seed.system and not (reply and _only_judges(reply)) else ""
    return f"{own}\n\n{added_system(settings)}".strip()


def added_system(settings: DatasetSettings) -> str:
    return "" if settings.system in (None, "none", "seat") else str(settings.system)


def _only_judges(reply: DebateTurn) -> bool:
    """False for a seat that reviews its own answer, whose history starts with solving the task."""
    return reply.debate.lineage(reply.turn)[0].act in (Act.REVIEW, Act.SCORE)


def with_system(system: str, messages: list[Message]) -> list[Message]:
    return [Message("system", system), *messages] if system else messages


def bare_task(group: SeedGroup) -> list[Message]:
    return [*group.seed.history, Message("user", group.seed.prompt)]


def earlier_messages(group: SeedGroup, reply: DebateTurn) -> tuple[Message, ...]:
    """The turns of the seed's conversation, unless the reply's author was shown them as one text."""
    if not group.seed.history or conversation(group.seed) in reply.debate.lineage(reply.turn)[0].heard:
        return ()
    return group.seed.history


def prompt_and_targets(candidate: Candidate, settings: DatasetSettings) -> tuple[list[Message], list[str]]:
    """The candidate's prompt, its target and any rejected reply."""
    group, target = candidate.group, candidate.target
    assert target is not None
    system = system_of(group, target, settings)
    instructions = f"{system}\n{group.seed.prompt}"
    replies = [target, candidate.rejected] if candidate.rejected else [target]
    if candidate.kind == "critique" and _only_judges(target) and settings.system != "seat":
        heard = _review_context(group, target, instructions, settings)
    elif candidate.in_context:
        heard, instructions = _context(group, target, instructions)
    else:
        heard = bare_task(group)
    if candidate.kind == "critique":
        texts = [critique(group, reply.turn, instructions, settings) for reply in replies]
    else:
        worked = settings.target == "worked"
        if worked and candidate.rejected and not candidate.in_context and group.task_type != "result":
            worked = None not in map(group.standalone, replies)  # or the pair would differ in more than its answers
        texts = [answer(group, reply, instructions, worked=worked, alone=not candidate.in_context) for reply in replies]
    if candidate.must_pass:
        require_true(group, texts[0], objected_to(target))
    return with_system(system, heard), texts


def require_true(group: SeedGroup, text: str, objects_to: str = "") -> None:
    """A false claim that the task makes is its subject, and one in the answer that a text objects to is a quotation."""
    if (text, objects_to) not in group.false_claims:
        group.false_claims[text, objects_to] = own_false_claims(text, group.seed.prompt, objects_to)
    if claims := group.false_claims[text, objects_to]:
        raise FalseWorking("; ".join(claims))


def objected_to(reply: DebateTurn) -> str:
    turn = reply.turn
    objects = turn.review is not None and turn.review.approves is False
    return reply.debate.turns[turn.about].text if objects and turn.about is not None else ""


def _context(group: SeedGroup, reply: DebateTurn, instructions: str) -> tuple[list[Message], str]:
    """What the reply's author saw, and the instructions with the marks that its cues ask for."""
    turns, line = reply.debate.turns, reply.debate.lineage(reply.turn)
    for turn in line:
        instructions += marks_asked(turn.heard, "\n".join(turns[index].text for index in turn.quotes))
    messages = list(earlier_messages(group, reply))
    for turn in line:
        heard = turn.heard
        for quoted in (turns[index] for index in turn.quotes):
            if quoted.text and quoted.text in heard:
                heard = heard.replace(quoted.text, _plain(group, quoted, instructions))
        messages.append(Message("user", heard))
        if turn is not reply.turn:
            messages.append(Message("assistant", _plain(group, turn, instructions)))
    if not all(message.content.strip() for message in messages):
        raise Unfit("a turn before it holds nothing but tags and command words")
    return messages, instructions


def _review_context(
    group: SeedGroup, review: DebateTurn, instructions: str, settings: DatasetSettings
) -> list[Message]:
    """What a critic saw, with a plain request in place of its instructions."""
    turns, messages = review.debate.turns, list[Message]()
    for turn in review.debate.lineage(review.turn):
        if turn.act is not Act.REVIEW or turn.told or not turn.quotes:
            raise Unfit("its author was shown more than the task and the answers")
        shown = turns[turn.quotes[0]]
        text = _plain(group, shown, instructions) if shown.text in turn.heard else shown.answer or ""
        messages.append(Message("user", text) if messages else review_request(group, text, settings))
        if turn is not review.turn:
            messages.append(Message("assistant", critique(group, turn, instructions, settings)))
    return messages


def review_request(group: SeedGroup, proposal: str, settings: DatasetSettings) -> Message:
    asked = f"{settings.review.request}\n\nThe task:\n{task_for_onlookers(group.seed)}\n\nThe answer:\n{proposal}"
    return Message("user", asked.lstrip())


def _plain(group: SeedGroup, turn: Turn, instructions: str) -> str:
    asked = turn.text, turn.act, instructions
    if asked not in group.targets:
        group.targets[asked] = _without_stray_marks(group, turn, instructions)
    return group.targets[asked]


def _without_stray_marks(group: SeedGroup, turn: Turn, instructions: str) -> str:
    if turn.act is not Act.REVIEW:
        text = without_marks(group.as_asked(turn.text), instructions)
    else:
        text = without_markup(turn.text) if stray_mark(turn.text, instructions) else turn.text.strip()
    if mark := stray_mark(text, instructions) or _stray_rule(group, text, instructions):
        raise Unfit(f"it holds {mark}, which the prompt does not explain")
    return text


def _stray_rule(group: SeedGroup, text: str, instructions: str) -> str | None:
    """The name of a check, where that is no ordinary word. Only the critics of these tasks are told the names."""
    if group.task_type not in ("prose", "whole") or not ("_" in text or group.task_type == "whole"):
        return None
    return stray_name(text, instructions, [name for name in kinds_of(group.seed) if not name.isalpha()])


def critique(group: SeedGroup, turn: Turn, instructions: str, settings: DatasetSettings) -> str:
    """A review as it was said if the prompt asks for that form, and otherwise with a sentence for its closing word."""
    prose = _plain(group, turn, instructions)
    if prose == turn.text.strip() or turn.review is None or turn.review.approves is None:
        return prose
    return with_verdict(prose, turn.review.approves, settings)


def with_verdict(prose: str, approves: bool, settings: DatasetSettings) -> str:
    return f"{prose}\n\n{settings.review.approval if approves else settings.review.objection}".strip()


def findings_in_words(verdict: Verdict | None) -> str:
    """Those that a reader of the task could have made. Citing a hidden test would teach a model to invent one."""
    findings = verdict.findings + verdict.sense_findings if verdict else ()
    return " ".join(f"{each[:1].upper()}{each[1:].rstrip('.')}." for each in findings if HIDDEN_TEST not in each)


def answer(group: SeedGroup, reply: DebateTurn, instructions: str, *, worked: bool, alone: bool) -> str:
    """A proposal as a target. `alone` says that the row's prompt is the bare task."""
    asked = reply, instructions, worked, alone and not reply.fresh
    if asked not in group.targets:
        group.targets[asked] = _answer(group, *asked)
    return group.targets[asked]


def _answer(group: SeedGroup, reply: DebateTurn, instructions: str, worked: bool, moved: bool) -> str:
    wordings = _whole_wordings if group.task_type == "whole" else _wordings
    for text in wordings(group, reply, instructions, worked, moved):
        marked = split_solution(text, group.seed)
        # A one-line answer alone is the very text that the checker graded.
        is_graded = text == reply.turn.answer and "\n" not in text
        if stray_mark(text, instructions) or not (is_graded or group.keeps_label(reply, marked[1] if marked else text)):
            continue
        if moved:
            require_alone(group, reply, text)
        if not reply.fresh and (rule := _stray_rule(group, text, instructions)):
            raise Unfit(f"it holds {rule}, which the prompt does not explain")
        return text
    raise Unfit("without the debate's tags and command words, it no longer gets the same label")


def require_alone(group: SeedGroup, reply: DebateTurn, text: str) -> None:
    others = names_of(reply.debate.turns[: reply.turn.index], reply.turn.role)
    if name := stray_name(text, group.seed.prompt, others):
        raise Unfit(f'it speaks of "{name}", whom the bare task does not mention')


def _wordings(group: SeedGroup, reply: DebateTurn, instructions: str, worked: bool, moved: bool) -> Iterator[str]:
    """Ways to put a proposal, the least edited first. Where no checker reads working, only the answer was judged."""
    bare, steps = reply.turn.answer or "", ""
    final = group.in_form(bare)
    if reply.unchecked and moved and reply.earlier and not (group.standalone(reply) or marked_answer(reply.turn.text)):
        raise Unfit("it answers another seat, and marks no answer that stands alone")
    if worked and not reply.unchecked:
        source = group.standalone(reply) if moved else group.as_asked(reply.turn.text)
        if source is None and group.task_type == "result":
            raise Unfit("its working answers another seat, and it marks no solution that stands alone")
        if source is not None and (steps := working_in(source, bare)):
            yield without_marks(source, instructions)
            steps = without_marks(steps, instructions)
        elif source is not None and "```" in source:
            yield without_marks(source, instructions)
    if "<answer>" in instructions:
        yield f"{steps}\n\n<answer>{final}</answer>".lstrip()
        return
    if not steps and FINAL_ANSWER.strip() not in instructions:
        yield final
    yield f"{steps}\n\n{'' if group.is_code else FINAL_ANSWER}{final}".lstrip()


def _whole_wordings(group: SeedGroup, reply: DebateTurn, instructions: str, worked: bool, moved: bool) -> Iterator[str]:
    """The task's instructions apply to the whole target, so only a defence, which is its argument, says more."""
    text, standalone = reply.turn.text, group.standalone(reply)
    if standalone is None and moved:
        raise Unfit("it answers another seat, and marks no solution that stands alone")
    if standalone is None and _opens_with_a_lead_in(reply):
        raise Unfit("it opens with words about its own answer")
    argues = worked and not moved and ("<solution" in instructions or group.keeps_answer(reply))
    yield without_marks(text if argues or standalone is None else standalone, instructions)


def _opens_with_a_lead_in(reply: DebateTurn) -> bool:
    first = reply.turn.text.strip().partition("\n")[0]
    return first.endswith(":") and reply.earlier is not None and first not in reply.earlier.text

"""Plays one debate's protocol over the journal, and turns what was said into a transcript."""

import math
import traceback
from typing import cast

from sparring.checks import without_command
from sparring.engine.debate.branch import Branch
from sparring.engine.debate.seat import LiveSeat
from sparring.engine.debate.state import Ended, LiveDebate
from sparring.protocols import MARKER, Seat
from sparring.records import Act, Outcome, SparringError, Transcript, Turn


async def play(debate: LiveDebate) -> Transcript:
    """Raises Stopped, Parked or ModelError when the debate cannot be finished now."""
    job = debate.session.job
    rules = job.rules
    main = Branch(debate, LiveSeat, "", rules.max_turns - len(job.marks), rules.max_seconds or math.inf, rules.referee)
    ending = await main.play(rules)
    final, turns = main.answer, main.turns
    detail = ending.detail or _detail_of(ending.outcome, turns) or debate.refused_for
    if job.marks and final and (final.passed or not debate.is_checked):
        turns = turns + await _marks(debate, final, turns)
    _number_in_order(turns)
    return Transcript(
        debate_id=debate.id,
        seed_id=debate.seed.id,
        sample=debate.item.sample,
        prompt=debate.seed.prompt,
        seed=debate.item.seed_json,
        protocol=rules.name,
        outcome=ending.outcome,
        detail=detail,
        answer=final.answer if final else None,
        answer_turn=final.index if final else None,
        verified=bool(final and final.passed) if debate.is_checked else None,
        cost_usd=sum(turn.cost_usd for turn in turns if not turn.borrowed),
        summarised=any(turn.act is Act.SUMMARY for turn in turns),
        turns=turns,
    )


def why_broken(error: Exception) -> str:
    """For a mistake in the prompts, or a bug, perhaps in the user's own protocol. Either stops the run."""
    if isinstance(error, SparringError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"A debate broke at {place.filename}, line {place.lineno}: {error!r}"


async def _marks(debate: LiveDebate, final: Turn, turns: list[Turn]) -> list[Turn]:
    job, progress = debate.session.job, debate.session.progress
    branch = Branch(debate, LiveSeat, "marks.", job.rules.max_turns - len(turns), math.inf, referee=False)
    criteria: dict[Seat, str] = {branch.seat(MARKER): criterion for criterion in job.marks}
    discussion = [turn for turn in turns if turn.act in (Act.PROPOSAL, Act.REMARK, Act.REVIEW) and turn is not final]
    opinions = list({turn.role: turn for turn in turns if turn.act is Act.REMARK}.values())  # each seat's last

    async def mark(seat: Seat) -> None:
        heard = opinions if criteria[seat] == "diversity" and opinions else discussion
        await seat.score(criteria[seat], about=final, hearing=heard)
        for turn in cast(Branch, seat.debate).turns:
            turn.criterion = criteria[seat]

    try:
        await branch.each(list(criteria), mark)
    except Ended as ending:  # one mark is missing, so the others must not label the answer
        progress.errors[f"unmarked ({ending.outcome})"] += 1
        for turn in branch.turns:
            turn.score = None
    return branch.turns


def _detail_of(outcome: Outcome, turns: list[Turn]) -> str | None:
    if outcome is Outcome.CLARIFICATION and turns:
        return without_command(turns[-1].text)
    if outcome is Outcome.CHECK_ERROR:
        return next(("; ".join(turn.verdict.findings) for turn in reversed(turns) if turn.verdict), None)
    return None


def _number_in_order(turns: list[Turn]) -> None:
    """Concurrent turns were numbered as they arrived. A transcript numbers them branch by branch."""
    places = {turn.index: place for place, turn in enumerate(turns)}
    if all(index == place for index, place in places.items()):
        return
    for turn in turns:
        turn.index = places[turn.index]
        turn.parent = None if turn.parent is None else places[turn.parent]
        turn.about = None if turn.about is None else places[turn.about]
        turn.quotes = tuple(places[index] for index in turn.quotes)
        turn.told = tuple(places[index] for index in turn.told)

"""Every number of a report, as one list. The page, the terminal and the Parquet file all show this list."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Literal

import msgspec

from sparring.report.comparison import Frontier, Gap, Match
from sparring.report.counts import Unit
from sparring.report.intervals import share_interval, wilson, yield_interval
from sparring.report.runs import Run

Measure = Literal["share", "mark", "difference", "count", "usd", "tokens", "per_usd", "per_million_tokens", "flag"]
PER: dict[Unit, tuple[Measure, float]] = {"usd": ("per_usd", 1), "tokens": ("per_million_tokens", 1e6)}
_NEEDS_NO_CALL = "prompts"


class Figure(msgspec.Struct, frozen=True):
    """A row of `report.parquet`."""

    run: str  # its letter
    figure: str
    value: float
    unit: Measure
    of: str = ""  # a kind of check, a turn, a view, a cause or a proposer
    against: str = ""  # a critic, a filter, or another run's letter
    low: float | None = None
    high: float | None = None
    part: float | None = None
    whole: float | None = None
    seeds: int | None = None
    label: str = ""
    folder: str = ""


def figures_of_run(run: Run) -> Iterator[Figure]:
    counts, statistics = run.counts, run.counts.statistics
    yield Figure(run.letter, "debates", statistics.debates, "count", seeds=counts.seeds)
    for name, found, whole in (
        ("outcome", statistics.outcomes, statistics.debates),
        ("problem", counts.problems, statistics.calls),
    ):
        yield from (_plain_share(run, name, count, whole, cause) for cause, count in found.most_common() if count)
    if run.standing:
        for cause, count in run.standing.errors.items():
            yield Figure(run.letter, "error", count, "count", cause)
    yield from _spend(run)
    yield from _funnel(run)
    yield from _gains(run)
    yield from _rates(run)


def figures_of_match(match: Match) -> Iterator[Figure]:
    def figure(name: str, value: float, unit: Measure, low: float | None = None, high: float | None = None) -> Figure:
        return Figure(match.run.letter, name, value, unit, "", match.rival.letter, low, high, seeds=match.seeds)

    def gap(when: str, found: Gap) -> Iterator[Figure]:
        yield figure(f"verified_{when}", found.ours, "share")
        yield figure(f"rival_verified_{when}", found.theirs, "share")
        yield figure(f"lead_{when}", round(found.ours - found.theirs, 12), "difference", *found.interval)

    yield figure("equal_spend", min(match.full_spend), match.unit)
    yield from gap("at_equal_spend", match.at_equal_spend)
    yield figure("full_spend", match.full_spend[0], match.unit)
    yield figure("rival_full_spend", match.full_spend[1], match.unit)
    yield from gap("at_the_end", match.at_the_end)


def figures_of_frontier(frontier: Frontier) -> Iterator[Figure]:
    for run, curve in frontier.curves.items():
        for step, (spend, verified) in enumerate(curve):
            yield Figure(run.letter, "curve_spend", spend, frontier.unit, str(step), seeds=frontier.seeds)
            yield Figure(run.letter, "curve_verified", verified, "share", str(step), seeds=frontier.seeds)
        yield Figure(run.letter, "on_frontier", float(frontier.is_on(run)), "flag", seeds=frontier.seeds)


def _rates(run: Run) -> Iterator[Figure]:
    counts = run.counts
    for (name, of, against), tally in counts.tallies.items():
        if name == "disputed" and not tally.part:
            continue
        if name == "mark" or (name != "solved_per" and run.has_labels):
            unit: Measure = "mark" if name == "mark" else "share"
            facts = *share_interval(tally), tally.part, tally.whole, int(tally.seeds)
            yield Figure(run.letter, name, tally.ratio, unit, of, against, *facts)
    if not run.has_labels:
        return
    everything = counts.tallies["verified", "", ""]
    for turn, won in enumerate(accumulate(counts.won_by_turn[turn + 1] for turn in range(counts.longest)), start=1):
        share, seeds = won / everything.whole, int(everything.seeds)
        facts = *wilson(share, seeds), won, everything.whole, seeds
        yield Figure(run.letter, "verified_by_turn", share, "share", str(turn), "", *facts)
    if run.unit and (solved := counts.tallies["solved_per", run.unit, ""]).whole:
        unit, scale = PER[run.unit]
        low, high = yield_interval(solved)
        facts = low * scale, high * scale, solved.part, solved.whole, int(solved.seeds)
        yield Figure(run.letter, "solved_seeds", solved.ratio * scale, unit, "", "", *facts)


def _spend(run: Run) -> Iterator[Figure]:
    if run.unit is None:
        return
    total, debates = run.counts.spend(run.unit), run.counts.statistics.debates
    yield Figure(run.letter, "spend", total, run.unit)
    yield Figure(run.letter, "spend_per_debate", total / debates, run.unit, part=total, whole=debates)
    if after := run.counts.after_the_answer[run.unit]:
        yield _plain_share(run, "spend_after_the_answer", after, total)
    if run.counts.borrowed_usd:
        yield Figure(run.letter, "spend_borrowed", run.counts.borrowed_usd, "usd")


def _funnel(run: Run) -> Iterator[Figure]:
    if run.dataset is None:
        return
    for view, funnel in run.dataset.funnel.items():
        if not funnel.drafted:
            continue
        yield _plain_share(run, "kept", funnel.kept, funnel.drafted, view)
        for name, count in funnel.dropped.items():
            yield msgspec.structs.replace(_plain_share(run, "dropped", count, funnel.drafted, view), against=name)
        if run.unit is None or view == _NEEDS_NO_CALL:
            continue
        (unit, scale), total = PER[run.unit], run.counts.spend(run.unit)
        judged = run.dataset.model_labelled.get(view, 0)
        rows = {"verified_rows": funnel.kept - judged} if run.has_labels else {}
        for name, count in (rows | {"model_labelled_rows": judged} if judged else rows).items():
            yield Figure(run.letter, name, count / total * scale, unit, view, part=count, whole=total)


def _gains(run: Run) -> Iterator[Figure]:
    """What only a second seat gives. A baseline has none, and gets no figure."""
    if run.unit is None or run.is_baseline:
        return
    (unit, scale), total, statistics = PER[run.unit], run.counts.spend(run.unit), run.counts.statistics
    counts = {("debate_rows", view): count for view, count in run.debate_rows.items()}
    if counts:
        counts["debate_rows", ""] = sum(run.debate_rows.values())
    if statistics.grades:
        counts |= {("disputed_answers", ""): statistics.disputed, ("mended_disputes", ""): statistics.mended_disputes}
    for (name, of), count in counts.items():
        yield Figure(run.letter, name, count / total * scale, unit, of, part=count, whole=total)


def _plain_share(run: Run, name: str, part: float, whole: float, of: str = "") -> Figure:
    return Figure(run.letter, name, part / whole, "share", of, part=part, whole=whole)

"""What the figures mean, in sentences."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from sparring.records.wording import counted, usd
from sparring.report.contents import Contents
from sparring.report.figures import Figure
from sparring.report.formatting import PER_UNIT, in_full, value_of
from sparring.report.runs import Run

Result = Literal["wins", "loses", "noise"]

_MATCHES_SPELLED_OUT = 4


class Finding(NamedTuple):
    """One conclusion of a report."""

    tone: Result | Literal["fact"]
    claim: str
    evidence: str


def result_of(lead: Figure) -> Result:
    return "wins" if (lead.low or 0) > 0 else "loses" if (lead.high or 0) < 0 else "noise"


def findings(contents: Contents) -> list[Finding]:
    """The first is the report's answer."""
    found = [*_leaders(contents), *_comparisons(contents)]
    return found or [_yield_of(contents)]


def undone(contents: Contents) -> list[str]:
    """A heading and a line for each job, or nothing."""
    letters = {figure.folder: figure.run for figure in contents.every("debates")}
    lines = [
        f"{job.name} ({f'only in part, as {letters[job.folder]}' if job.folder in letters else 'missing'}): {job.why}"
        for job in contents.undone
    ]
    return [f"{counted(len(lines), 'job')} of this sweep did not finish.", *lines] if lines else []


def _yield_of(contents: Contents) -> Finding:
    """For one run, or for the best of runs that cannot be compared."""

    def verified(run: Run) -> float:
        return run.counts.statistics.verified / max(1, run.counts.statistics.checked)

    run = max(contents.ranked, key=verified)
    statistics, is_alone = run.counts.statistics, len(contents.runs) == 1
    did = f"finished {counted(statistics.debates, 'debate')}, none of which a checker decided,"
    if run.has_labels:
        did = f"verified {statistics.verified:,} of {counted(statistics.checked, 'checked debate')}"
    spent = {"usd": usd(run.counts.spend("usd")), "tokens": f"{statistics.tokens:,} tokens", None: "no known spend"}
    evidence = [] if is_alone else ["The runs cannot be ranked on shared seeds at equal spend."]
    if statistics.ended_disputed:
        evidence.append(f"Another {statistics.ended_disputed:,} passed the checks, but stayed disputed by the critic.")
    if run.dataset:
        rows = ", ".join(f"{view} {sum(splits.values()):,}" for view, splits in run.dataset.rows.items())
        evidence.append(f"Its rows: {rows}." if rows else "It gave no rows.")
    name = f"{run.label}," if is_alone else _named(run)
    return Finding("fact", f"{name} {did} for {spent[run.unit]}.", " ".join(evidence))


def _named(run: Run) -> str:
    return f"{run.letter} ({run.label})"


def _comparisons(contents: Contents) -> list[Finding]:
    leads = contents.every("lead_at_equal_spend")
    results = Counter(map(result_of, leads))
    if len(leads) < 2 or results["noise"] < len(leads) <= _MATCHES_SPELLED_OUT:
        return [_match(contents, lead) for lead in leads]
    who = "debate" if _tests_debate(contents, leads[0]) else "the later run"
    if results["noise"] == len(leads):
        claim = f"In all {len(leads)} comparisons at equal spend, the difference is within noise."
        return [Finding("noise", claim, "More seeds would narrow the ranges.")]
    claim = f"Of {len(leads)} comparisons at equal spend, {who} wins {results['wins']} and loses {results['loses']}."
    evidence = "The ranges are widened for the number of comparisons."
    if results["noise"]:
        evidence = f"In the other {results['noise']} the difference is within noise. {evidence}"
    tone: Result = "noise"
    if results["wins"] != results["loses"]:
        tone = "wins" if results["wins"] > results["loses"] else "loses"
    return [Finding(tone, claim, evidence)]


def _tests_debate(contents: Contents, lead: Figure) -> bool:
    return contents.runs[lead.against].is_baseline and not contents.runs[lead.run].is_baseline


def _match(contents: Contents, lead: Figure) -> Finding:
    def said(name: str) -> str:
        return value_of(contents.beside(lead, name))

    ours, theirs = contents.runs[lead.run], contents.runs[lead.against]
    run, rival, result = _named(ours), _named(theirs), result_of(lead)
    if _tests_debate(contents, lead):
        run = f"debate {run}"
    claim = {
        "wins": f"At equal spend, {run} beats {rival}.",
        "loses": f"At equal spend, {run} loses to {rival}.",
        "noise": f"At equal spend, the difference between {run} and {rival} is within noise.",
    }[result]
    evidence = (
        f"At {said('equal_spend')} a debate on {counted(lead.seeds or 0, 'shared seed')}, it verifies "
        f"{said('verified_at_equal_spend')} against {said('rival_verified_at_equal_spend')}: {in_full(lead)}. "
        f"Played to the end, it verifies {said('verified_at_the_end')} for {said('full_spend')} against "
        f"{said('rival_verified_at_the_end')} for {said('rival_full_spend')}."
    )
    for one, other in ((ours, theirs), (theirs, ours)):
        if (left_out := contents.get("disputed", one.letter)) and not other.counts.statistics.grades:
            evidence += (
                f" In another {value_of(left_out)} of {one.letter}'s debates the answer passed, but was disputed. "
                f"No critic read {other.letter}'s answers, so any with such faults count as verified."
            )
    return Finding(result, claim, evidence)


def _leaders(contents: Contents) -> Iterator[Finding]:
    """Only among runs that share seeds, and whose spend has the same unit."""

    def ranked(name: str, of: str, unit: str) -> list[Figure]:
        alike = (each for each in contents.every(name) if (each.of, each.unit) == (of, unit))
        return sorted((each for each in alike if contents.get("on_frontier", each.run)), key=lambda each: -each.value)

    for unit, per in PER_UNIT.items():
        solved, rows = ranked("solved_seeds", "", unit), ranked("verified_rows", "sft", unit)
        if len(solved) < 2 or not solved[0].value:
            continue
        first, second = solved[:2]
        claim = f"{first.run} ({first.label}) solves the most seeds per {per}"
        evidence = f"It solves {in_full(first)}, and {second.run} {in_full(second)}."
        if len(rows) > 1 and rows[0].value:
            evidence += f" {rows[0].run} gives the most verified sft rows, {value_of(rows[0])}."
        yield Finding("fact", f"{claim}{_doubt(contents, solved)}.", evidence)


def _doubt(contents: Contents, solved: list[Figure]) -> str:
    first, *others = solved
    if contents.runs[first.run].out_of_turn:
        return ", but it stopped short, which may flatter it"
    if any((other.high or 0) >= (first.low or 0) for other in others):
        return ", but its lead may be noise"
    if any(each.seeds != contents.beside(each, "on_frontier").seeds for each in solved):
        return ", but the runs' seeds differ"
    return ""

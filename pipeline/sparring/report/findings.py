"""What the figures mean, in sentences, and what to keep in mind while reading them."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from sparring.records import Outcome
from sparring.report.contents import Contents
from sparring.report.figures import Figure
from sparring.report.runs import Run
from sparring.report.wording import PER_UNIT, counted, in_full, model_name, number, value_of

Result = Literal["wins", "loses", "noise"]

_MATCHES_SPELLED_OUT = 4
_FEW_SEEDS = 30
_WORTH_A_NOTE = 0.1  # of a run's spend


class Finding(NamedTuple):
    tone: Result | Literal["fact"]
    claim: str
    evidence: str


def result_of(lead: Figure) -> Result:
    return "wins" if (lead.low or 0) > 0 else "loses" if (lead.high or 0) < 0 else "noise"


def findings(contents: Contents) -> list[Finding]:
    leads = contents.every("lead_at_equal_spend")
    if len(leads) <= _MATCHES_SPELLED_OUT:
        return [*(_match(contents, lead) for lead in leads), *_leaders(contents)]
    results = Counter(map(result_of, leads))
    who = "Debate" if _tests_debate(contents, leads[0]) else "The later run"
    claim = f"{who} wins {results['wins']} and loses {results['loses']} of {len(leads)} comparisons at equal spend."
    evidence = f"In {results['noise']} the difference is noise. Chance alone decides about one comparison in twenty."
    tone: Result = "noise" if results["wins"] == results["loses"] else max(("wins", "loses"), key=results.__getitem__)
    return [Finding(tone, claim, evidence), *_leaders(contents)]


def cautions(contents: Contents) -> list[str]:
    """A caution that holds for several runs is given once."""
    about: dict[str, list[str]] = {}
    for run in contents.runs.values():
        for caution in _cautions_about(run, contents):
            about.setdefault(caution, []).append(run.letter)
    if len(contents.runs) == 1:
        return list(about)
    return [*_cautions_about_all(contents), *(f"{', '.join(letters)}: {text}" for text, letters in about.items())]


def _tests_debate(contents: Contents, lead: Figure) -> bool:
    return contents.runs[lead.against].is_baseline and not contents.runs[lead.run].is_baseline


def _match(contents: Contents, lead: Figure) -> Finding:
    def said(name: str) -> str:
        return value_of(contents.beside(lead, name))

    ours, theirs = contents.runs[lead.run], contents.runs[lead.against]
    run, rival, result = f"{ours.letter} ({ours.protocol})", f"{theirs.letter} ({theirs.protocol})", result_of(lead)
    if _tests_debate(contents, lead):
        run = f"debate {run}"
    claim = {
        "wins": f"At equal spend, {run} beats {rival}.",
        "loses": f"At equal spend, {run} loses to {rival}.",
        "noise": f"At equal spend, the difference between {run} and {rival} is noise.",
    }[result]
    evidence = (
        f"At {said('equal_spend')} a debate on {counted(lead.seeds or 0, 'shared seed')}, it verifies "
        f"{said('verified_at_equal_spend')} against {said('rival_verified_at_equal_spend')}: {in_full(lead)}. "
        f"Played to the end, it verifies {said('verified_at_the_end')} for {said('full_spend')} against "
        f"{said('rival_verified_at_the_end')} for {said('rival_full_spend')}."
    )
    return Finding(result, claim, evidence)


def _leaders(contents: Contents) -> Iterator[Finding]:
    """Only among runs that share seeds, and whose spend has the same unit."""
    comparable = {figure.run for figure in contents.every("on_frontier")}
    for unit, per in PER_UNIT.items():
        solved, rows = (
            sorted(
                (
                    each
                    for each in contents.every(name)
                    if each.run in comparable and (each.unit, each.of) == (unit, of)
                ),
                key=lambda each: -each.value,
            )
            for name, of in (("solved_seeds", ""), ("verified_rows", "sft"))
        )
        if len(solved) < 2 or not solved[0].value:
            continue
        first, second = solved[:2]
        is_clear = (first.low or 0) > (second.high or 0)
        claim = f"{first.run} ({first.label}) solves the most seeds per {per}"
        evidence = f"It solves {in_full(first)}, and {second.run} {in_full(second)}."
        if len(rows) > 1 and rows[0].value:
            evidence += f" {rows[0].run} gives the most verified sft rows, {value_of(rows[0])}."
        yield Finding("fact", claim + ("." if is_clear else ", but its lead may be noise."), evidence)


def _cautions_about_all(contents: Contents) -> Iterator[str]:
    runs = list(contents.runs.values())
    if {"usd", "tokens"} <= {run.unit for run in runs}:
        yield "Paid runs are ranked by dollars and free runs by tokens. One of each is compared in tokens, for both."
    shared = {figure.run: figure.seeds for figure in contents.every("on_frontier")}
    units = Counter(run.unit for run in runs if run.has_labels)
    rates = [rate for run in runs if units[run.unit] > 1 and (rate := contents.get("verified", run.letter))]
    if any(rate.seeds != shared.get(rate.run) for rate in rates):
        yield "The runs' seeds or checkers differ. Only the paired comparisons and the frontier are like for like."
    if len({tuple(run.dataset.checkers) for run in runs if run.dataset and run.dataset.checkers}) > 1:
        yield "The runs were labelled by different versions of the checker."
    for run, rival in contents.unmatched:
        lack = "checked seed" if run.unit and rival.unit else "count of spend"
        yield f"{run.letter} and {rival.letter} share no {lack}, so they are not compared."
    if contents.every("lead_at_equal_spend") and not any(run.is_baseline for run in runs):
        yield "No baseline is here, so each run is held against the first. Add protocol=best_of_n to test debate itself."


def _cautions_about(run: Run, contents: Contents) -> Iterator[str]:
    statistics, standing = run.counts.statistics, run.standing
    if standing and not standing.done:
        left = f" with {counted(standing.debates_left, 'debate')} unfinished" if standing.debates_left else ""
        yield f"The run stopped short{left}. Short debates finish first, so its figures may flatter it."
    paid = statistics.cost_usd
    if standing and standing.spent_usd - paid > max(0.005, paid / 100):
        extra = number(standing.spent_usd - paid, "usd")
        yield f"Another {extra} went on replies in no finished debate or on calls never answered, and is left out."
    if not statistics.checked:
        yield "No seed has a checker, so nothing is verified and there are no pass rates."
    elif unchecked := statistics.debates - statistics.checked:
        yield f"The pass rates leave out {counted(unchecked, 'debate')} with no checker."
    if broken := statistics.outcomes[Outcome.CHECK_ERROR]:
        effect = "They count as not verified" if run.has_labels else "That is all of them, so there are no pass rates"
        yield f"The checker broke in {counted(broken, 'debate')}. {effect}."
    if run.has_labels and run.counts.seeds < _FEW_SEEDS:
        yield f"With {counted(run.counts.seeds, 'seed')}, only large differences will show."
    if run.dataset is None:
        yield "The dataset is missing or was built from other debates, so its rows are not counted."
    yield from _cautions_about_spend(run, contents)


def _cautions_about_spend(run: Run, contents: Contents) -> Iterator[str]:
    if run.unit is None:
        yield "The models reported no price and no tokens, so spend is not shown."
    if run.unit == "usd" and (free := [model for model, usd in run.counts.usd_by_model.items() if not usd]):
        yield f"The dollars leave out {', '.join(map(model_name, free))}, which cost nothing or had no known price."
    if borrowed := contents.get("spend_borrowed", run.letter):
        yield f"The spend includes {value_of(borrowed)} for first proposals that an earlier run paid for."
    after = contents.get("spend_after_the_answer", run.letter)
    if after and after.value >= _WORTH_A_NOTE:
        remedy = " protocol.review_passes=0 saves the reviews." if run.protocol == "critic_pair" else ""
        yield f"{value_of(after)} of the spend came after the answer had passed, which solves no more seeds.{remedy}"

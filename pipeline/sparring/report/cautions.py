"""What to keep in mind while reading the figures."""

from collections import Counter
from collections.abc import Iterator

from sparring.records import Outcome
from sparring.records.wording import counted, usd
from sparring.report.contents import Contents
from sparring.report.formatting import model_name, value_of
from sparring.report.runs import Run

_FEW_SEEDS = 30
_WORTH_A_NOTE = 0.1  # of a run's spend


def cautions(contents: Contents) -> list[str]:
    """A caution that holds for several runs is given once."""
    about: dict[str, list[str]] = {}
    for run in contents.runs.values():
        for caution in _cautions_about(run, contents):
            about.setdefault(caution, []).append(run.letter)
    about |= _late_spend(contents)
    named = (text if len(runs) == len(contents.runs) else f"{', '.join(runs)}: {text}" for text, runs in about.items())
    return [*_cautions_about_all(contents), *named]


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
        yield "The runs were labelled by different checkers, or versions of one."
    for run, rival in contents.unmatched:
        lack = "checked seed" if run.unit and rival.unit else "count of spend"
        yield f"{run.letter} and {rival.letter} share no {lack}, so they are not compared."
    if contents.every("lead_at_equal_spend") and not any(run.is_baseline for run in runs):
        yield "With no baseline, each run is held against the first. Add protocol=best_of_n to test debate itself."


def _cautions_about(run: Run, contents: Contents) -> Iterator[str]:
    statistics, standing = run.counts.statistics, run.standing
    if standing and not standing.done:
        left = f" with {counted(standing.debates_left, 'debate')} unfinished" if standing.debates_left else ""
        yield f"The run stopped short{left}."
    if run.out_of_turn:
        yield (
            f"{counted(run.out_of_turn, 'debate')} overtook an unfinished one. Short debates finish first, so the "
            "run's own figures may flatter it. The paired comparisons and the frontier leave those out."
        )
    paid = statistics.cost_usd
    if standing and standing.spent_usd - paid > max(0.005, paid / 100):
        extra = usd(standing.spent_usd - paid)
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
        yield "The dataset is missing or out of date, so its rows are not counted. The run may be unfinished."
    yield from _cautions_about_spend(run, contents)


def _cautions_about_spend(run: Run, contents: Contents) -> Iterator[str]:
    if run.unit is None:
        yield "The models reported no price and no tokens, so spend is not shown."
    if run.unit == "usd" and (free := [model for model, paid in run.counts.usd_by_model.items() if not paid]):
        yield f"The dollars leave out {', '.join(map(model_name, free))}, which cost nothing or had no known price."
    if borrowed := contents.get("spend_borrowed", run.letter):
        yield f"The spend includes {value_of(borrowed)} for first proposals that an earlier run paid for."


def _late_spend(contents: Contents) -> dict[str, list[str]]:
    late = [share for share in contents.every("spend_after_the_answer") if share.value >= _WORTH_A_NOTE]
    if not late:
        return {}
    shares = sorted(late, key=lambda share: share.value)
    amount = " to ".join(dict.fromkeys(map(value_of, (shares[0], shares[-1]))))
    text = f"{amount} of the spend came after the answer had passed, and solved nothing."
    if any(contents.runs[share.run].protocol == "critic_pair" for share in late):
        text += " protocol.review_passes=0 saves it, at the cost of those reviews' rows."
    return {text: [share.run for share in late]}

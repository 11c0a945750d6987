import shlex
from typing import TYPE_CHECKING

from sparring.cli.terminal import brief, say, warn
from sparring.learn.student.settings import FinetuneSettings

if TYPE_CHECKING:
    from sparring.api.finetune import Scores
    from sparring.learn.student.scores import Comparison, Estimate

_SAMPLES_SHOWN = 3
_FEW_SEEDS = 100


def main(settings: FinetuneSettings) -> int:
    from sparring.api.finetune import finetune

    result = finetune(settings, lambda news: warn(news, style=""))
    for stage in result.card.stages:
        left_out = f", {stage.too_long:,} more left out as too long" if stage.too_long else ""
        say(f"{stage.method}: {stage.rows:,} rows{left_out}. Final loss {stage.loss:.3f}.")
    if result.scores:
        _show_scores(result.scores)
        say(f"\nEvery reply: {result.scores_file}")
    say(f"To seat the student: sparring run {shlex.quote(f'proposer=local/{result.folder}')}")
    return 1 if result.scores and result.scores.checker_errors else 0


def _show_scores(scores: "Scores") -> None:
    parts = {"unseen seeds": scores.unseen, "kinds held out": scores.held_out}
    rows = {name: part for name, part in parts.items() if part}
    kinds = {f"  {kind}": part for kind, part in scores.by_kind.items()}
    width = max(map(len, [*parts, *kinds]))
    say(f"\n{'Passed, %':{width}}  seeds  {'before':16}  {'after':16}  gain (95% intervals)", style="bold")
    for name, part in (rows | kinds).items():
        figures = f"{_percent(part.before):16}  {_percent(part.after):16}  {_percent(part.gain, '+')}"
        say(f"{name:{width}}  {part.seeds:5,}  {figures}")
    say()
    for name, part in rows.items():
        say(f"On {name}: {_conclusion(part)}")
    if scores.held_out_kinds:
        say(f"Held out, with no row trained on: {', '.join(scores.held_out_kinds)}.")
    if scores.checker_errors:
        warn(f"The checker broke on {scores.checker_errors:,} seeds, which are left out of these figures.")
    for sample in scores.samples[:_SAMPLES_SHOWN]:
        say(f"\n{brief(sample.after.prompt)}", style="bold")
        for when, answered in (("before", sample.before), ("after", sample.after)):
            mark = {True: "pass", False: "fail", None: "error"}[answered.passed]
            say(f"  {when:6} {mark}  {brief(answered.reply)}")


def _conclusion(part: "Comparison") -> str:
    if part.gain.low > 0:
        return "the student is better than before."
    if part.gain.high < 0:
        return "the student is worse than before."
    few = " So few seeds can show only a large one; task=... gives more." if part.seeds < _FEW_SEEDS else ""
    return f"no gain that chance would not explain.{few}"


def _percent(estimate: "Estimate", sign: str = "") -> str:
    value, low, high = (f"{100 * share:{sign}.0f}" for share in (estimate.value, estimate.low, estimate.high))
    return f"{value:>3} ({low} to {high})"

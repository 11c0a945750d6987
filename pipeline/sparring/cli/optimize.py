"""`sparring optimize`: prints the search as it goes, and the scores before and after."""

import shlex
from typing import TYPE_CHECKING

from sparring.api.optimize_settings import OptimizeSettings
from sparring.cli.display import Display, exit_status
from sparring.cli.terminal import say, warn
from sparring.engine.progress import Progress
from sparring.records.wording import tally, usd

if TYPE_CHECKING:
    from sparring.api.optimize import Tuned
    from sparring.learn.tuning.comparison import Comparison

_FINDINGS = {
    "gain": "The tuned prompts are better on the held-out seeds, beyond chance.",
    "noise": "No gain is shown: the score rose, but by no more than chance would explain. A larger seeds.held_out "
    "narrows the interval, and the search is not paid for again.",
    "no_gain": "No gain: the tuned prompts did not score higher on the held-out seeds. Keep the prompts that you had.",
    "loss": "No gain: the tuned prompts are worse on the held-out seeds, beyond chance. Keep the prompts that you had.",
}


class _SearchDisplay(Display):
    """An optimiser does not say how much it has left to do, so there is no bar."""

    def lines(self, progress: Progress) -> list[str]:
        spent = [f"{usd(progress.spent_usd)} spent"] if progress.spent_usd else []
        errors = [f"errors: {tally(progress.errors)}"] if any(progress.errors.values()) else []
        return [f"{progress.finished:,} debates, {progress.calls:,} new calls", *spent, *errors]


def main(settings: OptimizeSettings) -> int:
    from sparring.api.optimize import optimize

    result = optimize(settings, _SearchDisplay(live=False))
    if result.tuned is None:
        warn(f"\n{result.stopped}", style="red")
        warn("No prompt file was written. The same command goes on from here, with the stored replies.")
        return exit_status(result.stopped)
    tuned = result.tuned
    _show_comparison(tuned.comparison)
    say()
    _show_changes(tuned)
    if result.spent_usd:
        say(f"{usd(result.spent_usd)} has been spent in this folder.")
    say(f"\nPrompts: {tuned.file}", style="bold")
    if tuned.file.name != "prompts.yaml":
        say("The prompts.yaml beside it is different, and was left as it is.")
    if tuned.comparison.finding in ("gain", "noise"):
        say(f"To use them, add this to `sparring run`: {shlex.quote(f'prompts_file={tuned.file}')}")
    return 0


def _show_comparison(comparison: "Comparison") -> None:
    say(f"\n{f'{comparison.seeds:,} held-out seeds':22}{'before':>9}{'after':>9}   change (95% interval)", style="bold")
    for name, change in comparison.changes.items():
        difference = f"{change.after - change.before:+.2f} ({change.low:+.2f} to {change.high:+.2f})"
        say(f"{name:22}{change.before:9.2f}{change.after:9.2f}   {difference}")
    before, after = comparison.tokens
    say(f"{'tokens a debate':22}{before:9,.0f}{after:9,.0f}" + (f"   {after / before - 1:+.0%}" if before else ""))
    if any(comparison.usd):
        say(f"{'cost of a debate':22}" + "".join(f"{usd(cost):>9}" for cost in comparison.usd))
    if comparison.unscored:
        warn(f"{comparison.unscored:,} pairs of debates are left out, because the checker or the judge failed on them.")


def _show_changes(tuned: "Tuned") -> None:
    if not tuned.changed:
        say("No gain: the optimiser found nothing better than the prompts that you had.", style="bold")
        return
    for role in tuned.changed:
        seat = tuned.prompts.seats[role]
        instruction = "its usual instruction" if seat.instruction is None else "a tuned instruction"
        say(f"{role}: {instruction}; demonstrations: {len(seat.demonstrations)}")
    say(_FINDINGS[tuned.comparison.finding], style="bold")

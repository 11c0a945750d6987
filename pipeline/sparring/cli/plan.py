"""`sparring plan`: prints the pilot, and what it projects."""

from typing import TYPE_CHECKING

from hydra.core.hydra_config import HydraConfig

from sparring.cli.display import Display
from sparring.cli.run import row, show_statistics
from sparring.cli.terminal import brief, say, warn
from sparring.records import Transcript, Turn
from sparring.records.wording import duration, tally, usd
from sparring.runs.settings import RunSettings

if TYPE_CHECKING:
    from sparring.api.plan import Plan

_DEBATES_SHOWN = 3


def main(settings: RunSettings) -> int:
    from sparring.api.plan import plan
    from sparring.api.run import public_command

    with Display() as display:
        result = plan(settings, display, public_command(HydraConfig.get().overrides.task))
    show_plan(result)
    return 0


def show_plan(plan: "Plan") -> None:
    for transcript in plan.pilot[:_DEBATES_SHOWN]:
        _show_debate(transcript)
    say("\nThe pilot", style="bold")
    show_statistics(plan.statistics)
    if plan.thinking_share is not None:
        row("Cost", f"{usd(plan.statistics.cost_usd)}, of which thinking is {plan.thinking_share:.0%}")
    say(f"\nProjected for {plan.debates:,} debates", style="bold")
    row("Cost", f"{usd(plan.usd)} ± {usd(plan.usd_margin)}" if plan.usd else "nothing")
    if plan.seconds is not None:
        row("Time", f"about {duration(plan.seconds)}, if the providers' own rate limits allow")
    row("Rows", tally(plan.rows) or "none")
    for advice in plan.advice:
        warn(advice)


def _show_debate(transcript: Transcript) -> None:
    say(f"\n{brief(transcript.prompt)}", style="bold")
    for turn in transcript.turns:
        say(f"  {turn.role:9} {_label(turn):16} {brief(turn.answer or turn.text)}")
    say(f"  {transcript.outcome}", style="dim")


def _label(turn: Turn) -> str:
    if turn.review and turn.review.grade:
        return turn.review.grade.replace("_", " ")
    return {True: "passes", False: "fails", None: ""}[turn.passed]

"""`sparring run`, and the statistics that other commands also print."""

from hydra.core.hydra_config import HydraConfig

from sparring.cli.dataset_summary import show_dataset
from sparring.cli.display import Display, exit_status
from sparring.cli.terminal import say, warn
from sparring.engine.progress import SKIPS_NAMED, Progress
from sparring.records import Grade, Stop
from sparring.records.files import DATASET_FOLDER
from sparring.records.wording import counted, tally, usd
from sparring.report.files import PAGE_FILE
from sparring.report.statistics import Statistics
from sparring.runs.settings import RunSettings
from sparring.tasks import Generated


def main(settings: RunSettings) -> int:
    from sparring.api.run import public_command, run

    with Display() as display:
        result = run(settings, display, public_command(HydraConfig.get().overrides.task))
    progress = result.progress
    if result.dataset is not None:
        say()
        show_statistics(result.statistics)
        if progress.errors:
            row("Errors", f"{tally(progress.errors)} (this session, retries included)")
        if progress.spent_usd:
            unanswered = f", of which {usd(result.unanswered_usd)} is the worst case of calls never answered"
            row("Spent", usd(progress.spent_usd) + (unanswered if result.unanswered_usd else ""))
        say(f"\nTranscripts: {result.folder / 'transcripts'}", style="bold")
        show_dataset(result.dataset, result.folder / DATASET_FOLDER)
        say(f"\nReport: {result.folder / PAGE_FILE}", style="bold")
    show_skipped(progress)
    if result.stopped is not None:
        warn(f"\n{result.stopped}", style="red")
        again = "The same command goes on from here, with the stored replies."
        warn(f"{counted(progress.finished, 'debate')} finished. {again}")
        return exit_status(result.stopped)
    say("\nNext", style="bold")
    if result.dataset is not None and result.dataset.rows:
        view = "sft" if "sft" in result.dataset.rows else next(iter(result.dataset.rows))
        row("  Load", f"datasets.load_dataset({str(result.folder / 'dataset')!r}, {view!r})")
    takes_all_rows = settings.task.count is None and not isinstance(settings.task, Generated)
    more = "add seeds, or raise samples" if takes_all_rows else "give this command a larger task.count"
    row("  Grow", f"{more}: only the new debates are run")
    if all(seat_config.spec.is_local for seat_config in result.job.seats.values()):
        row("  Hosted", 'make plan ARGS="proposer=claude critic=gpt task.count=5000"')
        row("  Yours", 'make run ARGS="task=file task.path=seeds.csv"')
    return 0


def show_statistics(statistics: Statistics) -> None:
    row("Debates", f"{statistics.debates:,}: {tally(statistics.outcomes)}")
    if checked := statistics.checked:
        at_once = share(statistics.passed_at_once, checked)
        row("Verified", f"{share(statistics.verified, checked)}; at the first try, {at_once}")
    if unchecked := statistics.debates - checked:
        row("Unchecked", f"{unchecked:,} with no checker, and so never called verified")
    if statistics.grades:
        right = f"right in {share(statistics.right_verdicts, statistics.decided_verdicts)} of its verdicts"
        if statistics.grades.keys() <= {Grade.TRUE_APPROVAL, Grade.DISPUTE}:
            right = "read only answers that passed"
        row("Critic", right if statistics.decided_verdicts else "gave no verdict that could be graded")
        row("", tally({grade.replace("_", " "): count for grade, count in statistics.grades.items()}))
    if statistics.disputed:
        answers = counted(statistics.disputed, "passing answer")
        row("Disputed", f"{answers}, on grounds that no check covers; {statistics.mended_disputes:,} then mended")
    if statistics.ended_disputed:
        row("", f"{counted(statistics.ended_disputed, 'debate')} ended on one, which does not count as verified")
    broken = tally({stop.replace("_", " "): count for stop, count in statistics.stops.items() if stop is not Stop.END})
    row("Replies", f"{statistics.calls:,}" + (f", of which {broken}" if broken else ", none cut off"))


def show_skipped(progress: Progress) -> None:
    if progress.skipped:
        warn(f"\nRejected or skipped: {counted(progress.skipped, 'debate')}")
    for seed_id, cause in progress.first_skipped[:SKIPS_NAMED]:
        warn(f"  seed {seed_id:.200}: {cause}")
    if progress.skipped > SKIPS_NAMED:
        warn("  run.log names the others.")


def row(label: str, text: str) -> None:
    say(f"{label:10}{text}")


def share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / max(1, whole):.0%})"

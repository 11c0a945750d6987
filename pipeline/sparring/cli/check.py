from sparring.api.check import CheckSettings, check, preview
from sparring.cli.terminal import say, warn
from sparring.records.wording import counted


def main(settings: CheckSettings) -> int:
    if settings.task.columns.response == "":
        say(f"Read {counted(preview(settings, say), 'seed')}, and graded nothing.")
        return 0
    checked = check(settings, say)
    counts = checked.counts
    say(f"{counts['passed']:,} of {counts.total():,} rows passed, and {counts['failed']:,} failed.")
    if counts["unread"]:
        say(f"Rows whose answer could not be read, and so is neither right nor wrong: {counts['unread']:,}.")
    say(f"Verdicts and findings: {checked.out}")
    if counts["unchecked"]:
        warn(
            f"Rows with nothing to check them against, where `passed` is null: {counts['unchecked']:,}. "
            "Give them `checks` or an `answer`, or set task.checker."
        )
    if counts["error"]:
        warn(f"Rows on which a checker broke: {counts['error']:,}. The first is {checked.first_error}", style="red")
    return 1 if counts["error"] else 0

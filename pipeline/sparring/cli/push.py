import os
import sys

from sparring.api.push import PushSettings, push
from sparring.cli.terminal import say, warn


def main(settings: PushSettings) -> int:
    if not sys.stderr.isatty():  # the client would fill a log with its bars' cursor codes
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    pushed = push(settings)
    where = f"{pushed.url} ({'private' if pushed.private else 'public'})"
    where += f", on the branch {settings.hub.branch}" if settings.hub.branch else ""
    if pushed.changed:
        removed = f", and removed {pushed.removed} of the previous push" if pushed.removed else ""
        say(f"Uploaded {pushed.files} files to {where}{removed}.")
    else:
        say(f"{where} already holds this dataset.")
    if settings.hub.tag:
        say(f"It is tagged {settings.hub.tag}.")
    if pushed.private and settings.hub.public:
        warn("The repository was private already, and stays so. To publish it, change that in its settings on the Hub.")
    return 0

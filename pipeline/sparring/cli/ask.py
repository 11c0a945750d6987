"""`sparring ask`: finds the questions, in its arguments, a pipe or a prompt, and debates each."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest

from hydra.core.hydra_config import HydraConfig

from sparring.api.config import protocols
from sparring.cli.terminal import EXIT_INTERRUPTED, say, warn
from sparring.records import SparringError
from sparring.runs.settings import AskSettings

Asked = tuple[str, str]  # a question, and a protocol's name or nothing

_LEAVE = ("exit", "quit")


def main(settings: AskSettings, questions: Sequence[str]) -> int:
    overrides = _overrides()
    if len(questions) > 1:
        raise SparringError(
            f"{questions[0]!r} and {questions[1]!r} both read as the question. Put the question in quotes, "
            "and quote a setting's value that holds a space: key=\"'two words'\"."
        )
    if not questions and sys.stdin.isatty():
        converse(settings, overrides)
        return 0
    status = 0
    for asked in [(questions[0], "")] if questions else _piped(sys.stdin.read()):
        status = max(status, _status_of(asked, settings, overrides))
        if status == EXIT_INTERRUPTED:
            break
    return status


def converse(settings: AskSettings, overrides: Sequence[str]) -> None:
    say("Ask a question. Ctrl-C stops a debate, and Ctrl-D leaves.")
    say(f"Protocols: {', '.join(protocols())}", style="dim")
    for asked in _typed(settings.protocol.name):
        with suppress(KeyboardInterrupt):
            _status_of(asked, settings, overrides)


def _status_of(asked: Asked, settings: AskSettings, overrides: Sequence[str]) -> int:
    from sparring.api.ask import LiveQuestion, task_for
    from sparring.cli.stream import follow, show_ending

    question, protocol = asked
    if protocol:
        overrides = [f"protocol={protocol}", *(item for item in overrides if not item.startswith("protocol="))]
    try:
        if not question.strip():
            raise SparringError('There is no question. Give one, as in: sparring ask "Is it ever right to lie?"')
        live = LiveQuestion([*task_for(question, settings.answer, settings.checks), *overrides])
    except SparringError as error:
        warn(str(error), style="red")
        return 1
    follow(live)
    show_ending(live)
    return EXIT_INTERRUPTED if live.was_stopped else int(live.transcript is None)


def _overrides() -> list[str]:
    """Those that are for the run."""
    hydra = HydraConfig.get()
    if any(item.startswith("task=") for item in hydra.overrides.task):
        raise SparringError("`ask` takes its task from your question. To debate a task's seeds, use `sparring run`.")
    folders = [f"--config-dir={at.path}" for at in hydra.runtime.config_sources if at.provider == "command-line"]
    return [*(item for item in hydra.overrides.task if not item.startswith(("answer=", "checks="))), *folders]


def _piped(text: str) -> list[Asked]:
    """The loop's answers, if every second line names a protocol. Any other text is one question, however long."""
    lines = [line.strip() for line in text.strip().splitlines()]
    if len(lines) > 1 and lines[-1] in _LEAVE:
        lines.pop()
    if len(lines) > 1 and set(lines[1::2]) <= protocols().keys():
        return list(zip_longest(lines[::2], lines[1::2], fillvalue=""))
    return [(text.strip(), "")]


def _typed(protocol: str) -> Iterator[Asked]:
    with suppress(ImportError):
        import readline  # noqa: F401  # gives `input` editing and history
    while True:
        try:
            question = input("\nQuestion: ").strip()
            if question in _LEAVE:
                return
            if question:
                protocol = _typed_protocol(protocol)
                yield question, protocol
        except KeyboardInterrupt:
            say("\nCtrl-D leaves.", style="dim")
        except EOFError:
            say()
            return


def _typed_protocol(usual: str) -> str:
    known = dict.fromkeys([*protocols(), usual])
    while (name := input(f"Protocol [{usual}]: ").strip() or usual) not in known:
        warn(f"There is no protocol {name!r}. Pick from {', '.join(known)}.")
    return name

"""Prints a debate as it is spoken. Seats that speak together are printed one after the other, so none is garbled."""

import time

from sparring.api.ask import LiveQuestion, StreamedCall
from sparring.cli.run import row, show_statistics
from sparring.cli.terminal import brief, plain, say, stdout, warn
from sparring.records import Transcript, Turn
from sparring.records.wording import usd
from sparring.report.notes import Note, notes_on, verdict_on

_LOOK_EVERY_S = 0.03
_WAIT_FOR_VERDICT_S = 0.1
_SEAT_COLOURS = ("cyan", "magenta", "blue", "yellow", "bright_cyan", "bright_magenta")
_MARKS = {"good": ("✓", "green"), "bad": ("✗", "red"), "warn": ("!", "yellow"), "plain": ("·", "dim")}


def follow(live: LiveQuestion) -> None:
    """Runs the debate to its end. Ctrl-C stops it, and a second one, while it is stopping, is raised."""
    printer = _Printer(live)
    try:
        live.start()
        while not live.wait(_LOOK_EVERY_S):
            printer.catch_up(is_over=False)
    except KeyboardInterrupt:
        pass
    finally:  # also where nobody reads the output any more
        live.stop()
        live.wait()
    printer.catch_up(is_over=True)


def show_ending(live: LiveQuestion) -> None:
    if live.transcript is None or live.result is None:
        warn(f"\n{live.trouble}", style="yellow" if live.was_stopped else "red")
        if live.progress.spent_usd:
            warn(f"At most {usd(live.progress.spent_usd)} is spent. Asking again goes on with the stored replies.")
        return
    debate = live.transcript
    say(f"\n{'─' * min(stdout.width, 80)}", style="dim")
    row("Outcome", ", ".join(filter(None, [debate.outcome, verdict_on(debate).label, debate.detail])))
    row("Answer", debate.answer or "none")
    show_statistics(live.result.statistics)
    earlier = f", paid earlier. Give seed={live.settings.seed + 1} to ask afresh" if live.was_stored else ""
    row("Cost", usd(debate.cost_usd) + earlier)
    row("Saved", str(live.result.folder))
    row("At scale", live.command)


class _Printer:
    def __init__(self, live: LiveQuestion) -> None:
        self._live = live
        self._told = self._printed = 0  # news and calls
        self._pieces: list[str] | None = None  # of the attempt that is being printed; None between calls
        self._heard = 0
        self._unnoted: list[Turn] = []  # a slow checker's verdict comes after the turn is printed
        self._seats: dict[str, str] = {}

    def catch_up(self, *, is_over: bool) -> None:
        live = self._live
        if is_over and live.transcript and not live.calls:
            self._replay(live.transcript)
        while True:
            if self._pieces is None:
                self._between_calls()
            if self._printed == len(live.calls) or not self._print(live.calls[self._printed], is_over):
                return
            self._printed, self._pieces = self._printed + 1, None

    def _replay(self, debate: Transcript) -> None:
        self._between_calls()
        for turn in debate.turns:
            self._print(StreamedCall(turn.role, turn.model, turn=turn, ended_at=0), is_over=True)
            self._pieces = None

    def _between_calls(self) -> None:
        for news in self._live.news[self._told :]:
            self._told += 1
            warn(news, style="dim")
        for turn in [turn for turn in self._unnoted if notes_on(turn)]:
            self._unnoted.remove(turn)
            say(f"  On {turn.role}'s “{brief(turn.answer or turn.text)}”:", style="dim")
            _show_notes(notes_on(turn))

    def _print(self, call: StreamedCall, is_over: bool) -> bool:
        """As much as has been heard. Returns whether that was all of it."""
        ended_at, pieces = call.ended_at, call.pieces  # in this order, so that no last piece is missed
        if self._pieces is None:
            self._heading(call)
        elif pieces is not self._pieces and self._heard:
            say("\n(The call broke off, and starts again.)", style="yellow")
        if pieces is not self._pieces:
            self._pieces, self._heard = pieces, 0
        if fresh := pieces[self._heard :]:
            self._heard += len(fresh)
            stdout.print(plain("".join(fresh)), end="")
        is_settled = ended_at is not None and time.monotonic() - ended_at > _WAIT_FOR_VERDICT_S
        if is_over or is_settled:
            self._close(call, "".join(pieces))
        return is_over or is_settled

    def _heading(self, call: StreamedCall) -> None:
        colour = self._seats.setdefault(call.role, _SEAT_COLOURS[len(self._seats) % len(_SEAT_COLOURS)])
        stdout.print(plain(f"\n● {call.role}", f"bold {colour}") + plain(f"  {call.model}", "not bold dim"))

    def _close(self, call: StreamedCall, heard: str) -> None:
        if heard and not heard.endswith("\n"):
            say()
        if (turn := call.turn) is None:
            return
        for step in turn.steps:
            if step.kind == "tool":
                say(f"  {step.name}({brief(step.given)}) → {brief(step.result)}", style="dim")
        if turn.text not in heard:
            say(turn.text)
        if notes := notes_on(turn):
            _show_notes(notes)
        else:
            self._unnoted.append(turn)


def _show_notes(notes: list[Note]) -> None:
    for note in notes:
        mark, style = _MARKS[note.tone]
        say(f"  {mark} {note.label}" + (f": {'; '.join(note.details)}" if note.details else ""), style=style)

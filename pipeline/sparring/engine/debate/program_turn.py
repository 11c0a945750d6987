"""One turn of a seat's DSPy program: its calls, tools and checks, within the turn's limits."""

import asyncio
import threading
import traceback
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine
from functools import lru_cache
from typing import Any, TypeVar

import msgspec

from sparring.engine.bridge import Bridge
from sparring.engine.debate.state import Ended, LiveDebate
from sparring.engine.store.journal import CallKey, CallRecord
from sparring.models.interface import Reply, Request, reply_of
from sparring.programs.host import Halt, ProgramOutput, TurnInput, in_thread
from sparring.records import Outcome, SparringError, Status, Step, Stop, Usage
from sparring.records.digest import digest
from sparring.records.secrets import redacted, redacted_error

Result = TypeVar("Result")
GetReply = Callable[[str, Request], Awaitable[CallRecord]]

_FAILURES_THAT_STOP_A_RUN = 10
_MOST_THREADS = 128


class ProgramTurn:
    """The engine's side of a program's turn: the `ProgramHost` that its threads call."""

    def __init__(self, state: LiveDebate, role: str, get_reply: GetReply, call: str, *, refereed: bool) -> None:
        """`refereed` says whether the checker may reward this turn's tries."""
        self._state, self._session, self._get_reply = state, state.session, get_reply
        seat_config = self._session.job.seats[role]
        assert seat_config.program is not None
        self.steps: list[Step] = []
        self.tools: str | None = None
        self.ending: Ended | None = None  # an overflow or a refusal that left the turn without a reply
        self._role, self._call, self._refereed = role, call, refereed
        self._program, self._spec = seat_config.program, seat_config.spec
        self._bridge = Bridge()
        self._lock = threading.Lock()
        self._engine_error: Exception | None = None  # it stands whatever the program makes of it
        self._seen: Counter[str] = Counter()
        self._calls = self._tool_calls = 0
        self._records: list[CallRecord] = []

    async def play(self, turn_input: TurnInput) -> CallRecord:
        """All the turn's calls as one record. A program that fails gives a reply that is not whole."""
        output, failure = await self._bridge.serve(self._in_thread(turn_input))
        if self._engine_error:
            raise self._engine_error
        self.tools = output.tools
        if output.reply:
            self.ending = None
        if self.ending is None:
            self._count_failure(failure or ("" if output.reply else "it gave no reply"))
        elif not self._records:
            raise self.ending
        return self._total(output.reply)

    def ask(self, request: Request) -> Reply:
        limits = self._program.settings
        if (size := len(request.system) + sum(len(said.content) for said in request.messages)) > limits.max_characters:
            cause = f"A call may have {limits.max_characters:,} characters, and this has {size:,}"
            self.ending = Ended(Outcome.CONTEXT_OVERFLOW, f"{self._role}: {cause}")
            raise ValueError(f"{cause}.")
        # A program may put an error that it caught into its next prompt.
        request = msgspec.json.decode(redacted(msgspec.json.encode(request).decode()), type=Request)
        request = msgspec.structs.replace(request, images=self._state.seed.images, images_at=len(request.messages) - 1)
        return self._on_loop(self._ask, request)

    def use_tool(self, name: str, arguments: str, thought: str, run: Callable[[], tuple[str, bool]]) -> Step:
        self._bridge.require_open()
        with self._lock:
            self._tool_calls += 1
            allowed = self._tool_calls <= self._program.settings.max_tool_calls
        if allowed:
            key = CallKey(self._state.id, self._call_name(("tool", name, arguments)), digest((name, arguments)))
            stored = self._state.stored.get(key)
            reply = stored.reply if stored else self._on_loop(self._store, key, name, *run())
            step = Step("tool", name, arguments, reply.text, thought, failed=reply.stop is not Stop.END)
        else:
            step = Step("tool", name, arguments, "Error: no more tools may be used. Reply now.", thought, failed=True)
        self.note(step)
        return step

    def note(self, step: Step) -> None:
        self.steps.append(step)

    def passes(self, reply: str) -> bool:
        if not self._refereed:
            return True
        verdict = self._session.grader.grade(self._state.seed, reply)[1]
        if verdict is None or verdict.status is Status.ERROR:  # more tries would be bought for nothing
            return True
        given, result = msgspec.json.encode(reply).decode(), "passed" if verdict.passed else "failed"
        self.note(Step("check", "checker", given, result, failed=not verdict.passed))
        return verdict.passed

    async def _in_thread(self, turn_input: TurnInput) -> tuple[ProgramOutput, str]:
        async with _thread_limit(asyncio.get_running_loop()):
            return await asyncio.wrap_future(in_thread(lambda: self._execute(turn_input)))

    def _execute(self, turn_input: TurnInput) -> tuple[ProgramOutput, str]:
        try:
            return self._program.execute(self, turn_input, self._spec), ""
        except Halt as halt:
            if isinstance(cause := halt.args[0], SparringError):
                self._engine_error = cause
            return ProgramOutput("", None), str(cause)
        except (Exception, SystemExit) as error:  # a reply that DSPy cannot read, or a bug in the user's program
            if not (self._calls or self.ending):
                place = traceback.extract_tb(error.__traceback__)[-1]
                self._engine_error = SparringError(
                    f"{self._role}'s program broke at {place.filename}, line {place.lineno}: {error!r:.300}"
                )
            return ProgramOutput("", None), f"{type(error).__name__}: {redacted_error(str(error))[:300]}"

    def _on_loop(self, work: Callable[..., Coroutine[Any, Any, Result]], *arguments: Any) -> Result:
        try:
            return self._bridge.on_loop(lambda: self._noting_errors(work(*arguments)))
        except _OutOfCalls:
            raise Halt(f"it used up its {self._program.settings.max_calls} calls; raise its max_calls") from None
        except Exception as error:
            if _is_overflow(error):  # the program may well go on with a shorter request
                raise ValueError("The request is longer than the model's context.") from None
            raise Halt("the engine stopped it") from None

    async def _noting_errors(self, work: Coroutine[Any, Any, Result]) -> Result:
        """On the loop, because the thread that asked may have been left behind by the program."""
        try:
            return await work
        except Exception as error:
            if isinstance(error, Ended):
                self.ending = error
            elif not isinstance(error, _OutOfCalls):
                self._engine_error = self._engine_error or error
            if not _is_overflow(error):
                self._bridge.close()
            raise

    def _call_name(self, content: object) -> str:
        """By content and not by order, because a program's threads make their calls in any order."""
        with self._lock:
            self._seen[name := digest(content)[:12]] += 1
            return f"{self._call}/{name}/{self._seen[name]}"

    async def _ask(self, request: Request) -> Reply:
        if self._calls == self._program.settings.max_calls:
            raise _OutOfCalls
        self._calls += 1
        call = self._call_name((request.system, request.messages))
        record = await self._get_reply(call, request)
        if callbacks := self._session.callbacks:
            callbacks.call_ends(call, None)
        self._records.append(record)
        reply, system = record.reply, {"role": "system", "content": request.system}
        given = msgspec.json.encode([system, *request.messages] if request.system else request.messages).decode()
        failed, usage = reply.stop is not Stop.END, reply.usage or Usage()
        self.note(
            Step("call", self._spec.settings.id, given, reply.text, reply.thinking, failed, usage, record.cost_usd)
        )
        return reply

    async def _store(self, key: CallKey, name: str, result: str, failed: bool) -> Reply:
        """A tool may cost money or answer differently the next time, so a resumed turn does not run it again."""
        journal, reply = self._session.journal, Reply(result, "", Stop.EMPTY if failed else Stop.END, None)
        journal.add_record(key, f"tool/{name}", CallRecord(reply, 0, 0.0, 0.0))
        await journal.synced()
        return reply

    def _count_failure(self, failure: str) -> None:
        session = self._session
        if not failure:
            session.program_failures_in_a_row[self._role] = 0
            return
        self.note(Step("check", "program", "null", failure, failed=True))
        if self._state.has_bought:  # old failures, replayed, must not block a resume
            session.progress.errors["program failed"] += 1
            session.program_failures_in_a_row[self._role] += 1
        if session.program_failures_in_a_row[self._role] >= _FAILURES_THAT_STOP_A_RUN:
            session.stop_signal.stop(f"{self._role}'s program keeps failing. The last time: {failure}")

    def _total(self, text: str) -> CallRecord:
        records = self._records
        counts = (msgspec.structs.astuple(record.reply.usage or Usage()) for record in records)
        usage = Usage(*map(sum, zip(*counts, strict=True)))
        broken = [record.reply.stop for record in records if record.reply.stop is not Stop.END]
        reply = reply_of(text, Stop.END if text or not broken else broken[-1], usage)
        cost, seconds = sum(each.cost_usd for each in records), sum(each.seconds for each in records)
        return CallRecord(reply, self._spec.max_tokens, cost, seconds)


@lru_cache(maxsize=8)
def _thread_limit(loop: asyncio.AbstractEventLoop) -> asyncio.Semaphore:
    return asyncio.Semaphore(_MOST_THREADS)


def _is_overflow(error: Exception) -> bool:
    return isinstance(error, Ended) and error.outcome is Outcome.CONTEXT_OVERFLOW


class _OutOfCalls(Exception):
    pass

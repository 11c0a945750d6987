"""One seat of a debate: builds each request, gets its reply, and checks, grades or reads it."""

import copy
from collections.abc import Callable
from typing import Any

import msgspec

from sparring.checks import closing_command, marked_answer
from sparring.checks.follow_ups import is_remark, offered, restates, split_solution
from sparring.checks.segmentation import split_sentences
from sparring.engine.calls.batching import Parked
from sparring.engine.debate.branch import Branch
from sparring.engine.debate.cues import Cue, render
from sparring.engine.debate.program_turn import ProgramTurn
from sparring.engine.debate.state import Ended, LiveDebate
from sparring.engine.store.journal import CallRecord
from sparring.models.choices import as_chosen, schema_for
from sparring.models.interface import Cause, ModelError, Reply, Request
from sparring.programs.host import TurnInput
from sparring.protocols import forms
from sparring.protocols.debate import Heard
from sparring.protocols.prompts import conversation, template_of
from sparring.records import Act, Command, Grade, Message, Outcome, Review, SparringError, Status, Stop, Turn, Usage

_CHECK_ERRORS_THAT_STOP_A_RUN = 10
_FULL_CONTEXT = 0.9
_CHARACTERS_A_TOKEN = 3  # fewer than is usual, to summarise early rather than late
_ENDINGS = {Cause.CONTEXT_OVERFLOW: Outcome.CONTEXT_OVERFLOW, Cause.REFUSAL: Outcome.REFUSAL}


class LiveSeat:
    """A protocol's `Seat`: one model with one history, which grows by appending until it must be summarised."""

    def __init__(self, state: LiveDebate, branch: Branch, role: str) -> None:
        self._state, self._session, self._seed = state, state.session, state.seed
        seats = self._session.job.seats
        if role not in seats:
            raise SparringError(f"The protocol has no seat named {role!r}; it has {', '.join(seats)}.")
        self.debate, self.role, self._config = branch, role, seats[role]
        self.system = state.system_for(self._config)
        self.history: tuple[Message, ...] = ()
        self.last: Turn | None = None
        self._answered: Turn | None = None  # its latest turn that held an answer
        self._unheard: Cue | None = None  # told to it in a turn that never became history
        self._opening_slots: dict[str, str] | None = None

    @property
    def is_small(self) -> bool:
        return self._config.spec.short_prompts

    @property
    def judges_grammar(self) -> bool:
        return self._config.judges_grammar(self._seed)

    def copy(self) -> "LiveSeat":
        return copy.copy(self)

    async def propose(self, cue: str, *, about: Turn | None = None, hearing: Heard = None, **slots: str) -> Turn:
        turn = await self._speak(Act.PROPOSAL, self._cue(cue, about, hearing, slots), about)
        only_talks = about is not None and about.role == self.role and self._is_remark(turn, about)
        return await (self._checked(turn, "") if only_talks else self._read(turn))

    async def respond(self, cue: str, *, about: Turn, hearing: Heard = None) -> Turn:
        turn = await self._speak(Act.PROPOSAL, self._cue(cue, about, hearing, {}), about)
        is_marked = marked_answer(turn.text) is not None or split_solution(turn.text, self._seed)
        only_closes = turn.command and not (is_marked or self._state.takes_whole_reply)
        if not (only_closes or self._is_remark(turn, about)):
            return await self._read(turn)
        turn.act = Act.REMARK
        return turn

    async def remark(self, cue: str, *, about: Turn | None = None, hearing: Heard = None, **slots: str) -> Turn:
        turn = await self._speak(Act.REMARK, self._cue(cue, about, hearing, slots), about)
        if turn is not self.last:
            raise Ended(Outcome(turn.stop.value))
        return turn

    async def review(self, cue: str, *, about: Turn, hearing: Heard = None) -> Turn:
        return self._graded(await self._speak(Act.REVIEW, self._cue(cue, about, hearing, {}), about), about)

    async def review_grammar(self, about: Turn) -> Turn:
        cue, cues = self._cue("grammar", about, about, {}), self._config.prompt.cues
        request = msgspec.structs.replace(
            self._plain_request(cue),
            choices=(cues["grammar_approval"], cues["grammar_objection"]),
            sentences=tuple(split_sentences(about.answer or "")),
        )
        return self._graded(await self._take_turn(Act.REVIEW, cue, about, request), about)

    def _graded(self, turn: Turn, about: Turn) -> Turn:
        if turn.stop is Stop.END:
            turn.review = self._session.grader.review(self._seed, about, turn.text)
            self.debate.reviews.append((about, turn))
        else:
            turn.review = Review(None, None if about.passed is None or about.is_unread else Grade.UNREADABLE)
        return turn

    async def review_once(self, cue: str, *, about: Turn, key: Callable[[Turn], object]) -> Turn:
        branch = self.debate
        earlier = next((review for read, review in reversed(branch.reviews) if key(read) == key(about)), None)
        # 0.2.0 did buy such reviews, and the rest of a stored debate follows from them.
        if earlier is None or self._state.has_call(branch.next_call):
            return await self.review(cue, about=about, hearing=about)
        branch.take_step()  # so that no other seat's reply is stored under that call
        return earlier

    async def score(self, cue: str, *, about: Turn, hearing: Heard = None, **slots: str) -> Turn:
        turn, fields = await self._fill_in(Act.SCORE, forms.SCORE, self._cue(cue, about, hearing, slots), about)
        turn.score = fields["score"] if fields else None
        return turn

    async def decide(
        self, cue: str, form: forms.Form, *, hearing: Heard = None, **slots: str
    ) -> tuple[Turn, dict[str, Any] | None]:
        return await self._fill_in(Act.DECISION, form, self._cue(cue, None, hearing, slots), None)

    async def _fill_in(
        self, act: Act, form: forms.Form, cue: Cue, about: Turn | None
    ) -> tuple[Turn, dict[str, Any] | None]:
        as_json = self._config.spec.json_mode
        outline = forms.json_outline(form) if as_json else forms.tag_outline(form)
        how = self._common_cue("as_json" if as_json else "as_tags", form=outline)
        before = self.last
        for repairing in (False, True):
            turn = await self._speak(act, cue.then(how), about, form)
            if turn.stop is Stop.END and (fields := forms.read_form(form, turn.text)) is not None:
                turn.data = msgspec.json.encode(fields).decode()
                return turn, fields
            if repairing or self.debate.limit_before(1):
                break
            if turn is self.last:  # otherwise the reply never became history, and the question is put again
                cue = self._common_cue("repair")
        if self.last is before:  # it still has to hear what it was told
            self._unheard = cue
        self._session.progress.errors[Outcome.UNREADABLE] += self._state.has_bought
        return turn, None

    def _is_remark(self, turn: Turn, standing: Turn) -> bool:
        return is_remark(turn, self._answered or standing, self._seed)

    async def _read(self, proposal: Turn) -> Turn:
        """Check a proposal. Where its answer cannot be read, ask once for the answer alone."""
        await self._checked(proposal, offered(proposal, self._seed))
        if not (proposal.is_unread and self._may_ask_for_answer(proposal)):
            return proposal
        cue = self._common_cue("answer_alone", answer_form=self._state.seed_slots(self._config)["answer_form"])
        again = await self._speak(Act.PROPOSAL, cue, proposal)
        await self._checked(again, again.text)
        is_read = again.verdict is not None and not again.is_unread
        if is_read and not restates(again.answer, proposal):
            return again
        if is_read:
            proposal.answer, proposal.verdict, proposal.passed = again.answer, again.verdict, again.passed
        again.act, again.answer, again.verdict, again.passed = Act.RESTATEMENT, None, None, None
        self._answered = proposal if proposal.answer is not None else None
        return proposal

    def _may_ask_for_answer(self, proposal: Turn) -> bool:
        has_answer = proposal.answer is not None or proposal.command in (None, Command.FINISHED)
        can_ask = self._config.common.cues.get("answer_alone") and not self._config.program
        has_turn = self.debate.is_refereed and not self.debate.limit_before(1)
        return bool(has_answer and can_ask and has_turn and not self._state.takes_whole_reply)

    async def _checked(self, turn: Turn, text: str) -> Turn:
        state, session = self._state, self._session
        if turn.stop is not Stop.END:
            turn.passed = False if state.is_checked else None
            return turn
        turn.answer, turn.verdict = await session.grader.agrade(self._seed, text)
        if turn.answer is not None:
            self._answered = turn
        if turn.verdict is None:
            return turn
        if turn.verdict.status is not Status.ERROR:
            turn.passed = turn.verdict.passed
            session.check_errors_in_a_row = 0
            return turn
        session.progress.errors[Outcome.CHECK_ERROR] += 1
        session.check_errors_in_a_row += state.has_bought  # old errors, replayed, must not block a resume
        if session.check_errors_in_a_row >= _CHECK_ERRORS_THAT_STOP_A_RUN:
            session.stop_signal.stop(f"The checker keeps failing: {'; '.join(turn.verdict.findings)}. Mend it.")
        return turn

    def _cue(self, name: str, about: Turn | None, hearing: Heard, slots: dict[str, str]) -> Cue:
        unheard, self._unheard = self._unheard, None
        if self._opening_slots is None:
            self._opening_slots = slots
        template = template_of(self._config.prompt, name, first=not (self.history or unheard))
        cue = render(template, self._config, self._seed, about, hearing, slots, refereed=self.debate.is_refereed)
        return unheard.then(cue) if unheard else cue

    def _common_cue(self, name: str, hearing: Heard = None, **slots: str) -> Cue:
        return render(self._config.common.cues[name], self._config, self._seed, hearing=hearing, slots=slots)

    async def _speak(self, act: Act, cue: Cue, about: Turn | None, form: forms.Form = ()) -> Turn:
        request = self._request(cue, form)
        if self.last and not self._config.program and self._needs_summary(self.last, request):
            asking = self._common_cue("summarise")
            summary = await self._take_turn(Act.SUMMARY, asking, None, self._plain_request(asking))
            if summary is self.last:
                self.history, self.last = (), None
                opening = self._config.prompt.opening or "{task}"
                task = render(opening, self._config, self._seed, slots=self._opening_slots or {})
                cue = task.then(self._common_cue("from_summary", summary)).then(cue)
                request = self._request(cue, form)
        return await self._take_turn(act, cue, about, request)

    def _needs_summary(self, last: Turn, request: Request) -> bool:
        branch, state = self.debate, self._state
        # A replay follows the journal: a server's context is known only once it has been called.
        if state.has_reply(branch.next_call, self.role, request) or branch.turns_left < 2:
            return False
        asking = self._common_cue("summarise") if state.is_replay else None
        if asking and state.has_reply(branch.next_call, self.role, self._plain_request(asking)):
            return True
        config = self._config
        caller = state.callers.get(self.role)  # a dry run has none
        context = config.spec.settings.context or (caller and caller.model.context) or config.pricing.context
        if not context:
            return False
        so_far = last.usage.input_tokens + last.usage.output_tokens - last.usage.reasoning_tokens
        to_come = len(request.messages[-1].content) / _CHARACTERS_A_TOKEN + min(request.max_tokens, context / 4)
        return so_far + to_come > _FULL_CONTEXT * context

    def _plain_request(self, cue: Cue) -> Request:
        spec = self._config.spec
        shown = self._config.demonstrations and self._config.demonstrations_for(self._seed)
        earlier = () if self._config.prompt.onlooker else self._seed.history  # an onlooker has it in `{task}`
        messages, images = (*shown, *earlier, *self.history, Message("user", cue.text)), self._seed.images
        return Request(self.system, messages, spec.max_tokens, spec.temperature, "", (), images, len(shown))

    def _request(self, cue: Cue, form: forms.Form) -> Request:
        request, spec = self._plain_request(cue), self._config.spec
        if form and spec.json_mode:
            return msgspec.structs.replace(request, schema=msgspec.json.encode(forms.schema_of(form)).decode())
        choices = forms.choices_of(form) if form and spec.short_prompts else self._config.prompt.choices
        if not choices:
            return request
        return msgspec.structs.replace(request, choices=choices, schema=schema_for(choices) if spec.json_mode else "")

    async def _take_turn(self, act: Act, cue: Cue, about: Turn | None, request: Request) -> Turn:
        branch = self.debate
        call = branch.take_call()
        borrowed = self._state.borrowed_turn(call, act, cue.text) if self._session.proposals else None
        program_turn = None
        if borrowed:
            reply = Reply(borrowed.text, borrowed.thinking, borrowed.stop, borrowed.usage)
            record = CallRecord(reply, request.max_tokens, borrowed.cost_usd, 0)
        elif self._config.program:
            refereed = branch.is_refereed and act is Act.PROPOSAL
            program_turn = ProgramTurn(self._state, self.role, self._reply, call, refereed=refereed)
            record = await program_turn.play(self._turn_input(act, about, request))
        else:
            record = await self._reply(call, request)
        reply = as_chosen(record.reply, request.choices) if request.choices else record.reply
        turn = Turn(
            index=next(self._state.turn_numbers),
            role=self.role,
            model=self._config.spec.settings.id,
            act=act,
            text=reply.text,
            thinking=reply.thinking,
            stop=reply.stop,
            command=closing_command(reply.text) if reply.stop is Stop.END else None,
            system=self.system,
            heard=cue.text,
            parent=self.last.index if self.last else None,
            quotes=cue.quotes,
            told=cue.told,
            about=about.index if about else None,
            usage=reply.usage or Usage(),
            cost_usd=record.cost_usd,
        )
        if program_turn:
            turn.steps, turn.tools = tuple(program_turn.steps), program_turn.tools
        elif borrowed:
            turn.borrowed, turn.system, turn.steps, turn.tools = True, borrowed.system, borrowed.steps, borrowed.tools
        if reply.category:
            self._state.refused_for = f"{self.role}: {reply.category}"
        branch.turns.append(turn)
        branch.seconds += record.seconds
        # Prose that was cut off can still be heard. A blank reply, a refusal or half an answer never becomes history.
        heard_anyway = reply.stop is Stop.CUT_OFF and reply.text and act in (Act.REMARK, Act.SUMMARY)
        if reply.stop is Stop.END or heard_anyway:
            self.history, self.last = (*self.history, request.messages[-1], Message("assistant", reply.text)), turn
        if callbacks := self._session.callbacks:
            if program_turn or borrowed:
                callbacks.call_begins(call, self.role, turn.model)
            callbacks.call_ends(call, turn)
        if program_turn and program_turn.ending:  # only now, so that the transcript holds the calls that were paid for
            raise program_turn.ending
        return turn

    async def _reply(self, call: str, request: Request) -> CallRecord:
        """From the journal if it is there, and otherwise bought."""
        state = self._state
        key = state.begin_call(call, self.role, request)
        stored, caller = state.stored.get(key), state.callers[self.role]
        if stored and not stored.is_short_of(request.max_tokens):
            return stored
        try:
            if (batcher := state.batchers.get(caller)) and batcher.takes(key):
                await batcher.enqueue(key, request, state.item.position)
                raise Parked
            record = await caller.buy(key, request, state.item.position, in_full=stored is not None, seat=self.role)
        except ModelError as error:
            if error.cause in _ENDINGS:
                raise Ended(_ENDINGS[error.cause], f"{self.role}: {error}") from error
            raise
        if batcher:
            batcher.note_direct_reply(key)
        state.has_bought = True
        return record

    def _turn_input(self, act: Act, about: Turn | None, request: Request) -> TurnInput:
        seed, marked = self._seed, act is Act.PROPOSAL and not self._state.takes_whole_reply
        system = None if self._config.prompt.onlooker else seed.system
        return TurnInput(request, system, conversation(seed), about.text if about else None, seed.context, marked)

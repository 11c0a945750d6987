"""One seat of a debate: checks, grades or reads what its speaker says."""

from dataclasses import replace
from typing import Any

import msgspec

from sparring.checks import marked_answer
from sparring.checks.follow_ups import is_remark, offered, restates, split_solution
from sparring.engine.debate.cues import Cue
from sparring.engine.debate.ending import Ended
from sparring.engine.debate.speaker import Speaker
from sparring.protocols import forms
from sparring.protocols.debate import Heard
from sparring.records import Act, Command, Grade, Outcome, Review, Status, Stop, Turn

_CHECK_ERRORS_THAT_STOP_A_RUN = 10


class LiveSeat(Speaker):
    @property
    def is_small(self) -> bool:
        return self.seat_config.spec.short_prompts

    def copy(self) -> "LiveSeat":
        return replace(self)

    async def propose(self, cue: str, *, about: Turn | None = None, hearing: Heard = None, **slots: str) -> Turn:
        turn = await self._speak(Act.PROPOSAL, self._cue(cue, about, hearing, slots), about)
        only_talks = about is not None and about.role == self.role and self._is_remark(turn, about)
        return await (self._checked(turn, "") if only_talks else self._read(turn))

    async def respond(self, cue: str, *, about: Turn, hearing: Heard = None) -> Turn:
        turn = await self._speak(Act.PROPOSAL, self._cue(cue, about, hearing, {}), about)
        is_marked = marked_answer(turn.text) is not None or split_solution(turn.text, self.debate.seed)
        only_closes = turn.command and not (is_marked or self.debate.live.takes_whole_reply)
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
        turn = await self._speak(Act.REVIEW, self._cue(cue, about, hearing, {}), about)
        if turn.stop is Stop.END:
            turn.review = self.debate.live.session.grader.review(self.debate.seed, about, turn.text)
        else:
            turn.review = Review(None, None if about.passed is None or about.is_unread else Grade.UNREADABLE)
        return turn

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
        as_json = self.seat_config.spec.json_mode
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
            self.unheard = cue
        self.debate.live.session.progress.errors[Outcome.UNREADABLE] += self.debate.live.has_bought
        return turn, None

    def _is_remark(self, turn: Turn, standing: Turn) -> bool:
        return is_remark(turn, self.answered or standing, self.debate.seed)

    async def _read(self, proposal: Turn) -> Turn:
        """Check a proposal. Where its answer cannot be read, ask once for the answer alone."""
        await self._checked(proposal, offered(proposal, self.debate.seed))
        if not (proposal.is_unread and self._may_ask_for_answer(proposal)):
            return proposal
        cue = self._common_cue("answer_alone", answer_form=self.debate.live.seed_slots(self.seat_config)["answer_form"])
        again = await self._speak(Act.PROPOSAL, cue, proposal)
        await self._checked(again, again.text)
        is_read = again.verdict is not None and not again.is_unread
        if is_read and not restates(again.answer, proposal):
            return again
        if is_read:
            proposal.answer, proposal.verdict, proposal.passed = again.answer, again.verdict, again.passed
        again.act, again.answer, again.verdict, again.passed = Act.RESTATEMENT, None, None, None
        self.answered = proposal if proposal.answer is not None else None
        return proposal

    def _may_ask_for_answer(self, proposal: Turn) -> bool:
        has_answer = proposal.answer is not None or proposal.command in (None, Command.FINISHED)
        can_ask = self.seat_config.common.cues.get("answer_alone") and not self.seat_config.program
        has_turn = self.debate.is_refereed and not self.debate.limit_before(1)
        return bool(has_answer and can_ask and has_turn and not self.debate.live.takes_whole_reply)

    async def _checked(self, turn: Turn, text: str) -> Turn:
        live = self.debate.live
        session = live.session
        if turn.stop is not Stop.END:
            turn.passed = False if live.is_checked else None
            return turn
        turn.answer, turn.verdict = await session.grader.agrade(live.seed, text)
        if turn.answer is not None:
            self.answered = turn
        if turn.verdict is None:
            return turn
        if turn.verdict.status is not Status.ERROR:
            turn.passed = turn.verdict.passed
            session.check_errors_in_a_row = 0
            return turn
        session.progress.errors[Outcome.CHECK_ERROR] += 1
        session.check_errors_in_a_row += live.has_bought  # old errors, replayed, must not block a resume
        if session.check_errors_in_a_row >= _CHECK_ERRORS_THAT_STOP_A_RUN:
            session.stop_signal.stop(f"The checker keeps failing: {'; '.join(turn.verdict.findings)}. Mend it.")
        return turn

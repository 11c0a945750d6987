"""One seat of a debate: keeps its history, and checks or grades what it says."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from sparring.checks import closing_command, marked_answer, without_command
from sparring.protocols.prompts import fill, read_score, template_of
from sparring.records import Act, Grade, Message, Outcome, Review, Status, Stop, Turn, Usage

if TYPE_CHECKING:
    from sparring.engine.debate import LiveDebate

_CHECK_ERRORS_THAT_STOP_A_RUN = 10


@dataclass(slots=True)
class LiveSeat:
    debate: "LiveDebate"
    role: str
    system: str
    history: tuple[Message, ...] = ()
    last_turn: int | None = None

    @property
    def is_small(self) -> bool:
        return self.debate.sitting.job.cast[self.role].spec.short_prompts

    def copy(self) -> "LiveSeat":
        return replace(self)

    async def propose(self, cue: str, *, about: Turn | None = None, hearing: Turn | None = None) -> Turn:
        return await self._checked(await self._speak(Act.PROPOSAL, cue, about, hearing))

    async def respond(self, cue: str, *, about: Turn, hearing: Turn) -> Turn:
        turn = await self._speak(Act.PROPOSAL, cue, about, hearing)
        if self._is_remark(turn, about):
            turn.act = Act.REMARK
            return turn
        return await self._checked(turn)

    async def review(self, cue: str, *, about: Turn, hearing: Turn) -> Turn:
        turn = await self._speak(Act.REVIEW, cue, about, hearing)
        if turn.stop is Stop.END:
            turn.review = self.debate.sitting.grader.review(self.debate.seed, about, turn.text)
        else:
            turn.review = Review(None, None if about.passed is None else Grade.UNREADABLE)
        return turn

    async def score(self, cue: str, *, about: Turn) -> Turn:
        turn = await self._speak(Act.SCORE, cue, about, None)
        turn.score = read_score(turn.text) if turn.stop is Stop.END else None
        return turn

    async def _speak(self, act: Act, cue: str, about: Turn | None, hearing: Turn | None) -> Turn:
        debate = self.debate
        casting = debate.sitting.job.cast[self.role]
        template = template_of(casting.prompt, cue, first=not self.history)
        heard = fill(template, debate.seed, about, hearing)
        messages = (*self.history, Message("user", heard))
        purchase = await debate.reply(self.role, self.system, messages)
        reply = purchase.reply
        quoted = (hearing if "{reply}" in template else None, about if "{answer}" in template else None)
        turn = Turn(
            index=len(debate.turns),
            role=self.role,
            model=casting.spec.settings.id,
            act=act,
            text=reply.text,
            thinking=reply.thinking,
            stop=reply.stop,
            command=closing_command(reply.text) if reply.stop is Stop.END else None,
            system=self.system,
            heard=heard,
            parent=self.last_turn,
            quotes=tuple({source.index: None for source in quoted if source}),
            told=(about.index,) if about and "{findings}" in template else (),
            about=about.index if about else None,
            usage=reply.usage or Usage(),
            cost_usd=purchase.cost_usd,
        )
        debate.turns.append(turn)
        if reply.stop is Stop.END:  # a blank or broken reply never becomes history
            self.history, self.last_turn = (*messages, Message("assistant", reply.text)), turn.index
        return turn

    def _is_remark(self, turn: Turn, standing: Turn) -> bool:
        """A reply such as "I agree. FINISHED" must not be taken for a new answer, and perhaps pass as one."""
        if self.debate.takes_whole_reply:
            return turn.command is not None and 2 * len(without_command(turn.text)) < len(standing.answer or "")
        asked_for_tags = marked_answer(standing.text) is not None
        return marked_answer(turn.text) is None and (turn.command is not None or asked_for_tags)

    async def _checked(self, turn: Turn) -> Turn:
        debate, sitting = self.debate, self.debate.sitting
        if turn.stop is not Stop.END:
            turn.passed = False if debate.is_checked else None
            return turn
        turn.answer, turn.verdict = await sitting.grader.agrade(debate.seed, turn.text)
        if turn.verdict is None:
            return turn
        if turn.verdict.status is not Status.ERROR:
            turn.passed = turn.verdict.passed
            sitting.check_errors_in_a_row = 0
            return turn
        sitting.progress.errors[Outcome.CHECK_ERROR] += 1
        sitting.check_errors_in_a_row += debate.has_bought  # old errors, replayed, must not block a resume
        if sitting.check_errors_in_a_row >= _CHECK_ERRORS_THAT_STOP_A_RUN:
            sitting.latch.stop(f"The checker keeps failing: {'; '.join(turn.verdict.findings)}. Mend it.")
        return turn

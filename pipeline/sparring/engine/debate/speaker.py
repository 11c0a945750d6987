"""One model with one history, which grows by appending until it must be summarised."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import msgspec

from sparring.checks import closing_command
from sparring.engine.debate.cues import Cue, render
from sparring.engine.debate.program_turn import ProgramTurn
from sparring.engine.session import SeatConfig
from sparring.engine.store.journal import CallRecord
from sparring.models.choices import as_chosen, schema_for
from sparring.models.interface import Reply, Request
from sparring.programs.host import TurnInput
from sparring.protocols import forms
from sparring.protocols.debate import Heard
from sparring.protocols.prompts import conversation, template_of
from sparring.records import Act, Message, SparringError, Stop, Turn, Usage

if TYPE_CHECKING:
    from sparring.engine.debate.branch import Branch

_FULL_CONTEXT = 0.9
_CHARACTERS_A_TOKEN = 3  # fewer than is usual, to summarise early rather than late


@dataclass(eq=False)
class Speaker:
    debate: "Branch"
    role: str
    seat_config: SeatConfig
    system: str
    history: tuple[Message, ...] = ()
    last: Turn | None = None
    answered: Turn | None = None  # its latest turn that held an answer
    unheard: Cue | None = None  # told to it in a turn that never became history
    opening_slots: dict[str, str] | None = None

    def _cue(self, name: str, about: Turn | None, hearing: Heard, slots: dict[str, str]) -> Cue:
        unheard, self.unheard = self.unheard, None
        if self.opening_slots is None:
            self.opening_slots = slots
        template = template_of(self.seat_config.prompt, name, first=not (self.history or unheard))
        cue = render(
            template, self.seat_config, self.debate.seed, about, hearing, slots, refereed=self.debate.is_refereed
        )
        return unheard.then(cue) if unheard else cue

    def _common_cue(self, name: str, hearing: Heard = None, **slots: str) -> Cue:
        return render(
            self.seat_config.common.cues[name], self.seat_config, self.debate.seed, hearing=hearing, slots=slots
        )

    async def _speak(self, act: Act, cue: Cue, about: Turn | None, form: forms.Form = ()) -> Turn:
        request = self._request(cue, form)
        if self.last and not self.seat_config.program and self._needs_summary(self.last, request):
            asking = self._common_cue("summarise")
            summary = await self._take_turn(Act.SUMMARY, asking, None, self._plain_request(asking))
            if summary is self.last:
                self.history, self.last = (), None
                opening = self.seat_config.prompt.opening or "{task}"
                task = render(opening, self.seat_config, self.debate.seed, slots=self.opening_slots or {})
                cue = task.then(self._common_cue("from_summary", summary)).then(cue)
                request = self._request(cue, form)
        return await self._take_turn(act, cue, about, request)

    def _needs_summary(self, last: Turn, request: Request) -> bool:
        branch, live = self.debate, self.debate.live
        # A replay follows the journal: a server's context is known only once it has been called.
        if live.has_reply(branch.next_call, self.role, request) or branch.turns_left < 2:
            return False
        if live.is_replay and live.has_reply(
            branch.next_call, self.role, self._plain_request(self._common_cue("summarise"))
        ):
            return True
        context = (
            self.seat_config.spec.settings.context
            or live.callers[self.role].model.context
            or self.seat_config.pricing.context
        )
        if not context:
            return False
        so_far = last.usage.input_tokens + last.usage.output_tokens - last.usage.reasoning_tokens
        to_come = len(request.messages[-1].content) / _CHARACTERS_A_TOKEN + min(request.max_tokens, context / 4)
        return so_far + to_come > _FULL_CONTEXT * context

    def _plain_request(self, cue: Cue) -> Request:
        spec = self.seat_config.spec
        shown = self.seat_config.demonstrations and self.seat_config.demonstrations_for(self.debate.seed)
        earlier = () if self.seat_config.prompt.onlooker else self.debate.seed.history  # an onlooker has it in `{task}`
        messages, images = (*shown, *earlier, *self.history, Message("user", cue.text)), self.debate.seed.images
        return Request(self.system, messages, spec.max_tokens, spec.temperature, "", (), images, len(shown))

    def _request(self, cue: Cue, form: forms.Form) -> Request:
        request, spec = self._plain_request(cue), self.seat_config.spec
        if form and spec.json_mode:
            return msgspec.structs.replace(request, schema=msgspec.json.encode(forms.schema_of(form)).decode())
        choices = forms.choices_of(form) if form and spec.short_prompts else self.seat_config.prompt.choices
        if not choices:
            return request
        return msgspec.structs.replace(request, choices=choices, schema=schema_for(choices) if spec.json_mode else "")

    async def _take_turn(self, act: Act, cue: Cue, about: Turn | None, request: Request) -> Turn:
        branch = self.debate
        call = branch.take_call()
        borrowed = self._borrowed(act, cue) if branch.live.session.proposals and branch.live.opens_with(call) else None
        program_turn = None
        if borrowed:
            reply = Reply(borrowed.text, borrowed.thinking, borrowed.stop, borrowed.usage)
            record = CallRecord(reply, request.max_tokens, borrowed.cost_usd, 0)
        elif self.seat_config.program:
            program_turn = ProgramTurn(
                branch.live, self.role, self.seat_config, call, refereed=branch.is_refereed and act is Act.PROPOSAL
            )
            record = await program_turn.play(self._turn_input(act, about, request))
        else:
            record = await branch.live.reply(call, self.role, request)
        reply = as_chosen(record.reply, request.choices) if request.choices else record.reply
        turn = Turn(
            index=next(branch.live.turn_numbers),
            role=self.role,
            model=self.seat_config.spec.settings.id,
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
        branch.turns.append(turn)
        branch.seconds += record.seconds
        # Prose that was cut off can still be heard. A blank reply, a refusal or half an answer never becomes history.
        heard_anyway = reply.stop is Stop.CUT_OFF and reply.text and act in (Act.REMARK, Act.SUMMARY)
        if reply.stop is Stop.END or heard_anyway:
            self.history, self.last = (*self.history, request.messages[-1], Message("assistant", reply.text)), turn
        if callbacks := branch.live.session.callbacks:
            if program_turn or borrowed:
                callbacks.call_begins(call, self.role, turn.model)
            callbacks.call_ends(call, turn)
        if program_turn and program_turn.ending:  # only now, so that the transcript holds the calls that were paid for
            raise program_turn.ending
        return turn

    def _borrowed(self, act: Act, cue: Cue) -> Turn | None:
        turn = self.debate.live.earlier_opening()
        if turn and (act is not Act.PROPOSAL or turn.heard != cue.text):
            raise SparringError("proposals: this run's debates do not open with the request that that run's answered.")
        return turn

    def _turn_input(self, act: Act, about: Turn | None, request: Request) -> TurnInput:
        seed, marked = self.debate.seed, act is Act.PROPOSAL and not self.debate.live.takes_whole_reply
        system = None if self.seat_config.prompt.onlooker else seed.system
        return TurnInput(request, system, conversation(seed), about.text if about else None, seed.context, marked)

"""A protocol as a DSPy program. Each tuned seat is a predictor, which only holds an instruction and demonstrations:
the engine plays the debate, and its turns are then entered in DSPy's trace."""

from collections.abc import Sequence
from typing import Any

import dspy

from sparring.learn.tuning.adapter import PromptAdapter
from sparring.learn.tuning.scoring import feedback_on, score_of
from sparring.records import Act, Transcript, Turn


class DebateProgram(dspy.Module):  # type: ignore[misc]
    """Language models in named seats debate a task, under fixed rules. Each seat has an instruction of its own, and
    may speak several times. A program checks the answers, or a judge marks them."""

    def __init__(self, adapter: PromptAdapter, roles: Sequence[str], *, traces_every_turn: bool) -> None:
        super().__init__()
        self.adapter, self.roles, self.traces_every_turn = adapter, tuple(roles), traces_every_turn
        for role in roles:
            # GEPA tells predictors apart by their signatures, so each names its seat.
            heard, reply = dspy.InputField(desc=f"What the {role} is told"), dspy.OutputField(desc="What it replies")
            signature = dspy.make_signature({"heard": (str, heard), "reply": (str, reply)}, adapter.instruction(role))
            setattr(self, f"{role}_seat", dspy.Predict(signature))

    def seats(self) -> dict[str, Any]:
        return {role: getattr(self, f"{role}_seat") for role in self.roles}

    def forward(self, task: str, number: int) -> Any:
        with self.adapter.runner.any_error_aborts():
            return self._debated(number)

    def _debated(self, number: int) -> Any:
        seats = self.seats()
        lm = seats[self.roles[0]].lm  # SIMBA asks for another sample by giving the predictors another model
        sample = lm.kwargs.get("rollout_id", 0) if lm else 0
        debate, parts, exemplary = self.adapter.play(self.adapter.prompts_of(seats), self.adapter.seeds[number], sample)
        traced = [turn for turn in (debate.turns if self.traces_every_turn else exemplary) if turn.role in seats]
        if dspy.settings.trace is not None:
            dspy.settings.trace.extend(_step(seats[turn.role], debate, turn) for turn in traced)
        prediction = dspy.Prediction(answer=debate.answer or "")
        prediction._debate, prediction._score = debate, score_of(parts)
        prediction._teaches = _teaches(debate, traced, self.roles)
        return prediction


def score(example: Any, prediction: Any, trace: Any = None) -> float:
    """Given a trace, the optimiser is bootstrapping, and asks whether to take demonstrations from this debate."""
    return float(prediction._score if trace is None else prediction._teaches)


def score_with_feedback(example: Any, prediction: Any, trace: Any = None, name: Any = None, step: Any = None) -> Any:
    turn = step[0][2]._turn if step else None
    return dspy.Prediction(score=prediction._score, feedback=feedback_on(prediction._debate, turn))


def _step(predictor: Any, debate: Transcript, turn: Turn) -> tuple[Any, dict[str, str], Any]:
    earlier = debate.context(turn)[:-1]
    history = "".join(f"[{'told' if said.role == 'user' else 'replied'}]\n{said.content}\n\n" for said in earlier)
    output = dspy.Prediction(reply=turn.text)
    output._turn = turn
    return predictor, {"heard": f"{history}[told]\n{turn.heard}" if history else turn.heard}, output


def _teaches(debate: Transcript, exemplary: list[Turn], roles: Sequence[str]) -> bool:
    """Right objections are easy to come by, and must not fill the quota before any answer has passed."""
    proposes = any(turn.act is Act.PROPOSAL and turn.role in roles for turn in debate.turns)
    return any(turn.act is Act.PROPOSAL or not proposes for turn in exemplary)

"""From a turn to a program's inputs, and from its outputs to the turn's reply."""

import inspect
from typing import Any

import dspy

from sparring.checks import marked_answer
from sparring.programs.host import TurnInput
from sparring.records import SparringError

OFFERED = ("message", "prompt", "proposal", "context")
_ADDED_BY_DSPY = ("history", "trajectory", "final_reasoning", "termination_reason", "reasoning")


def signature_for(instruction: str, *, with_context: bool) -> Any:
    fields = {"message": (str, dspy.InputField(desc="What is said to you."))}
    if with_context:
        fields["context"] = (str, dspy.InputField(desc="The document that the message is about."))
    fields["reply"] = (str, dspy.OutputField(desc="Your whole reply, in the form that your instructions ask for."))
    return dspy.Signature(fields, instruction or "Reply to the message.")


def is_async_only(module: Any) -> bool:
    return not hasattr(type(module), "forward")


def input_names(module: Any) -> list[str]:
    """Refuses a program whose inputs no turn could fill."""
    forward = getattr(type(module), "aforward" if is_async_only(module) else "forward", None)
    if forward is None or inspect.iscoroutinefunction(forward) != is_async_only(module):
        raise SparringError(f"{type(module).__name__} needs a method `def forward` or `async def aforward`.")
    named = [
        parameter.name
        for parameter in inspect.signature(forward).parameters.values()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        and (parameter.default is parameter.empty or parameter.name in OFFERED)
    ][1:]
    signatures = (part.signature for _, part in module.named_sub_modules() if hasattr(part, "signature"))
    names = named or list(getattr(next(signatures, None), "input_fields", ()))
    if not names or sum(name not in OFFERED for name in names) > 1:
        raise SparringError(
            f"the program's inputs are {', '.join(names) or 'unknown'}. A seat fills {', '.join(OFFERED)}, and gives "
            "the message to one input of any other name."
        )
    return names


def inputs_of(turn_input: TurnInput, names: list[str], system: str | None) -> dict[str, str]:
    """`system` goes before the task, for a program that has no other place for it."""
    preface = f"{system}\n\n" if system else ""
    *earlier, latest = turn_input.request.messages
    said = [
        f"[{'You replied' if message.role == 'assistant' else 'You were told'}]\n{message.content}"
        for message in earlier
    ]
    message = "\n\n".join([*said, f"[Reply to this]\n{latest.content}"]) if said else latest.content
    offered = {
        "prompt": preface + turn_input.task,
        "proposal": turn_input.proposal or "",
        "context": turn_input.context or "",
    }
    if "proposal" not in names:  # or a revision would be asked the very same as the first try
        del offered["prompt"]
    return {name: offered.get(name, preface + message) for name in names}


def reply_of(prediction: Any, turn_input: TurnInput) -> str:
    if not isinstance(prediction, dspy.Prediction):
        return "" if prediction is None else str(prediction)
    reply = str(prediction.get("reply") or "")
    if (approves := prediction.get("approves")) is not None:
        verdict = {"true": "FINISHED", "false": "REVISE"}.get(str(approves).strip().lower(), "")
        return f"{reply}\n{verdict}".strip()
    own = [name for name in prediction if name not in _ADDED_BY_DSPY]
    if "answer" not in own and ("reply" in own or not own):
        return reply
    answer = prediction["answer" if "answer" in own else own[-1]]
    answer = "" if answer is None else str(answer)
    if not answer or not turn_input.wants_marked_answer or marked_answer(answer) is not None:
        return answer
    return f"<answer>{answer}</answer>"  # the field is the answer itself, even when it has several paragraphs

"""The model that writes new instructions, as DSPy sees it."""

import re
from collections import Counter
from typing import Any

import dspy

from sparring.checks.segmentation import sentence_ends
from sparring.learn.tuning.rollouts import RolloutRunner
from sparring.models.dspy_lm import dspy_lm
from sparring.models.interface import Reply, Request
from sparring.models.settings import ModelSpec
from sparring.records import Stop

_TRIES = 4
_HEADING = re.compile(r"\[\[ ?##.*?(?:\]\]|$)", re.MULTILINE)


class InstructionModel(dspy.ChatAdapter):  # type: ignore[misc]
    """A stored reply comes back on every resume, so one that cannot be read must not end the search.

    DSPy's usual adapter is XML, which would take the `<answer>` in an instruction for a field.
    """

    def __init__(self, runner: RolloutRunner, spec: ModelSpec) -> None:
        super().__init__(use_json_adapter_fallback=False)
        self.lm = dspy_lm(spec, self._ask)
        self._runner, self._spec = runner, spec
        self._draws: Counter[Request] = Counter()  # optimisers ask one thing at a time, so a resume counts the same

    def __call__(self, lm: Any, lm_kwargs: dict[str, Any], *question: Any, **named: Any) -> list[dict[str, Any]]:
        """Each of `n` completions is asked for alone, so that a bad one does not take the others with it."""
        single = {name: value for name, value in lm_kwargs.items() if name != "n"}
        return [self._completion(lm, single, *question, **named) for _ in range(lm_kwargs.get("n", 1))]

    def parse(self, signature: Any, completion: str) -> dict[str, Any]:
        """Small models ignore the form. What they wrote is still a candidate, and the debates will judge it."""
        try:
            return dict(super().parse(signature, completion))
        except dspy.AdapterParseError:
            fields = signature.output_fields
            if any(field.annotation is not str for field in fields.values()):
                raise
            texts = {name: _loosely(name, completion) for name in fields}
            if not all(texts.values()):
                raise
            return texts

    def _completion(self, lm: Any, lm_kwargs: dict[str, Any], *question: Any, **named: Any) -> dict[str, Any]:
        for _ in range(_TRIES):
            try:
                (completion,) = super().__call__(lm, dict(lm_kwargs), *question, **named)
            except dspy.AdapterParseError:
                continue
            return dict(completion)
        raise self._runner.aborted(
            f"writer ({self._spec.settings.id}): {_TRIES} replies in a row were blank, cut off or not in the form "
            f"that the optimiser needs. Give a stronger model as writer=..., or raise "
            f"{self._spec.override('max_tokens')}."
        )

    def _ask(self, request: Request) -> Reply:
        self._draws[request] += 1
        reply = self._runner.ask(request, self._draws[request])
        if reply.stop is Stop.END:
            return reply
        whole = max(sentence_ends(f"{reply.text} "), default=0) if reply.stop is Stop.CUT_OFF else 0
        return Reply(reply.text[:whole], "", reply.stop, reply.usage)


def _loosely(name: str, completion: str) -> str:
    """What follows the field's heading, or failing that the first text, up to the next heading."""
    after = completion.partition(f"## {name} ## ]]")[2] or completion
    return next(filter(None, map(str.strip, _HEADING.split(after))), "")

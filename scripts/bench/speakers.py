"""Replies that suit any protocol or program. Every debate on a seed from `write_seeds` is mended once."""

import json
import re

from scripts.bench.workload import TASK, Debaters
from tests.support.program_replies import fields, runs, submits, uses
from tests.support.protocol_replies import fields_asked, voices

_DECISIONS = {"score": [0.5], "consensus": ["no"], "next": ["wary"], "coercion": [1], "friendliness": [1], "trust": [1]}
_ANY_TASK = "a rusty lantern near the harbour. Use 9 to 16 words, including 'baker'"


class Speakers:
    def __init__(self):
        self._debaters, self._decide = Debaters(), voices(**_DECISIONS)

    def __call__(self, call):
        if asked := fields_asked(call):
            return json.dumps({"delegations": []}) if "delegations" in asked else self._decide(call)
        heard, again = "\n".join(text for _, text in call.messages), len(call.messages) > 1
        if "Write at most" in heard:
            return "- Count the words before you answer."
        if "Python REPL" in call.system:
            return runs("SUBMIT(f'<answer>{found}</answer>')" if again else "found = context.count('Oslo')")
        request = heard if TASK.search(heard) else f"{_ANY_TASK}\n{heard}"
        if "You are a critic" not in call.system:
            reply = self._debaters.propose(request, again or "[You replied]" in heard)
            return fields(plan="Count the words.", reply=reply) if "[[ ##" in call.system else reply
        latest = (re.findall(r"<answer>([^<]*)</answer>", heard) or [""])[-1]
        verdict = self._debaters.criticise(request, len(latest.split()) != 7)
        if "[[ ##" in call.system:
            return submits(verdict) if again else uses("measure", text=latest)
        return verdict

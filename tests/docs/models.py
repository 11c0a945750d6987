"""Models that can take any seat in any example: wrong in every other fresh try, and right in a revision."""

import json
import re
from itertools import count

from sparring.checks import Grader
from sparring.checks.base import KINDS, Form
from sparring.models.interface import reply_of
from sparring.records import Stop, Usage
from tests.support.program_replies import fields, runs, submits, uses
from tests.support.protocol_replies import schema_asked
from tests.support.rig import APPROVAL

_TEXT_KINDS = {name for name, kind in KINDS.items() if kind.form in (Form.PROSE, Form.WHOLE)}
_NEVER_SOLVED = 4  # the fifth seed, so that a run has rows to drop
WRONG = "Nobody knows."
OBJECTION = f'<finding constraint="result">{WRONG}</finding> That does not do the task.\nREVISE'
# The manual's own seeds that have no gold answer, by words from their prompts.
ANSWERS = {
    "initials(": "def initials(name):\n    return ''.join(word[0] for word in name.upper().split())",
    "clamp(": "def clamp(x, low, high):\n    return max(low, min(x, high))",
    "double(": "def double(x):\n    return 2 * x",
}
SENTENCES = [
    "The yeast makes bubbles of gas in the dough.",
    "Thick fog covers the quiet harbour.",
    "The old cat sleeps by the window.",
    "Rain falls softly on the garden.",
    "Every morning the train leaves the station.",
    "My friend plays the piano at night.",
]


class Cast:
    """It is shown the seeds, and the sentences from which the generator made them."""

    def __init__(self):
        self.seeds, self.sentences = {}, list(SENTENCES)
        self.asked = {}  # by prompt, its place in the order of asking, and a count of its tries
        self._grader, self._views = Grader(), count()

    def __call__(self, call):
        """Answers for the stand-in."""
        return self.reply(call.system, call.messages, schema_asked(call))

    def reply(self, system, messages, schema=None):
        heard = messages[-1][1]
        if schema:
            return json.dumps(_example_of(schema))
        if "lessons" in heard and "mistakes" in f"{system}{heard}":
            return "- Count the words."
        is_critic = re.search(r"You are a (strict )?critic", system)
        answer = "" if is_critic else self._answer(messages)
        plain = (OBJECTION if WRONG in heard else APPROVAL) if is_critic else self._proposal(answer, system, messages)
        if "`tool_calls`" in system:
            tool = re.search(r"measure|count_letter|calculate", f"{system}{heard}")
            return uses("measure", text=WRONG) if tool and len(messages) == 1 else submits(plain)
        if "`code`" in system:
            return runs(f"SUBMIT({plain!r})")
        if outputs := re.findall(r"`\[\[ ## (\w+) ## \]\]`", heard):
            known = {"answer": answer, "reply": plain, "advice": {}, "approves": WRONG not in heard}
            return fields(**{name: known.get(name, "Think it through.") for name in outputs if name != "completed"})
        return plain

    def _answer(self, messages):
        heard = (text for _, text in reversed(messages))
        seed = next((seed for text in heard for prompt, seed in self.seeds.items() if prompt in text), None)
        if seed is None:
            return f"Much depends on the case, and this is view {next(self._views)} of it."
        place, tries = self.asked.setdefault(seed.prompt, (len(self.asked), count()))
        if place == _NEVER_SOLVED or (len(messages) == 1 and (place + next(tries)) % 2 == 0):
            return WRONG
        if known := seed.answer or next((code for words, code in ANSWERS.items() if words in seed.prompt), None):
            return known
        if not seed.checks or not all(check["kind"] in _TEXT_KINDS for check in seed.checks):
            named = [*seed.columns.values(), *(value for check in seed.checks for value in check.values())]
            return f"This is about {' and '.join(map(str, named)) or 'that'}, all things considered."
        passing = (text for text in reversed(self.sentences) if self._grader.grade(seed, text)[1].passed)
        return next(passing, WRONG)

    def _proposal(self, answer, system, messages):
        solution = f"I worked through the task.\n\n<answer>{answer}</answer>" if "<answer>" in system else answer
        follows_up = len(messages) > 1 and "<solution>" in system
        return f"You are right.\n\n<solution>\n{solution}\n</solution>" if follows_up else solution


def _example_of(schema):
    kinds = schema.get("type", "string")
    kind = kinds[0] if isinstance(kinds, list) else kinds
    if options := schema.get("enum"):
        return options[0]
    if kind == "object":
        return {name: _example_of(part) for name, part in schema["properties"].items()}
    return {"string": "It is sound.", "number": 0.9, "integer": 1, "boolean": True, "array": []}[kind]


class InProcess:
    """Takes the place of a local model, and of any server but the stand-in."""

    context = None

    def __init__(self, cast):
        self._cast = cast

    async def reply(self, request, hear=None):
        messages = [(message.role, message.content) for message in request.messages]
        schema = json.loads(request.schema) if request.schema else None
        text = request.choices[0] if request.choices else self._cast.reply(request.system, messages, schema)
        if hear:
            hear(text)
        return reply_of(text, Stop.END, Usage(request.likely_input_tokens(), len(text) // 4))

    def allowances(self):
        return {}

    async def close(self):
        pass

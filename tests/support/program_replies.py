"""Replies in the form that DSPy's chat adapter asks for."""

import json
import re


def fields(**values):
    parts = (
        f"[[ ## {name} ## ]]\n{value if isinstance(value, str) else json.dumps(value)}"
        for name, value in values.items()
    )
    return "\n\n".join([*parts, "[[ ## completed ## ]]"])


def uses(tool, **arguments):
    return fields(next_thought=f"I need {tool}.", tool_calls={"tool_calls": [{"name": tool, "args": arguments}]})


def submits(reply):
    return uses("submit", reply=reply)


def runs(code):
    return fields(plan="Look in the document.", code=code)


def result_in(call):
    return json.loads(re.search(r'\{"tool_call_results".*', call.messages[-1][1])[0])["tool_call_results"][0]["value"]


def kinds(turn):
    return [f"{step.kind}:{step.name}" if step.kind != "call" else "call" for step in turn.steps]

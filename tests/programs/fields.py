"""Replies in the form that DSPy's chat adapter asks for."""

import json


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


def kinds(turn):
    return [f"{step.kind}:{step.name}" if step.kind != "call" else "call" for step in turn.steps]

"""Stand-in replies that can be told apart, and traced to where they are heard."""

import json

from sparring.records.digest import digest
from tests.support.rig import answer


def schema_asked(call):
    """The JSON schema that came with the call, if any."""
    shape = call.body.get("output_config", {}).get("format") or call.body.get("response_format", {}).get("json_schema")
    shape = shape or call.body.get("text", {}).get("format")
    return shape["schema"] if shape else None


def fields_asked(call):
    return list(schema["properties"]) if (schema := schema_asked(call)) else []


def voices(**structured):
    """Prose is a fingerprint of its request. A structured field takes its next value, and repeats its last."""
    left = {name: list(values) for name, values in structured.items()}

    def respond(call):
        if asked := fields_asked(call):
            given = {
                name: left[name].pop(0) if len(left[name]) > 1 else left[name][0] for name in asked if name in left
            }
            return json.dumps({name: f"{name} of {fingerprint(call)}" for name in asked} | given)
        return answer(f"View {fingerprint(call)}.") if "<answer>" in call.system else f"View {fingerprint(call)}."

    return respond


def fingerprint(call):
    return digest([call.model, call.system, call.messages])[:8]


def roles(transcript):
    return [turn.role for turn in transcript.turns]


def heard_from(transcript, index):
    """Which turns a turn heard. What the transcript says of that must be true of the text."""
    turn = transcript.turns[index]
    for quoted in (transcript.turns[source] for source in turn.quotes):
        words = next(iter(json.loads(quoted.data).values())) if quoted.data else quoted.answer or quoted.text
        assert str(words) in turn.heard
    return sorted(turn.quotes)

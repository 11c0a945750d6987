"""Holds a server's model to a few replies. Servers can do that only through a JSON Schema."""

import msgspec

from sparring.models.interface import Reply


class _Chosen(msgspec.Struct):
    reply: str


def schema_for(choices: tuple[str, ...]) -> str:
    properties = {"reply": {"type": "string", "enum": choices}}
    schema = {"type": "object", "properties": properties, "required": ["reply"], "additionalProperties": False}
    return msgspec.json.encode(schema).decode()


def as_chosen(reply: Reply, choices: tuple[str, ...]) -> Reply:
    """The choice without its JSON. Any other reply stays as it is."""
    try:
        chosen = msgspec.json.decode(reply.text, type=_Chosen).reply
    except msgspec.DecodeError:
        return reply
    return msgspec.structs.replace(reply, text=chosen) if chosen in choices else reply

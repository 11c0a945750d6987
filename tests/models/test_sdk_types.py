"""Request bodies, held against the types in the providers' own SDKs."""

from functools import cache

import pydantic
import pytest
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming, MessageCreateParamsStreaming
from anthropic.types.messages.batch_create_params import BatchCreateParams as ClaudeBatch
from msgspec.structs import replace
from openai.types.batch_create_params import BatchCreateParams
from openai.types.chat.completion_create_params import (
    CompletionCreateParamsNonStreaming,
    CompletionCreateParamsStreaming,
)
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

from sparring.engine.calls import batching
from sparring.models.choices import schema_for
from sparring.records import Image, Message
from tests.support.models import HELLO, ask, spec_of
from tests.support.pictures import picture
from tests.support.standin.calls import CHAT, MESSAGES, RESPONSES

TYPES = {
    (MESSAGES, False): MessageCreateParamsNonStreaming,
    (MESSAGES, True): MessageCreateParamsStreaming,
    (CHAT, False): CompletionCreateParamsNonStreaming,
    (CHAT, True): CompletionCreateParamsStreaming,
    (RESPONSES, False): ResponseCreateParamsNonStreaming,
}
adapter_of = cache(pydantic.TypeAdapter)


def check(body, kind):
    """Strict about unknown fields at any depth."""
    drain(adapter_of(kind).validate_python(body, extra="forbid"))


def drain(value):
    """pydantic checks an `Iterable` only as it is read."""
    if hasattr(value, "__iter__") and not isinstance(value, str):
        for part in value.values() if isinstance(value, dict) else value:
            drain(part)


def check_calls(calls):
    for call in calls:
        check(call.body, TYPES[call.path, bool(call.body.get("stream"))])


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("anthropic/claude-sonnet-5-6", {"effort": "minimal"}),
        ("anthropic/claude-haiku-5-5", {"effort": "off"}),
        ("openai/gpt-6.2-sol", {"effort": "xhigh"}),
        ("openai/gpt-6-luna", {"effort": "off"}),
        ("openai/gpt-4.1", {}),
    ],
)
def test_direct_calls_fit(rig, model, settings):
    rig.server.respond = lambda call: '{"reply": "yes"}'
    history = (*HELLO.messages, Message("assistant", "Good day."), Message("user", "Is it?"))
    full = replace(HELLO, system="Be brief.", messages=history, schema=schema_for(("yes", "no")))
    for request in (HELLO, replace(full, images=(Image("image/png", picture()),))):
        for hear in (None, print):
            ask(spec_of(model, **settings), request, hear)
    assert len(rig.answered) == 4
    check_calls(rig.calls)


def test_batches_fit(rig, monkeypatch):
    monkeypatch.setattr(batching, "_FIRST_POLL_S", 0.01)
    rig.seeds(2)
    rig.run("models.claude.batch=true", "models.gpt.batch=true", "judge_marks=[quality]")
    assert {call.path for call in rig.calls if call.batched} == {MESSAGES, RESPONSES}
    check_calls(rig.calls)
    for batch in rig.server.batches:
        check(batch.submitted, ClaudeBatch if batch.dialect == "anthropic" else BatchCreateParams)


@pytest.mark.parametrize("content", [[{"type": "text", "text": "Hi.", "colour": "red"}], [{"type": "txt"}]])
def test_the_check_sees_a_mistake_deep_in_a_body(content):
    with pytest.raises(pydantic.ValidationError):
        check(
            {"model": "m", "max_tokens": 1, "messages": [{"role": "user", "content": content}]}, TYPES[MESSAGES, False]
        )

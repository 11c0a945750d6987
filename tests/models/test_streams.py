"""A streamed reply is the plain reply, heard early."""

import asyncio
import json

import pytest

from sparring.models.interface import Cause, ModelError, Request, reply_of
from sparring.models.opening import open_model
from sparring.models.settings import ModelSettings, access_to, resolve
from sparring.models.thinking import ThinkingFilter
from sparring.records import Message, Stop
from tests.support.rig import wait_until
from tests.support.standin import Answer, Fault

REQUEST = Request("Be brief.", (Message("user", "Count."),), max_tokens=300)
MODELS = ["anthropic/claude-sonnet-5-6", "openai/gpt-6.2-sol", "ollama/llama3"]
each_model = pytest.mark.parametrize("name", MODELS)


async def call(rig, name, hear, **settings):
    address = rig.server.url if name.startswith("ollama") else None
    spec = resolve("own", {"own": ModelSettings(id=name, base_url=address, **settings)})
    model = open_model(spec, access_to(spec), 0)
    try:
        return await model.reply(REQUEST, hear)
    finally:
        await model.close()


def outcome(rig, name, hear=None, **settings):
    try:
        return asyncio.run(call(rig, name, hear, **settings))
    except ModelError as error:
        return error.cause, error.maybe_billed, error.retry_after


@each_model
@pytest.mark.parametrize(
    "answer",
    [
        Answer("One, två,\u2028三 \ud800 🙂\n\ndata: [DONE]\n"),
        Answer("One two.", thinking="Let me see."),
        Answer("<think>Let me see.</think>\n\nOne two."),
        Answer("One two", cut_off=True),
        Answer("One two", usage=False),
        Answer(refusal=True),
        Answer(""),
    ],
)
def test_a_streamed_reply_equals_the_plain_one(rig, name, answer):
    rig.server.respond, heard = lambda call: answer, []
    plain, streamed = outcome(rig, name), outcome(rig, name, heard.append)
    assert streamed == plain
    assert "".join(heard) == plain.text
    assert len(heard) > 1 or not answer.text
    assert [call.body.get("stream", False) for call in rig.calls] == [False, True]


@each_model
@pytest.mark.parametrize(
    "fault",
    [
        Fault.rate_limit(7),
        Fault.out_of_credit(),
        Fault.error_in_200(),
        Fault.empty_200(),
        Fault.not_json(),
        Fault.reset(),
    ],
)
def test_a_fault_is_read_as_without_a_stream(rig, name, fault):
    rig.server.respond, heard = lambda call: fault, []
    assert outcome(rig, name, heard.append) == outcome(rig, name)
    assert not heard


@each_model
@pytest.mark.parametrize(
    ("breaks", "cause"), [("error", Cause.SERVER_ERROR), ("reset", Cause.CONNECTION), ("end", Cause.CONNECTION)]
)
def test_a_stream_that_breaks_is_no_reply_and_may_be_billed(rig, name, breaks, cause):
    rig.server.respond = lambda call: Answer("Final answer: 4", breaks=breaks)
    assert outcome(rig, name, [].append) == (cause, True, 0)


@each_model
def test_a_server_that_does_not_stream_is_heard_once(rig, name):
    rig.server.respond, rig.server.streams, heard = lambda call: "One two.", False, []
    assert outcome(rig, name, heard.append) == outcome(rig, name)
    assert heard == ["One two."]


def test_a_stream_that_stalls_times_out(rig):
    rig.server.respond = lambda call: Answer("One two.", pause_s=60)
    assert outcome(rig, MODELS[0], [].append, timeout_s=0.2) == (Cause.TIMEOUT, True, 0)


@each_model
def test_cancelling_closes_the_connection(rig, name):
    rig.server.respond = lambda call: Answer("word " * 200, pause_s=0.05)

    async def stop_at_the_first_word():
        spec = resolve("own", {"own": ModelSettings(id=name, base_url=rig.server.url if "ollama" in name else None)})
        model, spoke = open_model(spec, access_to(spec), 0), asyncio.Event()
        task = asyncio.create_task(model.reply(REQUEST, lambda piece: spoke.set()))
        await spoke.wait()
        task.cancel()
        await asyncio.to_thread(wait_until, lambda: rig.calls[0].disconnected)
        await model.close()
        return task.cancelled()

    assert asyncio.run(stop_at_the_first_word())


def raw_stream(*events, end="\r\n\r\n"):
    return Fault.raw(200, "\r\n\r\n".join(f"data:{json.dumps(event)}" for event in events) + end)


@pytest.mark.parametrize("end", ["", "\r\n\r\n", '\n\ndata: {"usa'])
def test_a_reply_whose_usage_never_comes_is_kept_without_one(rig, end):
    last = {"choices": [{"delta": {"content": "Hi."}, "finish_reason": "length"}]}
    rig.server.respond = lambda call: raw_stream(last, end=end)
    assert outcome(rig, MODELS[1], [].append) == reply_of("Hi.", Stop.CUT_OFF, None)


def test_anthropics_opening_count_of_the_output_is_not_taken_for_the_last(rig):
    rig.server.respond = lambda call: raw_stream(
        {"type": "message_start", "message": {"usage": {"input_tokens": 9, "output_tokens": 1}}},
        {"type": "content_block_start", "content_block": {"type": "text", "text": "Hi there."}},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}},
    )
    assert outcome(rig, MODELS[0], [].append) == reply_of("Hi there.", Stop.END, None)


def test_a_closing_mark_with_no_stop_reason_or_usage_is_no_reply(rig):
    half = {"choices": [{"delta": {"content": "Final answer: 4"}}]}
    rig.server.respond = lambda call: raw_stream(half, end="\n\ndata: [DONE]\n\n")
    assert outcome(rig, MODELS[1], [].append) == (Cause.CONNECTION, True, 0)


def test_an_error_inside_a_stream_keeps_its_cause(rig):
    rig.server.respond = lambda call: raw_stream({"error": {"message": "maximum context length is 4096"}})
    assert outcome(rig, MODELS[1], [].append)[0] is Cause.CONTEXT_OVERFLOW


@pytest.mark.parametrize(
    "text",
    [" <think>a</think> 1 < 2 <thinking>b</thinking>c ", "Use <thinking> tags.", "<think>never closed", "a <thi"],
)
def test_text_that_comes_a_letter_at_a_time_is_heard_without_its_thinking(text):
    heard, whole = [], reply_of(text, Stop.END, None).text
    hearing = ThinkingFilter(heard.append)
    for letter in text:
        hearing.add(letter)
    hearing.finish(whole)
    assert "".join(heard) == whole


def test_a_character_sent_in_two_halves_is_heard_whole():
    heard = []
    hearing = ThinkingFilter(heard.append)
    hearing.add("a\ud83d")
    hearing.add("\ude42")
    assert heard == ["a", "🙂"]

"""Bodies that the stand-in's two dialects do not produce."""

import pytest

from sparring.models.failures import http_failure
from sparring.models.interface import Cause, reply_of
from sparring.models.prices import pricing_of
from sparring.models.responses import read_response
from sparring.models.settings import access_to, resolve
from sparring.records import Stop, Usage


def read(choice, **usage):
    body = {"model": "m", "choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 5} | usage}
    return read_response(body)


HELLO = {"message": {"content": "Hello."}, "finish_reason": "stop"}


def test_reasoning_that_shows_only_in_the_total_is_billed():
    assert read(HELLO, total_tokens=115).usage == Usage(10, 105, reasoning_tokens=100)


def test_thinking_that_the_server_does_not_count_gets_its_share_of_the_output():
    apart = reply_of("Four.", Stop.END, Usage(10, 40), "Two and two is.")
    inline = reply_of("<think>Two and two is.</think> Four.", Stop.END, Usage(10, 40))
    assert apart.usage == inline.usage == Usage(10, 40, reasoning_tokens=30)
    assert reply_of("Four.", Stop.END, Usage(10, 40, reasoning_tokens=37), "Add.").usage.reasoning_tokens == 37


def test_a_servers_own_charge_is_kept():
    assert read(HELLO, cost=0.25).billed_usd == 0.25


def test_a_suffixed_content_filter_with_no_message_is_a_refusal():
    assert read({"finish_reason": "content_filter: PROHIBITED_CONTENT"}).stop is Stop.REFUSAL


def test_a_reply_that_broke_off_with_an_error_is_no_reply():
    assert read(HELLO | {"finish_reason": "error"}) is None


@pytest.mark.parametrize("reason", ["MAX_TOKENS", "insufficient_system_resource"])
def test_a_stop_reason_that_is_not_known_to_be_clean_counts_as_cut_off(reason):
    assert read(HELLO | {"finish_reason": reason}).stop is Stop.CUT_OFF


def test_a_mention_of_a_thinking_tag_is_only_text():
    assert reply_of("Use <thinking> tags. Done.", Stop.END, None).text == "Use <thinking> tags. Done."


def test_thinking_after_a_blank_line_leaves_the_answer():
    assert reply_of("\n<think>2 and 2</think> Four.", Stop.END, None).text == "Four."


def test_thinking_that_never_closes_leaves_no_text():
    reply = reply_of("<think>It is 4", Stop.END, None)
    assert (reply.text, reply.thinking, reply.stop) == ("", "It is 4", Stop.EMPTY)


@pytest.mark.parametrize(
    ("status", "body", "headers", "cause", "wait"),
    [
        (429, '[{"error": {"message": "Quota", "details": [{"retryDelay": "37s"}]}}]', {}, Cause.RATE_LIMIT, 37),
        (429, '[{"error": {"message": "Quota", "quotaId": "RequestsPerDayPerProject"}}]', {}, Cause.CREDIT, 0),
        (429, '{"code": "x", "error": "Your team has used all available credits"}', {}, Cause.CREDIT, 0),
        (429, '{"error": {"message": "Request too large for gpt on tokens per min"}}', {}, Cause.SETUP, 0),
        (429, "slow down", {"retry-after-ms": "250", "retry-after": "9"}, Cause.RATE_LIMIT, 0.25),
        (402, '{"error": {"message": "in-flight budget"}}', {"retry-after": "2"}, Cause.RATE_LIMIT, 2),
        (402, '{"error": {"message": "Payment required"}}', {}, Cause.CREDIT, 0),
        (403, '{"error": {"message": "Your input was flagged"}}', {}, Cause.REFUSAL, 0),
        (400, '[{"error": {"message": "API key not valid."}}]', {}, Cause.KEY, 0),
        (400, '{"object": "error", "message": "maximum context length is 4096"}', {}, Cause.CONTEXT_OVERFLOW, 0),
        (500, '{"error": {"type": "exceed_context_size_error"}}', {}, Cause.CONTEXT_OVERFLOW, 0),
        (500, '{"error": {"message": "Context size has been exceeded."}}', {}, Cause.SERVER_ERROR, 0),
        (403, '{"error": {"message": "This account has been flagged"}}', {}, Cause.KEY, 0),
        (502, "<html>Bad gateway</html>", {}, Cause.SERVER_ERROR, 0),
    ],
)
def test_errors_are_read_by_their_cause(status, body, headers, cause, wait):
    error = http_failure(status, body, headers)
    assert (error.cause, error.retry_after) == (cause, wait)


@pytest.mark.parametrize("model", ["claude-haiku-5-5", "claude-sonnet-5-6"])
@pytest.mark.parametrize("input_tokens", [1_000, 100_000, 100_001, 400_000])
@pytest.mark.parametrize("batch", [False, True])
def test_kept_rates_give_the_price_lists_own_figure_in_every_tier(monkeypatch, model, input_tokens, batch):
    import genai_prices

    monkeypatch.setenv("ANTHROPIC_API_KEY", "k")
    spec = resolve(f"anthropic/{model}", {})
    usage = genai_prices.Usage(
        input_tokens=input_tokens, output_tokens=70, cache_read_tokens=300, cache_write_tokens=20
    )
    context = {"processing": "batch"} if batch else None
    listed = genai_prices.calc_price(usage, model, provider_id="anthropic", price_context=context).total_price
    assert pricing_of(spec, access_to(spec), batch=batch).cost(Usage(input_tokens, 70, 300, 20)) == pytest.approx(
        float(listed)
    )

"""The stand-in, as the real `dspy.lm15` clients and plain HTTP see it."""

import asyncio
import http.client
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from dspy import lm15

from tests.support.standin import Answer, Fault, StandIn

CLAUDE, GPT = "claude-sonnet-5-6", "gpt-6.2-sol"
both = pytest.mark.parametrize("model", [CLAUDE, GPT])


@pytest.fixture
def server():
    with StandIn(lambda call: "Twelve chars") as server:
        yield server


def client(server, model, openai=lm15.OpenAIChatLM, key=None):
    kind, name = (lm15.AnthropicLM, "ANTHROPIC") if model.startswith("claude") else (openai, "OPENAI")
    return kind(api_key=key or server.env[f"{name}_API_KEY"], base_url=f"{server.url}/v1")


def request(model, *texts, **config):
    speakers = (lm15.Message.user, lm15.Message.assistant)
    messages = tuple(speakers[at % 2](text) for at, text in enumerate(texts or ["Say it."]))
    return lm15.Request(model=model, system="Rule", messages=messages, config=lm15.Config(max_tokens=100, **config))


def ask(server, model, *texts, **config):
    return client(server, model).complete(request(model, *texts, **config))


def post(server, model, timeout=10, **fields):
    is_claude = model.startswith("claude")
    key = server.env["ANTHROPIC_API_KEY" if is_claude else "OPENAI_API_KEY"]
    body = {"model": model, "messages": turns("user"), **({"max_tokens": 2000} if is_claude else {}), **fields}
    headers = {"Authorization": f"Bearer {key}", "anthropic-version": "2023-06-01"}
    with closing(http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=timeout)) as connection:
        connection.request("POST", "/v1/messages" if is_claude else "/v1/chat/completions", json.dumps(body), headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()


def turns(*roles, text="Hello."):
    return [{"role": role, "content": text} for role in roles]


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@both
def test_a_call_is_answered_logged_and_billed(server, model):
    assert ask(server, model, "One", "Two", "Tri").text == "Twelve chars"
    (call,) = server.calls
    assert (call.model, call.system, call.status, call.batched) == (model, "Rule", 200, False)
    assert call.messages == [("user", "One"), ("assistant", "Two"), ("user", "Tri")]
    assert server.billed_usd == pytest.approx((13 * 2 + 3 * 10) / 1e6)


@both
def test_a_wrong_key_is_refused_for_free(server, model):
    with pytest.raises(lm15.AuthError):
        client(server, model, key="wrong").complete(request(model))
    assert ([call.status for call in server.calls], server.billed_usd) == ([401], 0)


@pytest.mark.parametrize(
    ("model", "fields", "status", "words"),
    [
        ("claude-3-5-sonnet-20241022", {}, 404, "not_found_error"),
        ("gpt-5", {}, 404, "model_not_found"),
        (CLAUDE, {"temperature": 0.5}, 400, "temperature"),
        (CLAUDE, {"temperature": 1}, 200, "Twelve"),
        (CLAUDE, {"max_tokens": None}, 400, "Field required"),
        (CLAUDE, {"seed": 1}, 400, "Extra inputs"),
        (CLAUDE, {"thinking": {"type": "enabled", "budget_tokens": 1024}}, 400, "adaptive"),
        (CLAUDE, {"thinking": {"type": "disabled"}}, 400, "disabled"),
        (CLAUDE, {"thinking": {"type": "adaptive"}, "output_config": {"effort": "low"}}, 200, "Twelve"),
        (CLAUDE, {"messages": turns("user", text=" \n")}, 400, "non-whitespace"),
        (CLAUDE, {"messages": turns("user", text="\ud83d")}, 400, "not valid JSON"),
        (CLAUDE, {"messages": turns("assistant", "user")}, 400, "first message"),
        (CLAUDE, {"messages": turns("user", "assistant")}, 400, "prefill"),
        ("claude-haiku-4-5", {"temperature": 0.5, "messages": turns("user", "assistant")}, 200, "Twelve"),
        ("claude-haiku-4-5", {"thinking": {"type": "adaptive"}}, 400, "adaptive"),
        ("claude-haiku-4-5", {"output_config": {"effort": "low"}}, 400, "effort"),
        ("claude-haiku-4-5", {"messages": turns("user", text="word" * 200_000)}, 400, "prompt is too long"),
        (GPT, {"max_tokens": 5}, 400, "unsupported_parameter"),
        (GPT, {"n": 1}, 400, "'n'"),
        (GPT, {"reasoning_effort": None}, 400, "reasoning_effort"),
        (GPT, {"top_p": 0.5}, 400, "top_p"),
        ("gpt-6-luna", {"top_p": 0.5, "reasoning_effort": "none"}, 200, "Twelve"),
        (GPT, {"messages": turns("user", text="word" * 400_000)}, 400, "context_length_exceeded"),
        ("gpt-6-luna", {"stop": ["x"]}, 400, "stop"),
        ("llama3", {"max_tokens": 5, "temperature": 0.5, "top_k": 3}, 200, "Twelve"),
        ("llama3", {"messages": turns("user", "user")}, 400, "alternate"),
    ],
)
def test_it_refuses_what_the_services_refuse(server, model, fields, status, words):
    got, text = post(server, model, **fields)
    assert got == status and words in text


@both
def test_thinking_is_billed_and_can_use_up_the_limit(server, model):
    server.respond = lambda call: Answer("a" * 400, thinking="t" * 360)
    reply = ask(server, model)
    assert (reply.text, reply.finish_reason) == ("a" * 40, "length")
    assert (reply.usage.output_tokens, reply.usage.reasoning_tokens) == (100, 90)


def test_refusals_and_missing_usage_take_each_dialects_form(server):
    server.respond = lambda call: Answer(refusal=True, usage=False)
    claude, gpt = (json.loads(post(server, model)[1]) for model in (CLAUDE, GPT))
    assert (claude["stop_reason"], claude["content"]) == ("refusal", [])
    assert gpt["choices"][0]["message"]["content"] is None and gpt["choices"][0]["message"]["refusal"]
    assert "usage" not in claude | gpt and server.billed_usd > 0


@both
def test_a_long_history_that_grows_is_read_from_the_cache(server, model):
    cache, prompt = lm15.CacheConfig(prefix="history"), "word" * 1996
    first = ask(server, model, prompt, cache=cache).usage
    second = ask(server, model, prompt, "Two", "Tri", cache=cache).usage
    assert (first.cache_write_tokens, second.cache_read_tokens, second.cache_write_tokens) == (2000, 2000, 8)
    assert server.calls[1].cost_usd == pytest.approx((2000 * 0.1 + 8 * 2.5 + 3 * 10) / 1e6)


@pytest.mark.parametrize(("words", "cache"), [(1000, lm15.CacheConfig(prefix="history")), (2000, None)])
def test_claude_caches_no_short_or_unmarked_prompt(server, words, cache):
    replies = [ask(server, CLAUDE, "word" * words, cache=cache) for _ in range(2)]
    assert replies[1].provider_data["usage"]["cache_read_input_tokens"] is None


@both
@pytest.mark.parametrize(
    ("fault", "error", "billed"),
    [
        (Fault.rate_limit(), lm15.RateLimitError, False),
        (Fault.server_error(), lm15.ServerError, False),
        (Fault.overloaded(), lm15.ServerError, False),
        (Fault.context_overflow(), lm15.ContextLengthError, False),
        (Fault.out_of_credit(4), lm15.BillingError, False),
        (Fault.not_json(), lm15.ProviderError, True),
        (Fault.reset(), lm15.TransportError, True),
    ],
)
def test_faults_reach_the_client_as_its_own_errors(server, model, fault, error, billed):
    server.respond = lambda call: fault
    with pytest.raises(error):
        ask(server, model)
    assert (server.billed_usd > 100 * 10 / 1e6) == billed


def test_retry_after_is_sent(server):
    server.respond = lambda call: Fault.rate_limit(retry_after=7)
    with pytest.raises(lm15.RateLimitError) as caught:
        ask(server, GPT)
    assert caught.value.retry_after == 7


@pytest.mark.parametrize("respond", [lambda call: Fault.hang(), lambda call: asyncio.sleep(600)])
def test_a_client_that_leaves_pays_for_the_whole_limit(server, respond):
    server.respond = respond
    with pytest.raises(TimeoutError):
        post(server, CLAUDE, timeout=0.2)
    wait_until(lambda: server.calls and server.calls[0].status == 0)
    assert server.billed_usd == pytest.approx((5 * 2 + 2000 * 10) / 1e6)


def test_calls_can_be_held_together(server):
    barrier = asyncio.Barrier(5)

    async def respond(call):
        await barrier.wait()
        return "Together."

    server.respond = respond
    with ThreadPoolExecutor(5) as pool:
        assert {status for status, _ in pool.map(lambda _: post(server, GPT), range(5))} == {200}
    assert server.peak_in_flight == 5


def test_a_broken_respond_fails_the_test():
    with pytest.raises(ZeroDivisionError), StandIn(lambda call: 1 / 0) as server:
        post(server, GPT)


@both
def test_models_are_listed(server, model):
    assert model in [entry.id for entry in client(server, model).list_models()]


@both
def test_a_batch_waits_then_ends_at_half_price(server, model):
    script = {"One": "Déjà vu, ok!", "Two": Fault.expired(), "Tri": Fault.server_error()}
    server.respond, server.hold_batches = lambda call: script[call.messages[0][1]], True
    lm = client(server, model, openai=lm15.OpenAILM)
    job = lm.batch_submit(lm15.BatchRequest(requests=tuple(request(model, text) for text in script), label="round-1"))
    assert lm.batch_status(job.id).status == "running" and server.billed_usd == 0
    assert [(found.id, found.label) for found in lm.batch_list()] == [(job.id, "round-1" if model == GPT else None)]

    server.hold_batches = False
    wait_until(lambda: lm.batch_status(job.id).status != "running")
    entries = lm.batch_results(job.id)
    assert entries[0].response.text == "Déjà vu, ok!"
    assert [entry.outcome for entry in entries[1:]] == ["errored" if model == GPT else "expired", "errored"]
    assert [(call.status, call.batched) for call in server.batches[0].calls] == [(200, True), (0, True), (500, True)]
    assert server.billed_usd == pytest.approx((5 * 2 + 3 * 10) / 2e6)


@both
def test_a_cancelled_batch_costs_nothing(server, model):
    server.hold_batches = True
    lm = client(server, model, openai=lm15.OpenAILM)
    job = lm.batch_submit(lm15.BatchRequest(requests=(request(model),)))
    lm.batch_cancel(job.id)
    wait_until(lambda: lm.batch_status(job.id).status == "cancelled")
    assert server.billed_usd == 0

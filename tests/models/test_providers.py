"""The clouds and the other hosts, each with static credentials at a loopback address."""

import asyncio
import socket
from itertools import product

import msgspec
import pytest

from sparring.models.choices import schema_for
from sparring.models.interface import Cause, ModelError, Request
from sparring.models.prices import pricing_of
from sparring.models.providers import PROVIDERS
from sparring.models.requests import RequestBuilder
from sparring.models.settings import access_to
from sparring.records import Message, Outcome, SparringError, Stop
from tests.support.models import ask, spec_of
from tests.support.rig import right_at_once
from tests.support.standin import Answer, Fault, hosts

HOSTED = {
    "deepseek/deepseek-v4-pro": "DEEPSEEK_API_KEY",
    "together/zai-org/GLM-5.3": "TOGETHER_API_KEY",
    "groq/openai/gpt-oss-120b": "GROQ_API_KEY",
    "fireworks/accounts/fireworks/models/qwen4-max": "FIREWORKS_API_KEY",
    "mistral/mistral-medium-latest": "MISTRAL_API_KEY",
    "azure/gpt-6.2-sol": "AZURE_OPENAI_API_KEY",
    "azure/claude-sonnet-5-6": "ANTHROPIC_FOUNDRY_API_KEY",
    "bedrock/openai.gpt-6.2-sol": "AWS_BEARER_TOKEN_BEDROCK",
    "bedrock/anthropic.claude-sonnet-5-6": "AWS_BEARER_TOKEN_BEDROCK",
    "vertex/gemini-3.8-flash": "GOOGLE_OAUTH_ACCESS_TOKEN",
    "vertex/claude-sonnet-5-6": "GOOGLE_OAUTH_ACCESS_TOKEN",
}


@pytest.fixture
def everywhere(rig, monkeypatch):
    """Every key is set, so no cloud's sign-in is tried."""
    for name, value in (hosts.cloud_environment(rig.server.url) | dict.fromkeys(HOSTED.values(), hosts.KEY)).items():
        monkeypatch.setenv(name, value)
    for name in ("deepseek", "together", "groq", "fireworks", "mistral"):
        here = msgspec.structs.replace(PROVIDERS[name], base_url=f"{rig.server.url}/{name}/v1")
        monkeypatch.setitem(PROVIDERS, name, here)
    rig.server.respond = right_at_once
    return rig


@pytest.mark.parametrize("model", HOSTED)
def test_each_provider_is_priced_and_answers_plainly_and_in_a_stream(everywhere, model):
    spec, pieces = spec_of(model), []
    everywhere.server.respond = lambda call: Answer("Good day.", thinking="Hmm.")
    assert ask(spec) == ask(spec, hear=pieces.append)
    assert ("".join(pieces), everywhere.calls[0].host) == ("Good day.", model.partition("/")[0])
    assert not pricing_of(spec, access_to(spec)).is_free


@pytest.mark.parametrize(("model", "variable"), HOSTED.items())
def test_a_missing_key_is_named_first(model, variable):
    """With no address for a cloud, it stops before signing in."""
    with pytest.raises(SparringError, match=rf"^\S+ needs a key: set {variable} "):
        access_to(spec_of(model))


@pytest.mark.parametrize("judge", ["deepseek/deepseek-v4-pro", "bedrock/anthropic.claude-sonnet-5-6"])
def test_a_host_with_no_schemas_is_asked_for_tags(everywhere, judge):
    usual = everywhere.server.respond
    everywhere.server.respond = lambda call: (
        "<critique>Good.</critique><score>0.7</score>" if call.host else usual(call)
    )
    assert everywhere.debate(f"judge={judge}", "judge_marks=[quality]").turns[-1].score == 0.7


def test_mistrals_thinking_is_kept_apart(everywhere):
    everywhere.server.respond = lambda call: Answer("Good day.", thinking="Hmm.")
    reply = ask(spec_of("mistral/mistral-medium-latest", effort="high"))
    assert (reply.text, reply.thinking) == ("Good day.", "Hmm.")


def test_bedrock_calls_are_signed_streamed_or_not(everywhere, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", hosts.AWS_ID)  # with this, nothing but the environment is tried
    monkeypatch.delenv("AWS_BEARER_TOKEN_BEDROCK")
    spec = spec_of("bedrock/anthropic.claude-sonnet-5-6")
    with pytest.raises(SparringError, match="aws sso login"):
        access_to(spec)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", hosts.AWS_SECRET)
    assert ask(spec, hear=print).stop is Stop.END
    assert everywhere.debate(f"proposer={spec.settings.id}", "critic=bedrock/openai.gpt-6.2-sol").verified
    with pytest.raises(SparringError, match="no known price"):
        everywhere.run("proposer=bedrock/unheard-of")
    with pytest.raises(SparringError, match="not sent to"):
        access_to(spec_of(spec.settings.id, base_url=everywhere.server.url))
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "another-secret")
    assert "sign-in to the cloud was refused" in everywhere.run(f"proposer={spec.settings.id}", "out=other").stopped


@pytest.mark.parametrize(("deployment", "model"), hosts.DEPLOYMENTS.items())
def test_the_model_behind_a_deployment_decides_its_parameters_and_price(everywhere, deployment, model):
    own = ("proposer=own", f"models.own.id=azure/{deployment}", "models.own.temperature=0.3")
    with pytest.raises(SparringError, match=r"models\.own\.model"):
        everywhere.run(*own)
    result = everywhere.run(*own, f"models.own.model={model}")
    assert (result.statistics.verified, everywhere.calls[0].body["model"]) == (1, deployment)
    assert result.progress.spent_usd == pytest.approx(everywhere.server.billed_usd)


def test_a_vertex_region_costs_more(everywhere, monkeypatch):
    spec = spec_of("vertex/claude-sonnet-5-6")
    usual = pricing_of(spec, access_to(spec)).worst(10, 10)
    monkeypatch.setenv("GOOGLE_CLOUD_LOCATION", "europe-west1")
    assert pricing_of(spec, access_to(spec)).worst(10, 10) == pytest.approx(1.1 * usual)


@pytest.fixture
def openrouter(rig, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "own-key")
    monkeypatch.setitem(
        PROVIDERS, "openrouter", msgspec.structs.replace(PROVIDERS["openrouter"], base_url=rig.server.url)
    )
    return "openrouter/openai/gpt-6.2-sol"


@pytest.mark.parametrize(
    ("code", "cause"), [(429, Cause.RATE_LIMIT), (502, Cause.SERVER_ERROR), (402, Cause.CREDIT), (400, Cause.REJECTED)]
)
def test_openrouters_errors_in_a_200_are_read_by_their_code_and_are_free(rig, openrouter, code, cause):
    rig.server.respond = lambda call: Fault.upstream(code)
    with pytest.raises(ModelError) as failure:
        ask(spec_of(openrouter))
    assert (failure.value.cause, failure.value.maybe_billed) == (cause, False)


def test_openrouter_has_the_makers_price_and_its_errors_use_up_no_budget(rig, openrouter):
    rig.seeds(6)
    rig.server.respond = lambda call: Fault.upstream(502) if len(rig.calls) % 3 == 1 else right_at_once(call)
    result = rig.run(f"proposer={openrouter}", "protocol.review_passes=0")
    turn = rig.transcripts()[0].turns[0]
    assert (result.statistics.verified, result.unanswered_usd) == (6, 0)
    assert turn.cost_usd == pytest.approx((2 * turn.usage.input_tokens + 10 * turn.usage.output_tokens) / 1e6)


def test_geminis_spending_cap_is_no_rate_limit(rig):
    rig.script(Fault.gemini_spending_cap())
    assert "out of credit" in rig.run("proposer=gpt").stopped


def test_a_reply_that_claude_could_not_hold_to_its_schema_is_unreadable_and_not_cut_off(rig):
    usual = right_at_once
    rig.server.respond = lambda call: (
        Answer('{"sc', off_schema=True) if call.body.get("output_config", {}).get("format") else usual(call)
    )
    marks = rig.debate("judge=claude", "judge_marks=[quality]").turns[2:]
    assert {(turn.stop, turn.score) for turn in marks} == {(Stop.UNREADABLE, None)}


@pytest.mark.parametrize(("model", "tiers"), [("gpt", {"openai": "priority"}), ("claude", {"anthropic": "us"})])
def test_an_accounts_dearer_default_is_counted_and_reserved(rig, model, tiers):
    rig.seeds(60)
    rig.server.tiers = tiers
    rig.server.respond = lambda call: "word " * 2000
    settings = (f"proposer={model}", "protocol=best_of_n", f"models.{model}.max_tokens=1000")
    for cap in (0.05, 0.095):  # the second session knows it from the journal
        result = rig.run(*settings, f"budget.usd={cap}")
        assert result.progress.spent_usd == pytest.approx(rig.server.billed_usd)
        assert cap - 0.03 < rig.server.billed_usd <= cap


def test_a_long_call_to_claude_is_streamed_and_given_time(rig):
    rig.server.respond = right_at_once
    assert rig.debate("models.claude.max_tokens=64000", "critic=haiku").outcome is Outcome.SOLVED
    assert [call.body.get("stream") for call in rig.calls] == [True, False]
    assert spec_of("anthropic/claude-sonnet-5-6", max_tokens=64_000).timeout_s >= 1800


def test_connections_are_kept_alive(rig, monkeypatch):
    options, setsockopt = [], socket.socket.setsockopt
    monkeypatch.setattr(socket.socket, "setsockopt", lambda *given: options.append(given[1:]) or setsockopt(*given))
    rig.server.respond = lambda call: "Hello."
    ask(spec_of("anthropic/claude-sonnet-5-6"))
    assert (socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, 60) in options


@pytest.mark.parametrize("model", [*HOSTED, "anthropic/claude-sonnet-5-6", "openai/gpt-6.2-sol"])
def test_a_request_from_a_template_is_the_one_that_lm15_words(everywhere, model):
    spec = spec_of(model, extra_body={"user": "100%b"})
    builder = RequestBuilder(spec, access_to(spec))
    texts = ['Say "hi" \\ 50%s %b', "é 字 \u2028 \x00\x7f 😀\n", "", " "]
    for system, turns, cached, streamed in product(("", "Be 5% brief."), (1, 3), (False, True), (False, True)):
        for first in range(len(texts)):
            said = [Message(("user", "assistant")[n % 2], texts[(first + n) % len(texts)]) for n in range(turns)]
            request = Request(system, tuple(said), 100 + first % 2, schema=schema_for(("%", "b")) * (first == 3))
            assert asyncio.run(builder.build(request, cached, streamed)) == builder.worded(request, cached, streamed)

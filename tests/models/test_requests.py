"""What goes to each provider, and where its key goes."""

import pytest

from sparring.records import SparringError
from tests.support.rig import APPROVAL, RIGHT, answer, right_at_once
from tests.support.standin import Answer, Fault
from tests.support.standin.catalog import MODELS


def own(rig, model, *settings):
    return ("proposer=own", f"models.own.id={model}", *(f"models.own.{setting}" for setting in settings))


@pytest.mark.parametrize("model", MODELS)
def test_no_model_is_sent_a_parameter_that_it_refuses(rig, model):
    rig.server.respond = right_at_once
    provider = "anthropic" if model.startswith("claude") else "openai"
    result = rig.run(*own(rig, f"{provider}/{model}", "temperature=0.3", "effort=high", "max_tokens=3000"))
    assert result.stopped is None
    assert [call.status for call in rig.calls] == [200, 200]
    assert rig.calls[0].token_limit == 3000
    assert result.progress.spent_usd == pytest.approx(rig.server.billed_usd)


def test_effort_is_sent_and_a_refused_temperature_is_reported(rig):
    rig.run("models.claude.effort=high", "models.gpt.effort=medium", "models.claude.temperature=0.2")
    assert rig.calls[0].body["output_config"] == {"effort": "high"}
    assert rig.calls[1].body["reasoning_effort"] == "medium"
    assert any("does not take temperature" in news for news in rig.listener.news)


@pytest.mark.parametrize(
    "model", ["gemini/gemini-2.5-flash", "xai/grok-4.7", "openrouter/x-ai/grok-4.7", "vllm/m", "llamacpp/m", "ollama/m"]
)
def test_other_providers_speak_chat_completions_with_a_limit_that_they_honour(rig, monkeypatch, model):
    monkeypatch.setenv("OWN_KEY", "own-key")
    rig.server.respond = right_at_once
    settings = (f"base_url={rig.server.url}", "key_env=OWN_KEY", "temperature=0.4", "extra_body.top_k=5")
    assert rig.debate(*own(rig, model, *settings), "budget.usd=null").verified
    body = rig.calls[0].body
    assert (body["model"], body["temperature"], body["top_k"]) == (model.partition("/")[2], 0.4, 5)
    assert body["max_tokens"] > 0
    assert rig.calls[0].headers["authorization"] == "Bearer own-key"


def test_a_providers_key_does_not_go_to_a_self_hosted_address(rig):
    rig.server.respond = right_at_once
    transcript = rig.debate(*own(rig, "openai/llama3", f"base_url={rig.server.url}/v1"))
    assert "authorization" not in rig.calls[0].headers
    assert transcript.turns[0].cost_usd == 0


def test_missing_keys_are_named_before_any_work(rig, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(SparringError, match=r"(?s)proposer.*ANTHROPIC_API_KEY.*critic.*OPENAI_API_KEY"):
        rig.run()
    assert not rig.calls
    assert not rig.out.exists()


def test_a_key_reaches_no_file_or_message_even_when_the_server_repeats_it(rig, tmp_path):
    key = rig.server.env["OPENAI_API_KEY"]
    rig.seeds(2)
    rig.script(answer(RIGHT), APPROVAL, answer(RIGHT), Fault.raw(401, {"error": {"message": f"Bad key {key}"}}))
    status, output = rig.typed("run", "concurrency=1", "target.verified=1")
    status, more = rig.command("run")
    assert status == 1
    assert "OPENAI_API_KEY was refused" in more
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    for secret in (key, rig.server.env["ANTHROPIC_API_KEY"]):
        assert secret not in output + more
        assert secret.encode() not in stored


def test_a_redirect_is_not_followed(rig):
    rig.script(Fault.raw(307, "", {"location": f"{rig.server.url}/v1/messages"}))
    assert "307" in rig.run().stopped
    assert len(rig.calls) == 1


def test_a_hosted_model_with_no_known_price_needs_one_under_a_cap(rig):
    rig.server.respond = right_at_once
    with pytest.raises(SparringError, match=r"models\.own\.price\.input"):
        rig.run(*own(rig, "openai/brand-new"))
    assert not rig.calls
    turn = rig.debate(*own(rig, "openai/brand-new", "price.input=1", "price.output=3")).turns[0]
    assert turn.cost_usd == pytest.approx((turn.usage.input_tokens + 3 * turn.usage.output_tokens) / 1e6)


def test_long_histories_are_cached_and_the_bill_is_matched_turn_by_turn(rig):
    rig.seeds(prompt="Task 0: " + "a long brief " * 600)
    usual = rig.server.respond
    rig.server.respond = lambda call: Answer(usual(call), thinking="hmm " * 50)
    turns = rig.debate().turns
    assert [turn.cost_usd for turn in turns] == pytest.approx([call.cost_usd for call in rig.calls])
    assert all(turn.usage.cached_tokens > 1000 for turn in turns[2:])
    assert all(turn.usage.reasoning_tokens > 0 for turn in turns)


def test_histories_stop_being_cached_when_they_are_not_reused(rig):
    rig.seeds(260)
    rig.server.respond = right_at_once
    rig.run("protocol.review_passes=0")
    marked = ["cache_control" in str(call.body["messages"]) for call in rig.calls]
    assert marked[0]
    assert not marked[-1]


def test_a_reply_with_no_usage_is_charged_at_its_worst_case(rig):
    rig.script(Answer(answer(RIGHT), usage=False), APPROVAL)
    assert rig.debate().turns[0].cost_usd > 8192 * 10 / 1e6


def test_a_lone_surrogate_breaks_neither_storage_nor_the_next_request(rig):
    body = (
        '{"content": [{"type": "text", "text": "<answer>A river \\ud83d here.</answer>"}], "stop_reason": "end_turn",'
        '"usage": {"input_tokens": 9, "output_tokens": 9}}'
    )
    rig.script(Fault.raw(200, body), APPROVAL)
    assert rig.debate().answer == "A river \ufffd here."


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("proposer=cluade", "not a model"),
        ("models.cluade.rpm=5", "id"),
        ("models.claude.rmp=5", "rmp"),
        ("models.claude.base_url=localhost:80", "plain address"),
        ("models.claude.base_url=http://me:secret@localhost", "plain address"),
        ("models.claude.base_url=http://:secret@localhost", "plain address"),
        ("models.gpt.extra_body.n=9", "budget"),
        ("models.gpt.extra_body.service_tier=priority", "changes the price"),
        ("models.gpt.extra_body.user=${oc.env:OPENAI_API_KEY}", "stored with the run"),
        ("models.claude.max_tokens=0", "max_tokens"),
    ],
)
def test_a_mistake_in_a_models_settings_is_named(rig, override, message):
    with pytest.raises(SparringError, match=message):
        rig.run(override)
    assert not rig.calls

"""`make test-live`, against the stand-in."""

from scripts import live
from sparring.models.prices import pricing_of
from sparring.models.settings import Access
from tests.support.models import spec_of
from tests.support.standin import Answer


def obedient(call):
    return '{"reply": "yes"}' if "json_schema" in str(call.body) else "Yes."


def test_each_provider_with_a_key_gets_four_calls(rig, capsys):
    rig.server.respond = obedient
    assert live.main([]) == 0
    assert sorted(call.status for call in rig.calls) == [200] * 6 + [401] * 2
    assert capsys.readouterr().out.count("  ok  ") == 8


def test_what_is_wrong_is_named(rig, capsys):
    rig.server.respond = lambda call: Answer("yes", usage=not call.body.get("stream"))
    assert live.main(["openai/gpt-6-luna"]) == 1
    said = capsys.readouterr().out
    assert "FAILED  structured: it does not follow" in said and "FAILED  streamed: it came with no count" in said


def test_with_no_key_it_fails_and_calls_nobody(capsys):
    assert live.main([]) == 1
    assert "No provider's key is set" in capsys.readouterr().out


def test_its_models_are_listed_and_cheap():
    for model in live.CHEAP_MODELS:
        assert pricing_of(spec_of(model), Access("", "KEY", "key")).worst(600, live.QUESTION.max_tokens) < 0.011, model

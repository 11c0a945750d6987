"""What `conf/accepts.yaml` says of a model, and the room that one which thinks is given."""

from typing import get_args

import pytest

from sparring.api.config import compose_sweep
from sparring.engine.calls.budget import ReplyLengths
from sparring.models.interface import Reply
from sparring.models.providers import Effort
from sparring.records import SparringError, Stop, Usage
from sparring.sweeps.grid import Grid
from sparring.sweeps.jobs import plan_of
from tests.support.models import ask, spec_of
from tests.support.rig import RIGHT, answer, right_at_once, seed_number
from tests.support.standin import Answer
from tests.support.standin.catalog import MODELS


def test_every_effort_that_is_let_through_is_one_that_the_service_takes(rig):
    rig.server.respond = lambda call: "Hello."
    for model in MODELS:
        for effort in get_args(Effort):
            try:
                spec = spec_of(f"{'anthropic' if 'claude' in model else 'openai'}/{model}", effort=effort)
            except SparringError:
                continue
            ask(spec)
    assert len(rig.answered) > 4 * len(MODELS)


@pytest.mark.parametrize(
    ("model", "effort"),
    [
        ("anthropic/claude-sonnet-5-6", "off"),
        ("bedrock/us.anthropic.claude-opus-5-6", False),
        ("openai/gpt-6.2-sol", "off"),
        ("openai/gpt-6-luna", "minimal"),
        ("openai/gpt-6.2-sol", "max"),
        ("gemini/gemini-3.8-flash", "minimal"),
    ],
)
def test_an_effort_that_a_model_refuses_is_named_before_the_run_unless_the_user_knows_better(model, effort):
    with pytest.raises(
        SparringError, match=rf"does not take effort={effort or 'off'}\. Give models\.own\.effort .*low"
    ):
        spec_of(model, effort=effort)
    assert spec_of(model, effort=effort, accepts={"efforts": [effort]}).effort == (effort or "off")


def test_a_mistake_in_accepts_is_named(rig):
    with pytest.raises(SparringError, match=r"models\.claude\.accepts.*thinsk"):
        rig.run("models.claude.accepts.thinsk=true")


@pytest.mark.parametrize(
    "model",
    ["openrouter/anthropic/claude-sonnet-5.6", "vertex/claude-opus-6@2027", "azure/gpt-7", "gemini/gemini-3.8-flash"],
)
def test_a_family_is_known_under_a_resellers_name_and_in_its_next_version(model):
    assert spec_of(model, temperature=0.5).unsent_settings() == ["temperature"]


@pytest.mark.parametrize(("swept", "refused"), [("temperature=0,1", 2), ("effort=low,high", 0)])
def test_a_sweep_over_a_setting_that_is_not_heeded_is_refused(rig, swept, refused):
    overrides = rig.overrides(f"models.claude.{swept}")
    plan = plan_of(Grid(*compose_sweep("run", overrides)).cells)
    assert [cell.problem.endswith("would not differ.") for cell in plan.refused] == [True] * refused


@pytest.mark.parametrize("model", ["anthropic/claude-sonnet-5-6", "openai/gpt-6.2-sol"])
def test_a_model_that_thinks_unasked_has_room_to_in_a_roundtable(rig, model):
    rig.server.respond = lambda call: Answer(answer(RIGHT), thinking="hmm " * 3000)
    assert rig.debate(f"proposer={model}", "protocol=roundtable").turns[0].stop is Stop.END


def test_a_model_of_ones_own_has_room_only_if_it_thinks():
    limits = [spec_of(f"ollama/{name}").max_tokens for name in ("qwen3:8b", "qwen3:4b-instruct", "llama3")]
    assert limits == [5120, 1024, 1024]
    assert spec_of("ollama/qwen3:8b", effort="off").max_tokens == 1024


@pytest.mark.parametrize("usage", [True, False])
def test_a_fitted_limit_never_starves_a_model_that_thinks(rig, usage):
    rig.seeds(40)

    def harder_and_harder(call):
        return Answer(right_at_once(call), thinking="hmm " * (20 if seed_number(call) < 20 else 5000), usage=usage)

    rig.server.respond = harder_and_harder
    result = rig.run(
        "protocol.review_passes=0", "concurrency=2" if usage else "concurrency=64", f"budget.usd={1.3 if usage else 5}"
    )
    assert result.statistics.verified == 40
    assert any(call.token_limit < 8192 for call in rig.calls) == usage, (
        "with no counts, nothing is known of its thinking"
    )
    assert result.progress.errors["bought_again_in_full"] <= 4


def test_refusals_do_not_lower_the_limit_and_a_reply_that_was_cut_off_raises_it():
    lengths = ReplyLengths([Reply("", "", Stop.REFUSAL, Usage(9, 1))] * 20)
    assert lengths.enough is None
    lengths = ReplyLengths([Reply("Short.", "", Stop.END, None)] * 20)
    lengths.add(Reply("", "", Stop.CUT_OFF, None), lengths.enough)
    assert lengths.enough > 256

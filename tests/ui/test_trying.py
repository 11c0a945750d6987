import re
import shlex
import shutil
import socket
from contextlib import closing
from pathlib import Path
from typing import get_args

import pytest

import sparring
from sparring.api.ask import LiveQuestion, task_for
from sparring.models.providers import PROVIDERS
from sparring.records import SparringError
from sparring.records.parquet import read_transcripts
from sparring.tasks.settings import Tier
from sparring.ui.backend.try_form import SAVED_IN, TryForm, saved_form, settings_of
from tests.support.pages import HOSTILE, Tab, viewer_of
from tests.support.protocol_replies import voices
from tests.support.rig import RIGHT, answer, is_critic, right_at_once, wait_until
from tests.support.standin import Answer, Fault

QUESTION = "-Is it \"right\", or 'wrong', that a=b? ${oc.env:HOME} $(date) é\nSay why."
SLOW = Answer("word " * 2000, pause_s=0.02)


@pytest.fixture
def tab(viewer, rig):
    rig.server.respond = right_at_once
    return Tab(viewer, "Try").set(question=QUESTION, proposer="claude", critic="gpt")


def debated(tab, viewer, button="start"):
    tab.click(button)
    assert viewer.trial.live.wait(60)
    return tab.reload()


def pasted(tab):
    words = shlex.split(tab.app.code[0].value)
    assert shutil.which(words[0]) and words[words.index("run") - 1] == "sparring"
    result = sparring.run(*words[words.index("run") + 1 :])
    assert result.stopped is None
    return list(read_transcripts(result.folder))


def test_a_debate_ends_with_its_summary_a_saved_run_and_a_command_that_works(tab, viewer, rig):
    debated(tab.set(answer=RIGHT), viewer)
    assert f"verified solved {RIGHT} 2 turns" in tab.text and "1 of 1 critic's verdicts right" in tab.text
    assert "paid earlier" in debated(tab, viewer).text and len(rig.calls) == 2
    assert [debate.prompt for debate in pasted(tab)] == [QUESTION] * 10
    assert "paid earlier" not in debated(tab, viewer, "afresh").text and len(rig.calls) == 24
    assert tab.click("browse").listed == [QUESTION]


@pytest.mark.slow
def test_a_drawn_seed_is_the_one_debated_and_trying_it_leaves_the_large_run_whole(tab, viewer, rig):
    tab.set(protocol="best_of_n", max_turns=1, source="easy")
    first = tab.text
    shown = tab.click("another").text
    debated(tab, viewer)
    prompt = viewer.trial.live.transcript.prompt
    assert prompt in shown and prompt not in first
    assert pasted(tab)[0].prompt == prompt
    debated(tab, viewer)
    assert sorted(len(list(read_transcripts(run))) for run in viewer.runs()) == [1, 100]


def test_no_rerun_or_second_tab_pays_again_and_stop_closes_the_connection(tab, viewer, rig):
    rig.script(answer(RIGHT), SLOW, "Fine.\nFINISHED")
    tab.set(answer=RIGHT)
    other = Tab(viewer, "Try").set(question="Another question?")
    tab.click("start")
    wait_until(lambda: len(viewer.trial.live.calls) == 2 and viewer.trial.live.calls[1].pieces)
    assert other.reload().app.text_area(key="question").value == "Another question?"
    with pytest.raises(SparringError, match="Another tab started"):
        viewer.start(TryForm(question="A third?", models={"proposer": "claude"}))
    assert "word" in tab.reload().text and "word" in other.text and tab.app.button(key="start").disabled
    other.click("stop")
    wait_until(lambda: rig.calls[1].disconnected, 10)
    assert viewer.trial.live.wait(60) and "Stopped. At most $" in tab.reload().text and "broken off" in tab.text
    assert len(rig.calls) == 2 and "goes on from 1 stored reply" in tab.text
    assert "solved" in debated(tab, viewer).text and len(rig.calls) == 3
    assert re.search(r"\$[\d.]+ cost \$[\d.]+ more at most, for calls never answered", tab.text)


def test_a_stop_before_the_first_call_buys_nothing(rig):
    live = LiveQuestion([*task_for(QUESTION), "proposer=claude"])
    live.stop()
    live.start()
    assert live.wait(60) and live.was_stopped and not rig.calls


def test_the_budget_holds(tab, viewer, rig):
    assert "Raise Budget (under Limits)" in debated(tab.set(budget=0.001), viewer).text and not rig.calls


def test_personas_seats_and_limits_reach_the_debate_and_the_next_viewer(tab, viewer, rig):
    rig.server.respond = voices(consensus=["yes"])
    tab.set(protocol="roundtable", personas=["kant", "mill"], judge="gpt", max_tokens=77, **{"seat-mill": "haiku"})
    with closing(viewer_of()) as later:
        debated(Tab(later, "Try"), later)
        turns = later.trial.live.transcript.turns
    assert [turn.role for turn in turns] == ["kant", "mill", "judge", "judge"]
    assert ["sonnet" in turns[0].model, "haiku" in turns[1].model, "gpt" in turns[2].model] == [True] * 3
    assert {call.token_limit for call in rig.calls} == {77}


@pytest.mark.parametrize("server", ["ollama", pytest.param("vllm", marks=pytest.mark.slow)])
def test_models_are_discovered_on_a_click_and_called_at_that_address(tab, viewer, rig, server):
    model = f"{server}/llama3 at {rig.server.url}"
    tab.set(server=server, **{f"address-{server}": rig.server.url})
    assert model not in tab.app.selectbox(key="proposer").options
    assert tab.click("discover").app.selectbox(key="proposer").options[1:3] == [model, "claude"]
    debated(tab.set(proposer=model, critic=model, server="anthropic"), viewer)
    assert viewer.trial.live.transcript and len(pasted(tab)) == 10 and {call.model for call in rig.calls} == {"llama3"}
    rig.server.own_models = {"other": ["completion"]}
    assert f"did not list {server}/llama3" in tab.set(server=server).click("discover").text
    assert ("ollama pull llama3" in tab.text) == (server == "ollama")


@pytest.mark.slow
def test_an_unreachable_server_is_shown_with_its_fix_and_the_configured_models_remain(tab, viewer):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        tab.set(server="ollama", **{"address-ollama": f"http://127.0.0.1:{deaf.getsockname()[1]}"})
        assert "ollama serve" in tab.click("discover").text and "claude" in tab.app.selectbox(key="proposer").options
        assert "in Address (under Server)" in tab.text and "OLLAMA_HOST" not in tab.text
        address = tab.app.text_input(key="address-ollama").value
        SAVED_IN.write_text(SAVED_IN.read_text().replace('"claude"', f'"ollama/any-name at {address}"'))
        assert "Start Ollama" in debated(Tab(viewer, "Try"), viewer).text


@pytest.mark.parametrize("field", ["question", pytest.param("address-vllm", marks=pytest.mark.slow)])
def test_no_key_is_stored_or_shown(tab, viewer, rig, field):
    key = rig.server.env["OPENAI_API_KEY"]
    debated(tab.set(server="vllm"), viewer)
    tab.set(**{field: f"http://127.0.0.1/{key}"})
    assert "holds the value of OPENAI_API_KEY" in tab.text and tab.app.button(key="start").disabled
    assert key not in tab.text + tab.app.code[0].value
    assert not any(key.encode() in file.read_bytes() for file in Path("outputs").rglob("*") if file.is_file())


def test_a_name_or_an_error_from_a_server_takes_no_effect(tab, viewer, rig):
    rig.script(Fault.invalid(HOSTILE))
    assert "![x](/fetched.png)" in debated(tab, viewer).text and "<img" not in tab.source
    rig.server.own_models = {"${oc.env:OPENAI_API_KEY}": ["completion"]}
    tab.set(server="vllm", **{"address-vllm": rig.server.url}).click("discover")
    tab.set(proposer=f"vllm/${{oc.env:OPENAI_API_KEY}} at {rig.server.url}")
    assert "cannot be used as a name" in tab.text and tab.app.button(key="start").disabled and len(rig.calls) == 1


@pytest.mark.parametrize("saved", ["{", '{"protocol": "gone", "max_turns": 0}', '{"protocol": "gone"}'])
def test_damaged_or_outdated_choices_give_way_to_the_usual_ones(viewer, saved):
    SAVED_IN.parent.mkdir()
    SAVED_IN.write_text(saved)
    tab = Tab(viewer, "Try")
    assert tab.app.selectbox(key="protocol").value == "critic_pair"
    assert "Type a question" in tab.click("start").text


def stopped_at_the_critic(tab, viewer, rig, button="start"):
    rig.server.respond = lambda call: SLOW if is_critic(call) else answer(RIGHT)
    before = len(rig.calls)
    tab.click(button)
    wait_until(lambda: len(rig.calls) == before + 2)
    tab.click("stop")
    assert viewer.trial.live.wait(60)
    rig.server.respond = right_at_once
    return tab.reload()


@pytest.mark.slow
def test_a_debate_made_afresh_acts_on_the_form_on_screen_and_goes_on_after_a_stop(tab, viewer, rig):
    assert "shows it at no cost" in debated(tab.set(answer=RIGHT), viewer).text
    debated(tab.set(budget=0.0, proposer="haiku"), viewer, "afresh")
    assert len(rig.calls) == 2
    debated(tab.set(budget=1.0), viewer)
    assert "haiku" in rig.calls[2].model
    stopped_at_the_critic(tab, viewer, rig, "afresh")
    assert "paid earlier" not in debated(Tab(viewer, "Try"), viewer).text
    assert len(rig.calls) == 7 and is_critic(rig.calls[6])


def test_choices_that_would_buy_a_stopped_debate_again_say_so_and_need_another_button(tab, viewer, rig):
    stopped_at_the_critic(tab.set(answer=RIGHT), viewer, rig)
    assert "buys every reply again" in tab.set(max_turns=30).text and "goes on from" not in tab.text
    assert {"start", "anew"} & {button.key for button in tab.app.button} == {"anew"}
    assert "goes on from 1 stored reply" in tab.set(max_turns=None, budget=2.0, max_tokens=5000).text
    assert debated(tab, viewer) and len(rig.calls) == 3


def test_fields_keep_their_values_out_of_sight_and_in_a_new_tab(tab, viewer):
    tab.set(protocol="roundtable", personas=["kant", "mill"], source="open").set(protocol="nudge")
    for each in (Tab(viewer, "Try"), tab):
        app = each.set(protocol="roundtable", source="typed").app
        assert (app.multiselect(key="personas").value, app.text_area(key="question").value) == (
            ["kant", "mill"],
            QUESTION,
        )
        assert app.selectbox(key="critic").value == "gpt"
    assert "Pick 2 or more under Personas." in tab.set(personas=["kant"]).text
    assert not Path("outputs", "queries").exists()


def test_a_domain_may_hold_a_space_and_have_its_own_model(viewer):
    form = TryForm(question="Why?", protocol="experts", panels={"experts": ["machine learning"]})
    form.seats["machine learning"] = "haiku"
    settings = settings_of(*form.overrides(viewer.settings.models))
    assert (settings.protocol.domains, settings.seats) == (["machine learning"], {"machine learning": "haiku"})


def test_the_token_limit_reaches_the_models_that_nobody_picked(viewer):
    models = settings_of(*TryForm(question="Why?", max_tokens=33).overrides(viewer.settings.models)).models
    assert {alias for alias, model in models.items() if model.max_tokens == 33} == {"small", "tiny"}


def test_an_address_saved_by_the_last_version_stays_with_its_models(viewer):
    SAVED_IN.parent.mkdir()
    SAVED_IN.write_text('{"server": "vllm", "address": "http://127.0.0.1:9", "models": {"proposer": "vllm/m"}}')
    assert saved_form().picks() == {"proposer": ("vllm/m", "http://127.0.0.1:9")}


@pytest.mark.slow
def test_a_server_that_wants_a_key_is_set_up_in_the_pages_own_fields(tab, viewer, rig, monkeypatch):
    monkeypatch.setenv("OWN_SERVER", "own-secret")
    rig.server.respond = lambda call: Fault.wrong_key()
    place, model = f"vllm at {rig.server.url}", f"vllm/llama3 at {rig.server.url}"
    tab.set(answer=RIGHT, server="vllm", **{"address-vllm": rig.server.url}).click("discover")
    assert "with Key variable (under Server)" in debated(tab.set(proposer=model, critic=""), viewer).text
    assert "never the key" in tab.set(**{f"key-{place}": "pasted_secret"}).text
    assert "pasted_secret" not in SAVED_IN.read_text()
    assert "give its two prices" in tab.set(**{f"key-{place}": "OWN_SERVER"}).text and "models." not in tab.text
    rig.server.respond = right_at_once
    debated(tab.set(**{f"input_usd-{place}": 1.0, f"output_usd-{place}": 2.0}), viewer)
    (access,) = {seat.access.key for seat in viewer.trial.live.result.job.seats.values()}
    assert access == "own-secret" and viewer.trial.live.transcript.cost_usd > 0


def test_retries_are_shown(tab, viewer, rig):
    rig.server.respond = lambda call: Fault.overloaded() if is_critic(call) else answer(RIGHT)
    tab.click("start")
    wait_until(lambda: viewer.trial.live.progress.errors)
    assert "tried again: overloaded" in tab.reload().text and "Waiting for its reply" in tab.text


def test_a_question_with_no_gold_answer_says_why_it_gave_no_rows_and_its_command_has_it_marked(tab, viewer):
    assert "only if there is a gold answer, or the judge marks it" in debated(tab, viewer).text
    assert tab.app.code[0].value.endswith("'judge_marks=[quality]'")


def test_every_difficulty_and_provider_is_on_offer(tab):
    assert len(tab.app.get_by_key("source").options) == len(get_args(Tier)) + 2
    assert tab.set(source="expert").app.session_state.form.task()[0] == "task.difficulty=expert"
    assert set(tab.app.selectbox(key="server").options[1:]) == PROVIDERS.keys() - {"local"}
    assert tab.set(server="deepseek").app.button(key="discover")
    assert "as bedrock/NAME" in tab.set(server="bedrock").text

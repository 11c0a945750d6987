import shlex
import socket
from contextlib import closing
from pathlib import Path

import pytest

import sparring
from sparring.api.ask import LiveQuestion, task_for
from sparring.records.parquet import read_transcripts
from sparring.ui.backend.try_form import SAVED_IN, TryForm
from tests.support.pages import HOSTILE, Tab, viewer_of
from tests.support.protocol_replies import voices
from tests.support.rig import RIGHT, answer, right_at_once, wait_until
from tests.support.standin import Answer, Fault

QUESTION = "-Is it \"right\", or 'wrong', that a=b? ${oc.env:HOME} $(date) é\nSay why."
SLOW = Answer("word " * 2000, pause_s=0.02)


@pytest.fixture
def tab(viewer, rig):
    rig.server.respond = right_at_once
    return Tab(viewer, "Try").set(question=QUESTION, proposer="claude", critic="gpt")


def debated(tab, viewer, button="start"):
    tab.click(button)
    assert viewer.live.wait(60)
    return tab.reload()


def pasted(tab):
    program, command, *settings = shlex.split(tab.app.code[0].value)
    assert (program, command) == ("sparring", "run")
    result = sparring.run(*settings)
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
    prompt = viewer.live.transcript.prompt
    assert prompt in shown and prompt not in first
    assert pasted(tab)[0].prompt == prompt
    debated(tab, viewer)
    assert sorted(len(list(read_transcripts(run))) for run in viewer.runs()) == [1, 100]


def test_no_rerun_or_second_tab_pays_again_and_stop_closes_the_connection(tab, viewer, rig):
    rig.script(answer(RIGHT), SLOW, "Fine.\nFINISHED")
    tab.set(answer=RIGHT)
    other = Tab(viewer, "Try").set(question="Another question?")
    tab.click("start")
    wait_until(lambda: len(viewer.live.calls) == 2 and viewer.live.calls[1].pieces)
    other.click("start")
    viewer.start(TryForm(question="A third?", models={"proposer": "claude"}))
    assert "word" in tab.reload().text and "word" in other.text and tab.app.button(key="start").disabled
    other.click("stop")
    wait_until(lambda: rig.calls[1].disconnected, 10)
    assert viewer.live.wait(60) and "Stopped. At most $" in tab.reload().text and "broken off" in tab.text
    assert len(rig.calls) == 2
    assert "solved" in debated(tab, viewer).text and len(rig.calls) == 3


def test_a_stop_before_the_first_call_buys_nothing(rig):
    live = LiveQuestion([*task_for(QUESTION), "proposer=claude"])
    live.stop()
    live.start()
    assert live.wait(60) and live.was_stopped and not rig.calls


def test_the_budget_holds(tab, viewer, rig):
    assert "Raise budget.usd" in debated(tab.set(budget=0.001), viewer).text and not rig.calls


def test_personas_seats_and_limits_reach_the_debate_and_the_next_viewer(tab, viewer, rig):
    rig.server.respond = voices(consensus=["yes"])
    tab.set(protocol="roundtable", personas=["kant", "mill"], judge="gpt", max_tokens=77, **{"seat-mill": "haiku"})
    with closing(viewer_of()) as later:
        debated(Tab(later, "Try"), later)
        turns = later.live.transcript.turns
    assert [turn.role for turn in turns] == ["kant", "mill", "judge", "judge"]
    assert ["sonnet" in turns[0].model, "haiku" in turns[1].model, "gpt" in turns[2].model] == [True] * 3
    assert {call.token_limit for call in rig.calls} == {77}


@pytest.mark.parametrize("server", ["ollama", pytest.param("vllm", marks=pytest.mark.slow)])
def test_models_are_discovered_on_a_click_and_called_at_that_address(tab, viewer, rig, server):
    model = f"{server}/llama3"
    tab.set(server=server, **{f"address-{server}": rig.server.url})
    assert model not in tab.app.selectbox(key="proposer").options
    assert tab.click("discover").app.selectbox(key="proposer").options[:2] == [model, "claude"]
    debated(tab.set(proposer=model, critic=model), viewer)
    assert viewer.live.transcript and len(pasted(tab)) == 10 and {call.model for call in rig.calls} == {"llama3"}
    rig.server.own_models = {"other": ["completion"]}
    assert f"did not list {model}" in tab.click("discover").text
    assert ("ollama pull llama3" in tab.text) == (server == "ollama")


@pytest.mark.slow
def test_an_unreachable_server_is_shown_with_its_fix_and_the_configured_models_remain(tab, viewer):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        tab.set(server="ollama", **{"address-ollama": f"http://127.0.0.1:{deaf.getsockname()[1]}"})
        assert "ollama serve" in tab.click("discover").text and "claude" in tab.app.selectbox(key="proposer").options
        SAVED_IN.write_text(SAVED_IN.read_text().replace('"claude"', '"ollama/any-name"'))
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
    tab.set(proposer="vllm/${oc.env:OPENAI_API_KEY}").click("start")
    assert "cannot be used as a name" in tab.text and len(rig.calls) == 1


@pytest.mark.parametrize("saved", ["{", '{"protocol": "gone", "max_turns": 0}', '{"protocol": "gone"}'])
def test_damaged_or_outdated_choices_give_way_to_the_usual_ones(viewer, saved):
    SAVED_IN.parent.mkdir()
    SAVED_IN.write_text(saved)
    tab = Tab(viewer, "Try")
    assert tab.app.selectbox(key="protocol").value == "critic_pair"
    assert "Type a question" in tab.click("start").text

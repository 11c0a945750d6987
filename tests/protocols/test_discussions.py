"""dialectic, experts, pro_con and roundtable."""

import asyncio

import pytest

from sparring.api.config import compose
from sparring.records import Act, Outcome, SparringError
from sparring.runs.settings import RunSettings
from tests.support.protocol_replies import fields_asked, heard_from, roles, voices
from tests.support.rig import RIGHT, answer
from tests.support.standin import Answer

ROUND = ["antithesis", "synthesis", "critic"]
PANEL = ["science", "philosophy", "humour", "synthesis", "critic"]


@pytest.mark.parametrize(
    ("scores", "rounds", "outcome"),
    [([0.8], 1, Outcome.ACCEPTED), ([0.79, 0.9], 2, Outcome.ACCEPTED), ([0.1], 3, Outcome.ROUND_LIMIT)],
)
@pytest.mark.parametrize(("protocol", "opening", "each"), [("dialectic", ["thesis"], ROUND), ("experts", [], PANEL)])
def test_a_synthesis_is_redone_while_it_scores_low_at_most_twice(
    table, protocol, opening, each, scores, rounds, outcome
):
    table.server.respond = voices(score=scores)
    transcript = table.debate(f"protocol={protocol}")
    assert (roles(transcript), transcript.outcome) == (opening + each * rounds, outcome)
    assert (transcript.answer_turn, transcript.verified) == (len(transcript.turns) - 2, None)


def test_a_new_antithesis_and_synthesis_take_the_critique_in(table):
    table.server.respond = voices(score=[0.2, 0.9])
    transcript = table.debate("protocol=dialectic", "protocol.criteria=[rigour,brevity]", "seats.thesis=haiku")
    assert [heard_from(transcript, index) for index in range(6)] == [[], [0], [0, 1], [2], [2, 3], [3, 4]]
    assert "rigour, brevity" in transcript.turns[3].heard
    models = [turn.model.split("/")[1] for turn in transcript.turns[:4]]
    assert models == ["claude-haiku-5-5", "gpt-6.2-sol", "claude-sonnet-5-6", "gpt-6.2-sol"]


def test_no_score_accepts_what_the_checker_fails_and_its_findings_go_to_the_next_synthesis(rig):
    usual = voices(score=[1])
    rig.server.respond = lambda call: answer(RIGHT) if "A program" in call.messages[-1][1] else usual(call)
    transcript = rig.debate("protocol=dialectic")
    assert (transcript.outcome, transcript.answer_turn, transcript.turns[5].told) == (Outcome.SOLVED, 5, (2,))


@pytest.mark.parametrize(("scores", "outcome"), [(["high", 0.9], Outcome.ACCEPTED), ([8, "N/A"], Outcome.UNREADABLE)])
def test_an_unreadable_score_gets_one_repair_and_never_a_default(table, scores, outcome):
    table.server.respond = voices(score=scores)
    transcript = table.debate("protocol=dialectic")
    first, repair = transcript.turns[3:]
    assert (transcript.outcome, first.score, repair.parent) == (outcome, None, first.index)
    assert repair.score == (0.9 if outcome is Outcome.ACCEPTED else None)


def test_a_model_without_a_json_mode_is_asked_for_tags(table):
    table.script("A.", "B.", answer("C."), "<critique>Fine.</critique><score>0.85</score>")
    assert table.debate("protocol=dialectic", "models.gpt.json_mode=false").turns[3].score == 0.85
    assert not fields_asked(table.calls[3])
    assert "<score>" in table.calls[3].messages[-1][1]


def test_experts_speak_at_once_and_hear_the_critique_but_not_each_other(table):
    usual = voices(score=[0.2, 0.9])

    async def waits_for_all_three(call):
        while len(call.messages) > 1 and "expert" in call.system and table.server.peak_in_flight < 3:
            await asyncio.sleep(0.01)
        return usual(call)

    table.server.respond = waits_for_all_three
    transcript = table.debate("protocol=experts", "models.claude.timeout_s=20")
    assert [heard_from(transcript, index) for index in range(9)] == [
        *([], [], [], [0, 1, 2], [3]),
        *([3, 4], [3, 4], [3, 4], [4, 5, 6, 7]),
    ]
    assert "expert in humour" in transcript.turns[2].system


@pytest.mark.parametrize(
    ("scores", "middle", "outcome"),
    [
        ([0.9], ["con", "critic"], Outcome.ACCEPTED),
        ([0.89, 0.9], ["con", "critic", "pro", "con", "critic"], Outcome.ACCEPTED),
        ([0.5], ["con", "critic", "pro"] * 3, Outcome.ROUND_LIMIT),
    ],
)
def test_pro_con_stops_at_its_score_and_then_weighs_the_whole_history(table, scores, middle, outcome):
    table.server.respond = voices(score=scores)
    transcript = table.debate("protocol=pro_con")
    assert (roles(transcript), transcript.outcome) == (["pro", *middle, "synthesis"], outcome)
    assert heard_from(transcript, -1) == [turn.index for turn in transcript.turns if turn.act is Act.REMARK]
    if len(middle) > 2:
        assert heard_from(transcript, 4) == [3], "the rebuttal is now the position"


def test_a_round_table_is_tested_every_two_turns_and_on_the_last(table):
    table.server.respond = voices(consensus=["no"])
    transcript = table.debate("protocol=roundtable", "protocol.turns=5", "protocol.personas=[socrates,hume]")
    pair = ["socrates", "hume", "judge"]
    assert (roles(transcript), transcript.outcome) == (
        [*pair, *pair, "socrates", "judge", "judge"],
        Outcome.ROUND_LIMIT,
    )
    heard = [heard_from(transcript, index) for index in range(9)]
    assert heard == [[], [0], [0, 1], [1], [3], [3, 4], [4], [6], []]


def test_there_is_no_consensus_before_everyone_has_spoken(table):
    table.server.respond = voices(consensus=["yes"])
    transcript = table.debate("protocol=roundtable")
    assert roles(transcript) == ["socrates", "hume", "confucius", "socrates", "judge", "judge"]
    assert heard_from(transcript, 3) == [1, 2]


def test_a_judge_whose_tests_were_blank_still_hears_the_discussion_before_summing_up(table):
    prose = voices()
    table.server.respond = lambda call: Answer(cut_off=True) if fields_asked(call) else prose(call)
    transcript = table.debate("protocol=roundtable", "protocol.turns=4")
    assert heard_from(transcript, -1) == [0, 1, 2, 3]
    assert transcript.turns[-1].heard.count(transcript.prompt) == 1


def test_pro_con_still_answers_when_time_runs_out_in_mid_round(table):
    usual = voices(score=[0.1])

    async def slow_objection(call):
        await asyncio.sleep(1.1 if "You oppose" in call.system else 0)
        return usual(call)

    table.server.respond = slow_objection
    transcript = table.debate("protocol=pro_con", "protocol.max_seconds=1")
    assert (roles(transcript), transcript.outcome) == (["pro", "con", "synthesis"], Outcome.TIME_LIMIT)


def test_consensus_ends_the_table_and_each_seat_has_its_own_sampling(table):
    table.server.respond = voices(consensus=["yes"])
    own = ("protocol.personas=[ada,kant]", "+protocol.roster.ada=Ada who counts.")
    transcript = table.debate("protocol=roundtable", "proposer=openai/gpt-4.1", "critic=openai/gpt-4.1", *own)
    assert (roles(transcript), transcript.outcome) == (["ada", "kant", "judge", "judge"], Outcome.AGREED)
    assert [(call.body["temperature"], call.token_limit) for call in table.calls[1:3]] == [(0.7, 512), (0, 8192)]
    assert "You are Ada who counts." in table.calls[0].system


def test_a_table_that_runs_out_of_time_or_turns_is_still_summed_up(table):
    usual = voices(consensus=["no"])

    async def slow(call):
        await asyncio.sleep(0.05)
        return usual(call)

    table.server.respond = slow
    transcript = table.debate("protocol=roundtable", "protocol.max_seconds=0.01")
    assert (transcript.outcome, roles(transcript)) == (Outcome.TIME_LIMIT, ["socrates", "judge"])
    table.out = table.out.with_name("short")
    transcript = table.debate("protocol=roundtable", "protocol.max_turns=8")
    assert (transcript.outcome, transcript.turns[-1].act) == (Outcome.TURN_LIMIT, Act.PROPOSAL)


def test_the_roster_has_twenty_philosophers():
    assert len(compose("run", ["protocol=roundtable"], RunSettings).protocol.roster) == 20


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("protocol.personas=[kant]", "length >= 2"),
        ("protocol.personas=[kant,kant]", "two seats"),
        ("protocol.personas=[kant,zeno]", "no persona 'zeno'"),
        ("seats.plato=gpt", "seats are socrates"),
    ],
)
def test_a_table_that_cannot_sit_is_refused(table, setting, message):
    with pytest.raises(SparringError, match=message):
        table.run("protocol=roundtable", setting)


def test_a_thinking_persona_gets_room_to_think_beside_its_512_tokens(table):
    table.server.respond = voices(consensus=["yes"])
    table.debate("protocol=roundtable", "proposer=claude")
    assert table.calls[0].token_limit == 512 + 2048

import json

import pytest

from sparring.records import Act, Outcome, SparringError
from tests.support.protocol_replies import fields_asked, heard_from, roles, voices


def plans(**by_leader):
    """Each leader, known by a word of its system prompt, makes these delegations once, or always if given a tuple."""
    prose = voices()

    def respond(call):
        if not fields_asked(call):
            return prose(call)
        agents = next((agents for word, agents in by_leader.items() if word in call.system), [])
        agents = agents if len(call.messages) == 1 or isinstance(agents, tuple) else []
        return json.dumps({"delegations": [{"agent": agent, "task": f"Part {n}"} for n, agent in enumerate(agents)]})

    return respond


def delegations(transcript):
    return [turn.role for turn in transcript.turns if turn.act is Act.REMARK]


def test_sub_tasks_go_out_nested_and_their_results_come_back_up(table):
    table.server.respond = plans(lead=["analyst", "writer"], Breaks=["checker"])
    transcript = table.debate("protocol=delegate")
    assert roles(transcript) == [
        "orchestrator",
        "analyst",
        "checker",
        "analyst",
        "analyst",
        "writer",
        "writer",
        "orchestrator",
        "orchestrator",
    ]
    assert (transcript.outcome, transcript.answer_turn) == (Outcome.ANSWERED, 8)
    assert (heard_from(transcript, 3), heard_from(transcript, 7)) == ([2], [4, 6])
    orchestrator, analyst = transcript.turns[:2]
    assert "writer: Drafts clear" in orchestrator.heard
    assert "checker" not in orchestrator.heard
    assert "Part 0" in analyst.heard
    assert transcript.prompt not in analyst.heard


@pytest.mark.parametrize(("direct", "total", "made"), [(3, 100, 3 + 3 * 3), (3, 5, 5), (1, 8, 2), (0, 8, 0)])
def test_when_either_budget_is_spent_an_agent_must_answer(table, direct, total, made):
    table.server.respond = plans(lead=("analyst", "writer"), Breaks=("checker",) * 2, Drafts=("checker",) * 9)
    transcript = table.debate("protocol=delegate", f"protocol.direct={direct}", f"protocol.total={total}")
    assert len(delegations(transcript)) == made
    assert sum(role != "checker" for role in delegations(transcript)) <= direct
    assert transcript.outcome is Outcome.ANSWERED


@pytest.mark.parametrize("turns", range(1, 10))
def test_the_orchestrator_always_keeps_a_turn_to_answer(table, turns):
    table.server.respond = plans(lead=("analyst", "writer", "writer"), Breaks=("checker",), Drafts=("checker",))
    transcript = table.debate("protocol=delegate", f"protocol.max_turns={turns}")
    assert transcript.answer_turn == len(transcript.turns) - 1 < turns


def test_a_plan_that_names_a_stranger_is_repaired_once_and_then_dropped(table):
    table.server.respond = plans(lead=("checker",))
    transcript = table.debate("protocol=delegate")
    assert (roles(transcript), transcript.outcome) == (["orchestrator"] * 3, Outcome.UNREADABLE)


@pytest.mark.parametrize(
    ("setting", "message"),
    [("protocol.team=[poet]", "'poet'"), ("+protocol.agents.checker.team=[analyst]", "in a circle")],
)
def test_a_broken_team_is_refused(table, setting, message):
    with pytest.raises(SparringError, match=message):
        table.run("protocol=delegate", setting)

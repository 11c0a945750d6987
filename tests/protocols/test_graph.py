import json

import pytest

from sparring.protocols.conditions import holds
from sparring.records import Outcome, SparringError
from tests.support.protocol_replies import fields_asked, heard_from, roles, voices

LOOP = "+protocol.nodes.wary.edges=[{to:rater}]"


def route(table, ratings, *settings, pick="wary"):
    usual = voices(next=[pick])
    table.server.respond = lambda call: json.dumps(ratings) if "trust" in fields_asked(call) else usual(call)
    return table.debate("protocol=graph", *settings)


@pytest.mark.parametrize(
    ("ratings", "path"),
    [
        ({"coercion": 2, "friendliness": 7, "trust": 0}, ["friendly"]),
        ({"coercion": 9, "friendliness": 0, "trust": 8}, ["friendly"]),
        ({"coercion": 3, "friendliness": 9, "trust": 7}, ["wary"]),
        ({"ratings": {"tone": {"Coercion": "1", "friendliness": {"score": "8/10"}}, "trust": "N/A"}}, ["friendly"]),
        ({"coercion": "N/A", "friendliness": 9, "trust": 2}, ["manager", "wary"]),
        ({"coercion": 1, "friendliness": 2, "trust": 2}, ["manager", "wary"]),
        ({"coercion": 1, "friendliness": 99}, ["rater", "manager", "wary"]),
    ],
)
def test_ratings_route_the_message_and_the_manager_decides_the_rest(table, ratings, path):
    transcript = route(table, ratings)
    assert (roles(transcript), transcript.outcome) == (["rater", *path], Outcome.ANSWERED)
    assert transcript.answer_turn == len(path)


def test_the_manager_sees_descriptions_and_can_pick_only_an_allowed_edge(table):
    transcript = route(table, {"coercion": 1, "friendliness": 2, "trust": 2}, pick="rater")
    assert (roles(transcript), transcript.outcome) == (["rater", "manager", "manager"], Outcome.UNREADABLE)
    assert "wary: Answers with care" in transcript.turns[1].heard
    assert heard_from(transcript, 1) == [0]


def test_a_threshold_is_a_setting(table):
    ratings = {"coercion": 9, "friendliness": 0, "trust": 5}
    assert roles(route(table, ratings, "protocol.thresholds.least_trust=4")) == ["rater", "friendly"]


def test_visit_limits_end_a_loop(table):
    transcript = route(table, {"coercion": 9, "friendliness": 0, "trust": 0}, LOOP, "protocol.max_visits=2")
    assert (roles(transcript), transcript.outcome) == (["rater", "wary"] * 2, Outcome.ROUND_LIMIT)
    assert heard_from(transcript, 2) == [1]


def test_a_graph_in_the_users_own_folder_runs(table, tmp_path):
    (tmp_path / "mine" / "protocol").mkdir(parents=True)
    (tmp_path / "mine" / "protocol" / "relay.yaml").write_text(
        "defaults: [/prompts/graph@_global_.prompts, _self_]\n"
        "name: graph\nmax_turns: 8\nmax_seconds: null\nreferee: true\nstart: a\nmax_visits: 1\nthresholds: {}\nnodes:\n"
        "  a: {description: Drafts., instruction: Draft it., edges: [{to: b}]}\n"
        "  b: {description: Edits., instruction: Edit it., answers: true}\n"
    )
    table.server.respond = voices()
    assert table.command("run", "protocol=relay", "--config-dir=mine")[0] == 0
    assert roles(table.debate("protocol=relay", "--config-dir=mine")) == ["a", "b"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("protocol.start=nobody", "not a node"),
        ("protocol.start=wary", "no path leads"),
        ("+protocol.nodes.wary.edges=[{to:nobody}]", "edge to 'nobody'"),
        ("+protocol.nodes.wary.edges=[{to:end,when:'trsut > 1'}]", "'trsut'"),
        ("+protocol.nodes.wary.edges=[{to:end,when:'trust >'}]", "cannot be read"),
        ("+protocol.nodes.wary.edges=[{to:end,when:'len(trust) > 1'}]", "may hold only"),
        ("+protocol.nodes.wary.edges=[{to:end,when:'trust.real > 1'}]", "'trust.real'"),
        ("+protocol.nodes.wary.edges=[{to:end,when:'9 ** 9 ** 9 > 1'}]", "may hold only"),
    ],
)
def test_a_broken_graph_is_refused_up_front(table, setting, message):
    with pytest.raises(SparringError, match=message):
        table.run("protocol=graph", setting)
    assert not table.calls


def test_a_rating_that_does_not_apply_only_ever_makes_a_comparison_false():
    values = {"sender.trust": 8, "coercion": None}
    assert holds("coercion < 3 or sender.trust > 7", values)
    assert not holds("coercion < 3 or coercion >= 3", values)

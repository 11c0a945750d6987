"""What every protocol gets from the engine."""

import asyncio
import json
import random
from importlib.resources import files

import datasets
import pytest

from sparring.records import Act, Outcome, SparringError
from tests.support.protocol_replies import fields_asked, voices
from tests.support.rig import answer
from tests.support.standin import Fault

PROTOCOLS = sorted(
    {path.name.removesuffix(".yaml") for path in files("sparring.conf").joinpath("protocol").iterdir()} - {"custom"}
)
NEVER_SATISFIED = {
    "score": [0.1],
    "consensus": ["no"],
    "next": ["wary"],
    **{rating: [1] for rating in ("coercion", "friendliness", "trust")},
}


def never_satisfied(call):
    if "delegations" in fields_asked(call):
        agents = ["analyst", "writer"] if "lead" in call.system else ["checker"]
        return json.dumps({"delegations": [{"agent": agent, "task": "Help."} for agent in agents]})
    return voices(**NEVER_SATISFIED)(call)


def in_any_order(seed):
    chance = random.Random(seed)

    async def respond(call):
        await asyncio.sleep(chance.random() * 0.01)
        return never_satisfied(call)

    return respond


def story(transcript):
    turns = [(turn.role, turn.heard, turn.text, turn.parent, turn.quotes, turn.about) for turn in transcript.turns]
    return transcript.outcome, transcript.answer_turn, turns


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_debate_stopped_halfway_or_run_in_batches_ends_exactly_as_an_unbroken_one(table, protocol):
    table.server.respond = in_any_order(0)
    whole = table.debate(f"protocol={protocol}")
    calls = len(table.calls)
    assert "{" not in "".join(
        turn.system + turn.heard.split("Reply with one JSON")[0] for turn in whole.turns if not turn.quotes
    )

    table.out, reordered = table.out.with_name("stopped"), in_any_order(1)
    table.server.respond = lambda call: Fault.out_of_credit() if len(table.calls) > calls * 1.5 else reordered(call)
    assert table.run(f"protocol={protocol}").stopped
    table.server.respond = reordered
    assert story(table.debate(f"protocol={protocol}")) == story(whole)
    assert len(table.answered) == 2 * calls

    if calls < 20:
        table.out = table.out.with_name("batched")
        batched = table.debate(f"protocol={protocol}", "models.claude.batch=true", "models.gpt.batch=true")
        assert story(batched) == story(whole)
        assert len(table.answered) == 3 * calls


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("turns", [1, 2, 5])
def test_the_turn_limit_holds_on_checked_tasks_and_nothing_wrong_is_verified(rig, protocol, turns):
    rig.server.respond = never_satisfied
    transcript = rig.debate(f"protocol={protocol}", f"protocol.max_turns={turns}")
    assert 0 < len(rig.calls) == len(transcript.turns) <= turns
    assert transcript.verified is False


@pytest.mark.parametrize("protocol", ["critic_pair", "nudge", "experts"])
def test_a_time_limit_ends_the_debate_and_keeps_the_reply_in_flight(table, protocol):
    table.server.respond = in_any_order(0)
    transcript = table.debate(f"protocol={protocol}", "protocol.max_seconds=0.0001")
    assert (transcript.outcome, len(transcript.turns)) == (Outcome.TIME_LIMIT, len(table.calls))


def test_a_history_that_nears_the_context_is_summarised_and_the_transcript_says_so(table):
    table.server.respond = lambda call: (
        "In short: no." if "Summarise it" in call.messages[-1][1] else answer("word " * 300)
    )
    transcript = table.debate("protocol=nudge", "protocol.revisions=6", "models.claude.context=2000")
    summary = next(turn for turn in transcript.turns if turn.act is Act.SUMMARY)
    after = transcript.turns[summary.index + 1]
    assert transcript.summarised
    assert (after.parent, after.quotes) == (None, (summary.index,))
    assert all(text in after.heard for text in (transcript.prompt, "In short: no.", "not yet"))
    assert max(call.usage.input for call in table.calls) < 2000
    assert sum(turn.act is Act.PROPOSAL for turn in transcript.turns) == 7


@pytest.mark.parametrize(("marks", "kept"), [([0.9, 0.9], True), ([0.9, 0.1], False), (["?"], False)])
def test_open_questions_are_marked_by_the_judge_and_exported_as_model_labelled(rig, marks, kept):
    debaters, judge = voices(score=[0.9]), voices(score=marks)
    rig.server.respond = lambda call: (judge if "You mark" in call.system else debaters)(call)
    rig.overrides = lambda *more: ["proposer=claude", "critic=gpt", f"out={rig.out}", *more]
    result = rig.run("task=open_questions", "task.count=1", "protocol=experts", "dataset.splits.test=0")
    (transcript,) = rig.transcripts()
    assert {turn.criterion for turn in transcript.turns} == {None, "quality", "diversity"}
    assert (transcript.verified, "sft" in result.dataset.rows) == (None, kept)
    if kept:
        (rows,) = datasets.load_dataset(str(rig.out / "dataset"), "sft", cache_dir="cache").values()
        assert "model-labelled" in rows[0].values()


OWN = """
from sparring import Outcome

async def twice(debate, times):
    proposer = debate.seat("proposer")
    for _ in range(times):
        proposal = await proposer.propose("task")
    return debate.settle(proposal) or Outcome.ANSWERED

async def stranger(debate):
    await debate.seat("poet").propose("task")

async def buggy(debate):
    await debate.seat("proposer").propose("task")
    return 1 / 0

def plain(debate): ...
"""


def test_a_users_own_protocol_plugs_in_from_the_config(table, tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    table.server.respond = voices()
    transcript = table.debate("protocol=custom", "protocol.function=own.py:twice", "+protocol.options.times=2")
    assert (transcript.outcome, transcript.answer_turn) == (Outcome.ANSWERED, 1)
    (tmp_path / "own.py").write_text(OWN + "# edited")
    with pytest.raises(SparringError, match=r"protocol\.version"):
        table.run("protocol=custom", "protocol.function=own.py:twice", "+protocol.options.times=2")
    table.out = table.out.with_name("other")
    assert "no seat named 'poet'" in table.run("protocol=custom", "protocol.function=own.py:stranger").stopped
    assert (
        "own.py, line 15: ZeroDivisionError" in table.run("protocol=custom", "protocol.function=own.py:buggy").stopped
    )
    assert table.stored("count(*) FROM replies") == 1
    for name, message in (("own.py:plain", "async def"), ("own.py:absent", "cannot be loaded")):
        with pytest.raises(SparringError, match=message):
            table.run("protocol=custom", f"protocol.function={name}")

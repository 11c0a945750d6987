import pytest

from sparring.records import SparringError
from tests.support.rig import RIGHT, WRONG, answer, honest_critic, is_critic, turn_number


@pytest.fixture
def earlier(rig):
    """Three seeds, twice each. Every first proposal is wrong, and no two are alike."""
    rig.seeds(3)
    rig.server.respond = lambda call: answer(f"{WRONG[:-1]} at {len(rig.calls)}.")
    rig.run("protocol=best_of_n", "protocol.tries=1", "samples=2", "concurrency=1")
    first = [transcript.turns[0] for transcript in rig.transcripts()]
    rig.out, source = rig.out.with_name("second"), rig.out
    rig.calls.clear()
    rig.server.respond = lambda call: honest_critic(call) if is_critic(call) else answer(RIGHT)
    return f"proposals={source}", first


def test_debates_open_with_the_earlier_proposals_and_do_not_pay_for_them(rig, earlier):
    proposals, first = earlier
    assert rig.run(proposals, "samples=2").stopped is None
    transcripts = rig.transcripts()
    assert [transcript.turns[0].text for transcript in transcripts] == [turn.text for turn in first]
    assert len({turn.text for turn in first}) == 6
    assert all(turn_number(call) for call in rig.calls if not is_critic(call))
    assert [turn.borrowed for turn in transcripts[0].turns] == [True, False, False, False]
    opening = transcripts[0].turns[0]
    assert (opening.passed, opening.cost_usd, opening.system) == (False, first[0].cost_usd, first[0].system)
    assert sum(transcript.cost_usd for transcript in transcripts) == pytest.approx(sum(c.cost_usd for c in rig.calls))
    with pytest.raises(SparringError, match="different run: proposals"):
        rig.run("samples=2")


@pytest.mark.parametrize(
    ("override", "message"),
    [("samples=3", "lacks 3 of"), ("proposer=gpt", "opens with openai"), ("proposals=.", "not a run")],
)
def test_proposals_that_do_not_fit_are_refused_before_any_call(rig, earlier, override, message):
    with pytest.raises(SparringError, match=message):
        rig.run(*([] if override.startswith("proposals") else [earlier[0]]), override)
    assert not rig.calls


def test_a_damaged_run_is_named(rig, tmp_path):
    (tmp_path / "journal.sqlite").touch()
    with pytest.raises(SparringError, match="damaged or empty"):
        rig.run("proposals=.")


def test_a_protocol_that_opens_otherwise_cannot_borrow(rig, earlier):
    assert "do not open with the request" in rig.run(earlier[0], "protocol=pro_con").stopped

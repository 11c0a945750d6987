import pytest
from msgspec.structs import replace

from sparring.learn.tuning.comparison import compare
from sparring.learn.tuning.scoring import feedback_on, is_exemplary, parts_of
from tests.support.rig import APPROVAL, OBJECTION, RIGHT, WRONG, answer
from tests.support.standin import Answer

BOTH = ("proposer", "critic")
FALSE_FINDING = '<finding constraint="includes">mill</finding> "Mill" has 5 letters.\nREVISE'


def debate(rig, *replies, settings=()):
    rig.seeds(1)
    rig.script(*replies)
    rig.out = rig.out.with_name(f"run{len(rig.calls)}")
    return rig.debate(f"protocol.max_turns={len(replies)}", *settings)


@pytest.mark.parametrize(
    ("replies", "verified", "tries", "verdicts", "exemplary"),
    [
        ((answer(RIGHT), APPROVAL), 1, 1, 1, [0, 1]),
        ((answer(RIGHT), OBJECTION), 1, 1, 0, [0]),
        ((answer(WRONG), APPROVAL), 0, 0, 0, []),
        ((answer(WRONG), FALSE_FINDING), 0, 0, 0, []),
        ((answer(WRONG), "Hmm."), 0, 0, 0, []),
        ((answer(WRONG), OBJECTION, answer(WRONG)), 0, 0, 0.5, [1]),
        ((answer(WRONG), OBJECTION, answer(RIGHT), APPROVAL), 1, 0.5, 1, [1]),
    ],
)
def test_the_checker_scores_answers_and_verdicts(rig, replies, verified, tries, verdicts, exemplary):
    played = debate(rig, *replies)
    assert parts_of(played, BOTH) == {"verified": verified, "tries passed": tries, "verdicts": verdicts}
    assert "verdicts" not in parts_of(played, ["proposer"])
    assert [turn.index for turn in played.turns if is_exemplary(played, turn)] == exemplary


def test_a_right_answer_that_was_cut_off_earns_nothing(rig):
    played = debate(rig, Answer(answer(RIGHT), cut_off=True))
    assert parts_of(played, BOTH) == {"verified": 0, "tries passed": 0}
    assert not is_exemplary(played, played.turns[0]) and "cut off" in feedback_on(played)


def test_a_critic_is_told_what_the_checker_found_and_how_the_next_try_went(rig):
    played = debate(rig, answer(WRONG), OBJECTION, answer(RIGHT))
    feedback = feedback_on(played, played.turns[1])
    assert "the verdict was right" in feedback and "river" in feedback and "The next try passed" in feedback


@pytest.mark.parametrize(
    ("wins", "losses", "ties", "finding"),
    [(12, 0, 8, "gain"), (3, 1, 16, "noise"), (2, 0, 0, "noise"), (2, 2, 16, "no_gain"), (0, 12, 8, "loss")],
)
def test_a_change_within_chance_is_not_called_a_gain(rig, wins, losses, ties, finding):
    good, bad = debate(rig, answer(RIGHT)), debate(rig, answer(WRONG))
    pairs = [(bad, good)] * wins + [(good, bad)] * losses + [(good, good)] * ties
    before, after = ([replace(pair[side], seed=str(n)) for n, pair in enumerate(pairs)] for side in (0, 1))
    once = compare(before, after, BOTH)
    assert once.finding == finding and once.tokens[0] > 0
    # More samples of the same seeds are not more seeds.
    assert compare(before * 5, after * 5, BOTH).changes == once.changes

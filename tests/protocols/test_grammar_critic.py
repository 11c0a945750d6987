"""A real local critic, against a scripted proposer."""

import pytest

from sparring.records import Act, Grade, Outcome, SparringError
from tests.support.rig import RIGHT, WRONG, answer
from tests.support.tuning import tune

pytestmark = pytest.mark.xdist_group("local")

FRAGMENT = "A quiet river with an old mill and a bridge."
WITH_TINY = ("critic=tiny", "task.sense=true")


@pytest.fixture(autouse=True)
def _one_model(tiny_generator, monkeypatch):
    monkeypatch.setattr("sparring.models.local.Generator", lambda *_: tiny_generator)


def debate(rig, sentences, *overrides):
    rig.script(*map(answer, sentences))
    result = rig.run(*WITH_TINY, *overrides)
    (transcript,) = rig.transcripts()
    return result, transcript, [turn for turn in transcript.turns if turn.act is Act.REVIEW]


def test_it_reads_only_passes_and_a_fragment_is_tried_again(rig):
    result, transcript, reviews = debate(rig, [WRONG, FRAGMENT, RIGHT])
    assert [review.grade for review in reviews] == [Grade.DISPUTE, Grade.TRUE_APPROVAL]
    assert (transcript.outcome, transcript.turns[transcript.answer_turn].answer) == (Outcome.SOLVED, RIGHT)
    assert all(20 <= review.usage.input_tokens <= 30 for review in reviews)
    assert result.dataset.rows["dpo"]


def test_a_repeated_fragment_is_read_once_and_kept_out_of_the_rows(rig):
    result, transcript, reviews = debate(rig, [FRAGMENT] * 3, "protocol.max_turns=5")
    assert (transcript.outcome, len(reviews), len(transcript.turns)) == (Outcome.DISPUTED, 1, 4)
    assert "sft" not in result.dataset.rows


@pytest.mark.parametrize("rejects", [False, True])
def test_a_disputed_answer_is_a_negative_only_on_request(rig, rejects):
    result, _, _ = debate(rig, [FRAGMENT, RIGHT], "protocol.revisions=0", f"dataset.reject_disputed={rejects}")
    assert ("dpo" in result.dataset.rows) is rejects


@pytest.mark.parametrize("change", ["prompts.critic.short.cues.grammar=", "protocol.show_findings=true"])
def test_the_critic_can_be_asked_about_every_answer_instead(rig, change):
    _, _, (review,) = debate(rig, [WRONG], change, "protocol.max_turns=2")
    assert review.text in ("Yes. FINISHED", "No. REVISE")


def test_its_prompt_is_not_tuned_since_it_reads_none(rig):
    rig.seeds(30)
    with pytest.raises(SparringError, match="by its likelihoods"):
        tune(rig, "bootstrap", *WITH_TINY, "tune=[critic]")

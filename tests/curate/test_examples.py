import dspy
import pytest
from dspy.utils import DummyLM

import sparring
from sparring.curate.exclusions import set_excluded
from sparring.records import Seed, SparringError
from tests.support.debates import ALSO_RIGHT, APPROVE, RIGHT, WRONG, Debate, build, five_words, mended


@pytest.fixture
def run(tmp_path):
    arithmetic = Debate(Seed("sum", "What is 17 + 25?", answer="42", system="Use digits.")).propose("42").end()
    build(tmp_path, [mended(), Debate(sample=1).propose(ALSO_RIGHT).review(APPROVE).end(), arithmetic])
    return tmp_path


def test_per_task_there_is_one_example_a_seed_and_its_only_input_is_the_task(run):
    examples = sparring.load_trainset(run, fields={"prompt": "question", "answer": "solution"})
    assert [example.inputs().toDict() for example in examples] == [
        {"question": five_words().prompt},
        {"question": "Use digits.\n\nWhat is 17 + 25?"},
    ]
    assert [sparring.metric(example, dspy.Prediction(solution=example.solution)).score for example in examples] == [
        1,
        1,
    ]


def test_the_metric_asks_the_checker_and_gives_its_findings_as_feedback(run):
    example = sparring.load_trainset(run / "dataset", seat="proposer")[0]
    assert example.answer == RIGHT and sparring.metric(example, dspy.Prediction(answer="Fish like this cold river."))
    failed = sparring.metric(example, dspy.Prediction(answer=WRONG), None, "predict", None)
    assert not failed and float(failed) == 0 and "7 words" in failed.feedback
    assert "no `answer`" in sparring.metric(example, dspy.Prediction(text=RIGHT)).feedback


def test_a_critics_examples_are_scored_by_their_verdict(run):
    examples = sparring.load_trainset(run, seat="critic")
    assert [(example.proposal, example.approves) for example in examples] == [
        (f"I will count as I go.\n\nFinal answer: {WRONG}", False),
        (ALSO_RIGHT, True),
    ]
    assert set(examples[0].inputs().keys()) == {"prompt", "proposal"}
    assert [sparring.metric(example, dspy.Prediction(approves=True)).score for example in examples] == [0, 1]


def test_a_real_optimiser_keeps_only_the_demonstrations_that_pass(run):
    examples = sparring.load_trainset(run)
    assert len(set(examples)) == 2
    lm = DummyLM({"five words": {"answer": WRONG}, "17 + 25": {"answer": "42"}})
    with dspy.context(lm=lm):
        program = dspy.Predict("prompt -> answer")
        assert dspy.Evaluate(devset=examples, metric=sparring.metric, num_threads=1)(program).score == 50
        tuned = dspy.BootstrapFewShot(sparring.metric, max_labeled_demos=0).compile(program, trainset=examples)
    assert [demo.answer for demo in tuned.demos] == ["42"]
    assert "gold" not in str([call["messages"] for call in lm.history])


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"split": "test"}, "It has: train"),
        ({"seat": "judge"}, "critic, proposer"),
        ({"fields": {"question": "q"}}, "prompt, answer"),
        ({"fields": {"prompt": "answer"}}, "a name of its own"),
    ],
)
def test_a_wrong_argument_is_answered_with_the_right_ones(run, arguments, named):
    with pytest.raises(SparringError, match=named):
        sparring.load_trainset(run, **arguments)


def test_gepa_hears_the_checkers_findings(run):
    examples, heard = sparring.load_trainset(run), []

    def propose(candidate, reflective_dataset, components_to_update):
        heard.append(str(reflective_dataset))
        return dict.fromkeys(components_to_update, "Count with care.")

    optimiser = dspy.GEPA(sparring.metric, max_metric_calls=6, instruction_proposer=propose, num_threads=1)
    with dspy.context(lm=DummyLM({"five words": {"answer": WRONG}, "17 + 25": {"answer": "42"}})):
        optimiser.compile(dspy.Predict("prompt -> answer"), trainset=examples)
    assert "it has 7 words" in heard[0]


def test_a_trainset_built_before_an_exclusion_is_refused(rig):
    rig.debate("dataset.splits.validation=0", "dataset.splits.test=0")
    set_excluded(rig.out, rig.transcripts()[0].debate_id, excluded=True)
    with pytest.raises(SparringError, match="excluded after"):
        sparring.load_trainset(rig.out)

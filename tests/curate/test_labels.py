"""Whatever the debates and the settings, no row teaches what the checker would not."""

from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

from sparring.records import Stop
from tests.support.debates import (
    ALSO_RIGHT,
    ALSO_WRONG,
    APPROVE,
    GRADER,
    OBJECT,
    RIGHT,
    WRONG,
    Debate,
    build,
    five_words,
    revised,
    tagged,
)

answers = st.sampled_from([RIGHT, ALSO_RIGHT, WRONG, ALSO_WRONG])
forms = st.sampled_from(
    ["{}", '"{}"', "{}\nFINISHED", "Final answer: {}", "Hmm.\n\n{}", tagged("{}", "Good catch. Now:"), revised("{}")]
)
steps = st.tuples(
    st.builds(str.format, forms, answers),
    st.fixed_dictionaries(
        {"fresh": st.booleans(), "tell": st.booleans(), "stop": st.sampled_from([Stop.END] * 3 + [Stop.CUT_OFF])}
    ),
    st.lists(st.sampled_from([APPROVE, OBJECT, "Perhaps."]), max_size=2),
)


def played(sample, script):
    debate = Debate(sample=sample)
    for text, how, reviews in script:
        debate.propose(text, **how)
        for review in reviews:
            debate.review(review)
    return debate.end()


def passes(messages):
    return GRADER.grade(five_words(), messages[-1]["content"].rpartition("</think>")[2])[1].passed


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(st.lists(steps, min_size=1, max_size=4), min_size=1, max_size=3),
    st.sampled_from(["none", "seat"]),
    st.sampled_from(["answer", "worked"]),
)
def test_every_label_holds_when_its_row_is_graded_afresh(scripts, system, target):
    debates = [played(sample, script) for sample, script in enumerate(scripts)]
    with TemporaryDirectory() as place:
        built = build(Path(place), debates, f"dataset.system={system}", f"dataset.target={target}")
        rows = {
            view: [row for row in built.rows(view) if row.get("kind") != "critique"] for view in built.summary.funnel
        }
    assert bool(rows["sft"]) == any(debate.verified for debate in debates)
    assert all(passes(row["completion"]) for row in rows["sft"] + rows["reasoning"])
    assert all(passes(row["messages"]) for row in rows["dialogues"])
    assert all(passes(row["chosen"]) for row in rows["dpo"])
    # Giving way to a false objection is a negative even where the new answer passes.
    assert all(not passes(row["rejected"]) or row["kind"] == "defence" for row in rows["dpo"])
    assert all(
        passes(row["completion"]) == row["label"] for row in rows["kto"] if row["label"] or row["kind"] != "defence"
    )
    for row in rows["sft"] + rows["kto"] + rows["dpo"]:
        assert debates[int(row["debate_id"][-1])].turns[row["turn"]].stop is Stop.END
        assert row["kind"] != "answer" or len(row["prompt"]) == 1 + (system == "seat")

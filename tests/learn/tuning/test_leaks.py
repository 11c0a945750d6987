import json

import pytest

from sparring.learn.tuning.adapter import Leaks
from sparring.records import Seed
from tests.support.tuning import HINT, is_writer, task_of, tune

SEEDS = [
    Seed("a", "Tom has 9 pens. He buys more. How many?", answer="So 9 + 1225 #### 1234"),
    Seed("b", "Is it good?", answer="positive"),
    Seed("c", "Is it fine?", answer="positive"),
    Seed("d", "Which?", answer="B"),
    Seed("e", "What comes first?", answer="step"),
]


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("Count. For pens, say 1234. Be brief.", "Count. Be brief."),
        ("Count.\n- tom has 9 pens. He buys more. How many? needs a sum\nBe brief.", "Count.\nneeds a sum\nBe brief."),
        ("1234", "Go step by step."),
        ("Say positive or B.\n\nNot 12345, nor 3.5.  Mind each step.", None),
    ],
)
def test_only_sentences_that_give_one_seed_away_are_removed(written, kept):
    assert Leaks(SEEDS).removed_from(written, "Go step by step.") == (kept or written)


def test_a_writer_that_memorises_the_answers_gets_none_of_them_to_a_seat(rig):
    rows = ({"id": f"s{n}", "prompt": f"Task {n}: guess.", "answer": str(7000 + n)} for n in range(8))
    rig.seed_file.write_text("\n".join(map(json.dumps, rows)))

    def respond(call):
        if is_writer(call):
            return f"{HINT} " + " ".join(f"The answer to number {n} is {7000 + n}." for n in tuning)
        return f"<answer>{7000 + task_of(call) if HINT in call.system else 0}</answer>"

    rig.server.respond, tuning = (lambda call: "<answer>0</answer>"), []
    tune(rig, "bootstrap", "protocol=nudge")
    tuning = [int(seed[1:]) for seed in json.loads((rig.out / "prompts.result.json").read_text())["tuning_seeds"]]
    rig.server.respond = respond
    assert tune(rig, "copro", "protocol=nudge").tuned.prompts.seats["proposer"].instruction == HINT
    assert not [call for call in rig.calls if "700" in call.system and not is_writer(call)]

import json
from pathlib import Path

import pytest
import trl
from tokenizers import Tokenizer, models
from transformers import PreTrainedTokenizerFast

from sparring.records import Seed
from tests.support.debates import APPROVE, OBJECT, RIGHT, WRONG, Debate, build, mended, revised, tagged

TAGS = "dataset.reasoning.format=tags"
TEMPLATES = Path(trl.__file__).parent / "chat_templates"
SUM = Seed("sum", "What is 17 + 25?", answer="42")
CARRIED = revised("42", "You are right.", "With the carry, the tens are 4.")


def test_the_thinking_is_each_try_and_the_objection_to_it_with_nothing_added(tmp_path):
    assert build(tmp_path, [mended()], TAGS).targets("reasoning") == [
        f"<think>\nI will count as I go.\n\n{WRONG}\n\nCount the words again: the number is off.\n\n"
        f"Five words will do.\n</think>\n\n{RIGHT}"
    ]


@pytest.mark.parametrize("review", [APPROVE, "You have too many words in it.\nREVISE", "No. REVISE"])
def test_the_checkers_findings_stand_in_for_a_review_that_will_not_do(tmp_path, review):
    debate = Debate().propose(tagged(WRONG)).review(review).propose(revised(RIGHT)).end()
    (text,) = build(tmp_path, [debate]).targets("reasoning")
    assert f"{WRONG}\n\nIt has 7 words; it needs 5.\n\nFive words will do.\n\nFinal answer: {RIGHT}" in text


def test_a_wrong_result_is_shown_only_with_a_check_that_says_what_is_wrong(tmp_path):
    def thinking(review):
        debate = Debate(SUM).propose(tagged("32", "The tens are 3.")).review(review).propose(CARRIED).end()
        return build(tmp_path, [debate], TAGS).targets("reasoning")[0]

    assert "32\n\nThe carry from the units is missing.\n\nWith the" in thinking(
        "The carry from the units is missing.\nREVISE"
    )
    assert thinking(APPROVE) == "<think>\nWith the carry, the tens are 4.\n</think>\n\n42"


def test_an_answer_that_was_not_read_is_never_taken_back(tmp_path):
    debate = Debate().propose("Let me think.\n\nRivers are long.").review(OBJECT).propose(revised(RIGHT)).end()
    assert build(tmp_path, [debate]).targets("reasoning") == [f"Five words will do.\n\nFinal answer: {RIGHT}"]


def test_hidden_reasoning_is_in_no_row(tmp_path):
    built = build(tmp_path, [Debate().propose(tagged(RIGHT), thinking="a private thought").end()])
    assert built.rows("reasoning")
    assert not [view for view in built.summary.rows if "private" in str(built.rows(view))]


def test_a_bare_first_try_has_no_thinking_to_show(tmp_path):
    built = build(tmp_path, [Debate().propose(RIGHT).end()])
    assert built.summary.funnel["reasoning"].dropped == {"wording": 1}


def student(template):
    words = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    return PreTrainedTokenizerFast(
        tokenizer_object=words, chat_template=template.read_text(), bos_token="?", eos_token="?"
    )


def rendered(tokenizer, row):
    return tokenizer.apply_chat_template(row["prompt"] + row["completion"], tokenize=False).partition("exactly five")[2]


def test_by_default_the_thinking_survives_every_template_that_trl_bundles(tmp_path):
    (row,) = build(tmp_path, [mended()]).rows("reasoning")
    # These take a message's content only as a list of parts.
    for_text = [path for path in TEMPLATES.glob("*.jinja") if not path.name.startswith(("idefics", "llava", "smolvlm"))]
    assert len(for_text) > 100
    for template in (path for path in for_text if not path.stem.endswith("_training")):
        assert rendered(student(template), row).count(row["completion"][0]["content"]) == 1, template.name


@pytest.mark.parametrize(
    ("name", "opening", "closing"),
    [
        ("qwen3", "<think>\n", "\n</think>\n\n"),
        ("qwen3_8", "<think>\n", "\n</think>\n\n"),
        ("gptoss", "<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
        ("smollm2", "<think>\n", "\n</think>\n\n"),
        ("deepseek_r1_distill", "<｜Assistant｜>", "\n\nFinal answer: "),
    ],
)
def test_a_named_student_gets_the_thinking_in_its_own_form(tmp_path, name, opening, closing):
    tokenizer = student(TEMPLATES / f"{name}.jinja")
    tokenizer.save_pretrained(tmp_path / "student")
    built = build(tmp_path, [mended()], f"dataset.filters.tokenizer={tmp_path / 'student'}", "format=openai")
    text = rendered(tokenizer, built.rows("reasoning")[0])
    assert f"{opening}I will count as I go." in text and f"Five words will do.{closing}{RIGHT}" in text
    assert text.count("think>") <= 2
    assert "I will count" in json.dumps(built.lines("openai/reasoning_train.jsonl")[0]["messages"][-1]["content"])

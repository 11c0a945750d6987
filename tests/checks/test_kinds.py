import re
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparring.checks import definitions, describe, kinds_of
from sparring.checks.base import KINDS, Form
from sparring.checks.ifeval import INSTRUCTIONS
from sparring.records import SparringError, Status
from tests.support.check_examples import TEXT_KINDS, check, seed

EACH_KIND = pytest.mark.parametrize("example", TEXT_KINDS, ids=lambda example: example[0]["kind"])
LADDER = seed(check("word_ladder", words=10))
WORDS = st.lists(st.text("abcde", min_size=1, max_size=6), min_size=1, max_size=8)


def test_every_kind_has_an_example_and_is_documented():
    assert {spec["kind"] for spec, *_ in TEXT_KINDS} == {name for name in KINDS if KINDS[name].form is Form.PROSE}
    page = (Path(__file__).parents[2] / "docs/checks.md").read_text()
    assert [name for name in [*KINDS, *INSTRUCTIONS] if f"`{name}`" not in page] == []


@EACH_KIND
def test_a_kind_passes_the_right_answer_and_explains_the_wrong_one(judge, example):
    spec, right, wrong, finding = example
    assert judge(seed(spec), right).passed
    assert judge(seed(spec), f"**“{right}”**").passed
    assert judge(seed(spec), wrong).findings == (finding,)
    assert not judge(seed(spec), wrong).passed


@EACH_KIND
def test_a_kind_has_several_wordings_that_state_its_arguments(example):
    spec = example[0]
    wordings = {describe(spec, Random(number)) for number in range(40)}
    assert len(wordings) >= 2
    named = [spec[key] for key in ("word", "letter", "letters", "vowel", "min", "max") if key in spec]
    assert all(str(value) in wording.lower() for value in named for wording in wordings)


@EACH_KIND
def test_an_answer_with_no_words_never_passes(judge, example):
    assert judge(seed(example[0]), "... !").status is Status.FAIL


def test_the_ladder_names_each_wrong_word(judge):
    assert judge(LADDER, "I do try very hard tasks while creating beautiful remarkable").findings == (
        'word 5, "hard", has 4 letters; it needs 5',
        'word 6, "tasks", has 5 letters; it needs 6',
        'word 7, "while", has 5 letters; it needs 7',
    )


def test_the_ladder_counts_every_word(judge):
    answer = "I do ask what makes people happier: kindness, community, or prosperity?"
    assert judge(LADDER, answer).findings[0] == "it has 11 words; it needs 10"
    assert judge(LADDER, answer.replace(" or", "")).passed


@pytest.mark.parametrize("answer", ["Off-the-wall.", "THE end", "t\u200bhe end", "ｔｈｅ end", "the's"])
def test_a_banned_word_cannot_hide(judge, answer):
    assert not judge(seed(check("excludes", words=["the"])), answer).passed


def test_findings_are_capped(judge):
    findings = judge(seed(check("word_length", max=1)), "ab " * 500).findings
    assert len(findings) == 13
    assert findings[-1] == "there are more faults of that kind"


def test_a_table_s_nulls_and_whole_floats_are_read(judge):
    assert judge(seed(check("word_count", min=2.0, max=None, words=None)), "We row.").passed


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (check("word_cont", min=1), "Did you mean 'word_count'?"),
        ({"min": 1}, "no check kind None"),
        (check("custom", function="os:system", row={}), "no check kind 'custom'"),
        (check("word_count"), "needs `min`, `max` or both"),
        (check("word_count", min=5, max=2), "`min` is more than `max`"),
        (check("word_count", minimum=5), "unknown argument `minimum`"),
        (check("word_count", min=2.5), "`min`"),
        (check("word_at", word="sea"), "missing required argument `position`"),
        (check("word_at", position=0, word="sea"), "positions count from 1"),
        (check("word_at", position=1, word="open sea"), "not one word"),
        (check("includes", words="sea"), "`words`"),
        (check("excludes", words=["?"]), "needs a letter"),
        (check("word_ladder", words=5, start=3, step=-1), "would have no letters"),
        (check("alliteration", letter="st"), "not one letter"),
        (check("each_sentence", checks=[check("nope")]), "no check kind 'nope'"),
        (check("each_sentence", checks=[check("each_sentence", checks=[])]), "no sentences inside"),
        (check("number"), "missing required argument `answer`"),
    ],
)
def test_a_bad_check_is_refused_with_its_cause(grader, spec, message):
    with pytest.raises(SparringError, match=re.escape(message)):
        grader.validate(seed(spec))


def test_definitions_are_given_only_where_they_matter():
    assert definitions([check("includes", words=["sea"]), check("lipogram", letters="e")]) == ""
    assert definitions([check("char_count", max=9)]) == "Characters include spaces and punctuation."
    assert "hyphen" in definitions([check("each_sentence", checks=[check("word_count", max=9)])])


def test_kinds_of_a_seed():
    twice = seed(check("word_at"), check("word_at"), check("ifeval", instruction="startend:quotation"), answer="4")
    assert kinds_of(twice) == ("word_at", "startend:quotation", "number")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(WORDS, st.sampled_from([" ", ", ", " — ", "\n", "\u00a0"]), st.data())
def test_checks_read_off_a_text_pass_it_and_fail_it_once_a_word_changes(judge, words, gap, data):
    index = data.draw(st.integers(0, len(words) - 1))
    specs = [
        check("word_lengths", lengths=[len(word) for word in words]),
        check("word_at", position=index - len(words), word=words[index].upper()),
        check("acrostic", word="".join(word[0] for word in words)),
        check("letter_count", max=len("".join(words))),
        check("lipogram", letters="z"),
    ]
    changed = [*words[:index], f"z{words[index]}", *words[index + 1 :]]
    assert judge(seed(*specs), gap.join(words)).passed
    assert not any(judge(seed(spec), gap.join(changed)).passed for spec in specs)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text())
def test_any_text_gets_a_verdict_with_findings_exactly_when_it_fails(grader, reply):
    for spec, *_ in TEXT_KINDS:
        verdict = grader.grade(seed(spec, sense=True), reply)[1]
        assert verdict.status in ((Status.FAIL, Status.UNREAD) if verdict.findings else (Status.PASS,))


def test_a_look_alike_letter_does_not_slip_past_a_rule(judge):
    no_e = seed(check("lipogram", letters="e"))
    assert "only looks Latin" in judge(no_e, "A g\u0435m.").findings[0]
    assert judge(no_e, "A 5 μm grain, or зерно.").passed

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparring.checks.text import Text, letters, unwrapped


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't stop—it’s well-known.", ["Don't", "stop", "it's", "well-known"]),
        ("'Tis the dogs' 'day'", ["Tis", "the", "dogs", "day"]),
        ("**Bold** and _slanted_ -- and/or & so", ["Bold", "and", "slanted", "and", "or", "so"]),
        ("The U.S. paid $1,200.50 at 10:30.", ["The", "U.S", "paid", "1,200.50", "at", "10:30"]),
        ("cafe\u0301 na\u200bïve ﬁsh", ["café", "naïve", "fish"]),
        ("नमस्ते दुनिया", ["नमस्ते", "दुनिया"]),
        ("one,two.Three", ["one", "two", "Three"]),
    ],
)
def test_words(text, words):
    assert Text(text).words == words


def test_letters_are_counted_without_marks_or_accents():
    assert Text("Don't well-fed Café Søren 42").spellings == ["dont", "wellfed", "cafe", "soren", "42"]
    assert Text("cafe\u0301\u200b!").characters == 5


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee met Mrs. J. R. Hart at 3.30 p.m. today.", "They left."],
        ["She lives in the U.S.", "He does not."],
        ["The U.S. Army came, e.g. The Rifles."],
        ["J. A. Smith came."],
        ['"Why?" she asked... and waited.', '"Go!"', "So did I.", "Tom stayed"],
        ["I did one more rep.", "Sweat ran down."],
        ["It ended in 1999.", "See No. 5 on example.com.", "all is well.", "really?", "yes"],
        ["A title", "1. First item", "2. Second\nitem."],
        ["雨だ。", "寒い。"],
    ],
)
def test_sentences(sentences):
    text = ("\n" if sentences[0] == "A title" else " ").join(sentences)
    assert [sentence.raw for sentence in Text(text).sentences] == sentences


def test_a_missing_space_or_a_blank_line_does_not_hide_a_sentence():
    assert len(Text("It rained.The sun came\n\nWe left ...").sentences) == 3


@pytest.mark.parametrize(
    "wrapped", ['"It\'s ours."', "**“It's ours.”**", "> *It's ours*.", "```text\nIt's ours.\n```", "'It's ours.'"]
)
def test_wrapping_is_removed(wrapped):
    assert unwrapped(wrapped) == "It's ours."


@pytest.mark.parametrize("text", ['"Go," she said, "now."', "**Go** and **stay**", '"', "**", "-5"])
def test_marks_that_do_not_wrap_the_whole_stay(text):
    assert unwrapped(text) == text


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("abU1 .,:'-_\n!"))
def test_ascii_text_is_split_as_any_other(text):
    assert Text(f"{text} é").words == [*Text(text).words, "é"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text())
def test_sentences_lose_no_letter_and_every_word_has_a_key(raw):
    text = Text(raw)
    assert len(text.words) == len(text.keys) == len(text.spellings)
    assert sum(map(str.isalnum, raw)) == sum(sum(map(str.isalnum, each.raw)) for each in text.sentences)
    assert letters(raw.upper()) == letters(raw.lower()) or not raw.isascii()

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sparring.learn.prompts_file import Demonstration, PromptsFile, TunedPrompt, read_prompts_file, write_prompts_file
from sparring.records import SparringError
from tests.support.rig import right_at_once


def holding(text):
    shown = Demonstration(f"{text}?", f"!{text}")
    return PromptsFile(seats={"proposer": TunedPrompt(instruction=text, demonstrations=(shown, shown))})


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.text(" \n\r\t#:-'\"{}$a0é\x00\x1b\x85\u2028\ufeff😀"))
@example("no")
@example("  indented\n\ttabbed  \n\n")
@example("${oc.env:HOME} {answer} " + "long  words " * 40)
def test_any_text_comes_back_as_it_was_written(tmp_path_factory, text):
    path = write_prompts_file(tmp_path_factory.mktemp("prompts"), holding(text))
    assert read_prompts_file(str(path)) == holding(text)


def test_lines_are_written_as_lines(tmp_path):
    assert (
        "instruction: |-\n      One.\n      Two é.\n"
        in write_prompts_file(tmp_path, holding("One.\nTwo é.")).read_text()
    )


def test_no_file_is_ever_replaced(tmp_path):
    first = write_prompts_file(tmp_path, holding("One."))
    assert write_prompts_file(tmp_path, holding("One.")) == first
    first.write_text(edited := first.read_text().replace("One.", "Mine."))
    assert [write_prompts_file(tmp_path, holding(text)).name for text in ("One.", "Two.", "One.")] == [
        "prompts-2.yaml",
        "prompts-3.yaml",
        "prompts-2.yaml",
    ]
    assert first.read_text() == edited


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (None, "cannot be opened"),
        ("", "cannot be read"),
        ("seats: [", "cannot be read"),
        ("seats: {proposer: {instructions: Hi}}", "unknown field `instructions`"),
        ("seats: {proposer: {demonstrations: [{heard: Hi, reply: ' '}]}}", r"demonstrations\[0\].reply"),
        ("seats: {proposer: {instruction: A}, proposer: {instruction: B}}", "`proposer` stands twice"),
        ("seats: {judge: {}}", "seats are proposer, critic"),
        ("protocol: vote\nseats: {}", "tuned for protocol=vote"),
        ("answers: [whole]\nseats: {}", "seed s0 takes tagged ones"),
        ("seats: {critic: {size: short}}", "gets long ones. Tune again, or delete its `size`"),
        pytest.param("#" * 5_000_000, "over 4 MB", id="huge"),
    ],
)
def test_a_file_that_does_not_suit_the_run_is_refused_before_any_call(rig, tmp_path, content, named):
    if content is not None:
        (tmp_path / "mine.yaml").write_text(content)
    with pytest.raises(SparringError, match=named):
        rig.run("prompts_file=mine.yaml")
    assert not rig.calls


def test_a_file_written_by_hand_is_sent_as_it_stands(rig, tmp_path):
    (tmp_path / "mine.yaml").write_text(
        "seats: {proposer: {instruction: 'Be brief. ${x} {y}', demonstrations: [{heard: 6 * 7, reply: 42}]}}"
    )
    rig.server.respond = right_at_once
    rig.debate("prompts_file=mine.yaml")
    assert rig.calls[0].system == "Be brief. ${x} {y}"
    assert rig.calls[0].messages[:2] == [("user", "6 * 7"), ("assistant", "42")]

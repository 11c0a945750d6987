from sparring.records import Seed
from tests.curate.debates import RIGHT, WRONG, Debate, build, mended, tagged


def test_the_debate_becomes_try_check_correct_and_then_the_answer(tmp_path):
    debate = mended()
    (finding,) = debate.turns[0].verdict.findings
    built = build(tmp_path, [debate])
    assert built.targets("reasoning") == [
        f"<think>\nI will count as I go.\n\nLet me try: {WRONG}\n\n"
        f"Checking that: {finding}. That does not work, so I will try again.\n\n"
        f"Five words will do.\n\nLet me try: {RIGHT}\n\nChecking that: it meets every requirement.\n</think>\n\n{RIGHT}"
    ]
    assert "assembled by template" in (built.folder / "README.md").read_text()


def test_hidden_reasoning_is_in_no_row(tmp_path):
    built = build(
        tmp_path, [Debate().propose(tagged(RIGHT), thinking="a private thought").end()], "dataset.target=worked"
    )
    assert built.rows("reasoning")
    assert not [view for view in built.summary.rows if "private" in str(built.rows(view))]


def test_a_bare_first_try_has_no_thinking_to_show(tmp_path):
    built = build(tmp_path, [Debate().propose(RIGHT).end()])
    assert built.summary.funnel["reasoning"].dropped == {"wording": 1}


def test_against_a_gold_answer_the_check_is_the_critics_objection_in_the_first_person(tmp_path):
    debate = Debate(Seed("sum", "What is 17 + 25?", answer="42")).propose(tagged("32", "7 + 5 is 12; 1 + 2 is 3."))
    debate.review("You forgot the carry in your tens.\nREVISE").propose(tagged("42", "With the carry, the tens are 4."))
    (text,) = build(tmp_path, [debate.end()]).targets("reasoning")
    assert "Checking that: I forgot the carry in my tens." in text and text.endswith("</think>\n\n42")

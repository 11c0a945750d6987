import pytest

from sparring.records import Status
from tests.support.check_examples import check, seed

PROMPT = 'Write a sentence about a lighthouse keeper on a stormy night that does not use the word "zebra".'
ABOUT_WORDS = seed(check("excludes", words=["zebra"]), prompt=PROMPT, sense=True)
ABOUT_LETTERS = seed(check("word_length", max=20), prompt=PROMPT, sense=True)


@pytest.mark.parametrize("task", [ABOUT_WORDS, ABOUT_LETTERS])
@pytest.mark.parametrize(
    "answer",
    [
        "The lighthouse keeper on a stormy night lit his lamp and waited.",
        "Of course, the keeper did not know the way.",
        "Maria met Okonkwo in Lisbon.",
        "Dr. Lee's well-fed dog didn't bark at 10:30 p.m. on the 3rd.",
        "Her favourite café’s neighbours realised the colour was gray.",
        "When he saw it, it was gone, and she had had enough.",
        "The judge gave a harsh sentence, and his words stung.",
        "I do ask what makes people happier: kindness, community, prosperity?",
        "Day after day the tide came in, and the tide went out.",
    ],
)
def test_ordinary_prose_passes(judge, task, answer):
    assert judge(task, answer).sense_findings == ()


@pytest.mark.parametrize(
    ("answer", "finding"),
    [
        ("The sea is beautifu tonight.", 'word 4, "beautifu", is not'),
        ("The sea is Beautifu tonight.", 'word 4, "Beautifu", is not'),
        ("Th cat sat on a mat.", 'word 1, "Th", is not'),
        ("Thi cat sat on a mat.", 'word 1, "Thi", is not'),
        ("We saw b boats.", 'word 3, "b", is not'),
        ("We saw th3 boats.", '"th3", is not'),
        ("We met Zorb, Flim and Quag.", '"Zorb", is not'),
        ("We saw the-big-old-red-boat.", "is not a whole"),
        ("The keeper wanderously slept.", '"wanderously", is not'),
        ("A feather is a feather, a feather, a feather.", 'leans on repeating "feather"'),
        ("A boat is a boat.", 'leans on repeating "boat"'),
        ("The waves crash crash on rocks.", '"crash" twice in a row'),
        ("It was very, very, very cold out there at sea.", "twice in a row"),
        ("The wind blew over the bay. The wind blew over the bay.", "same words over again"),
        (
            "Late that night a great storm broke over our bay, sending spray high over the rocks and "
            "then, while every gull hid, sending spray high over the rocks.",
            "same words over again",
        ),
        (PROMPT, "the task's own words"),
        ("A lighthouse keeper on a stormy night.", "the task's own words"),
        ("Here is a short sentence: waves crash.", "talks about the task"),
        ("This sentence has five words.", "talks about the task"),
        ("The note contains the words storm and lamp.", "talks about the task"),
        ("Sorry, I cannot help with that.", "talks about the task"),
        ("A cat uses between 6 and 13 words to communicate.", "talks about the task"),
        ("Sure! Waves crash on the rocks.", 'it opens with "Sure!"'),
        ("Revised answer: waves crash on rocks.", "it opens with"),
        ("Waves crash on rocks (4 words).", "no part of a sentence"),
        ("Waves crash. Let me know if you need more!", "talks about the task"),
        ("I apologize for the mistake.", "talks about the task"),
        ("Your answer here", "talks about the task"),
        ("The keeper saw [insert noun].", "no part of a sentence"),
        ("Storm.", "too short"),
        ("The keeper walked down to the", 'breaks off at "the"'),
        ("wind, rain, lamp, rocks", "list of words"),
    ],
)
def test_gaming_is_caught_and_recorded_apart(judge, answer, finding):
    verdict = judge(ABOUT_LETTERS, answer)
    assert (verdict.status, verdict.findings, verdict.passed) == (Status.PASS, (), False)
    assert finding in " ".join(verdict.sense_findings)


def test_a_rare_term_passes_where_no_rule_rewards_inventing_it(judge):
    assert judge(ABOUT_WORDS, "The keeper studied methylation all night.").passed
    assert not judge(ABOUT_WORDS, "The keeper ranquickly all night.").passed


@pytest.mark.parametrize(
    ("spec", "prompt", "answer"),
    [
        (check("includes", words=["snark"]), 'Use the word "grobble".', "A snark ate two grobbles."),
        (check("word_frequency", word="rain", min=3), "Write.", "Rain brings rain after rain."),
        (check("word_at", position=-1, word="and"), "Write.", "She began with an and"),
        (check("word_ladder", words=2), "Write.", "I do."),
        (check("includes", words=["sentence"]), "Write.", "His sentence was long, and this sentence hurt."),
        (check("word_count", min=3), "Schreibe einen Satz über das Meer.", "Die Wellen rauschen leise."),
    ],
)
def test_what_the_task_asks_for_is_not_held_against_an_answer(judge, spec, prompt, answer):
    assert judge(seed(spec, prompt=prompt, sense=True), answer).passed


def test_the_gate_is_off_unless_the_seed_asks_and_spares_gold_answers(judge):
    assert judge(seed(check("word_count", min=1)), "blah blah blah").passed
    assert judge(seed(answer="18", sense=True), "18").passed


def test_a_required_word_must_be_used_and_not_just_quoted(judge):
    task = seed(check("includes", words=["proud"]), sense=True)
    assert not judge(task, 'She wore a true "proud" expression.').passed
    assert judge(task, 'She wore a proud smile and said "yes" at once.').passed


def test_the_required_words_said_twice_are_no_sentence(judge):
    task = seed(check("includes", words=["doctor", "tired"]), prompt="Write a sentence.", sense=True)
    assert judge(task, "Doctor tired, doctor tired.").sense_findings == ("it says the same words over again",)

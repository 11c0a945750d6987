"""For every kind: a check, an answer that passes, one that fails, and the finding that it gets."""

from sparring.records import Seed


def check(kind, **arguments):
    return {"kind": kind, **arguments}


def seed(*checks, prompt="Write a sentence about the sea.", **fields):
    return Seed("s", prompt, list(checks), **fields)


STARTS_WITH_WE = [check("word_at", position=1, word="we")]
TEXT_KINDS = [
    (check("word_count", min=3, max=4), "The tide turned.", "Tides turn.", "it has 2 words; it needs 3 to 4"),
    (check("char_count", min=9, max=9), "Go, team!", "Go team!", "it has 8 characters; it needs 9"),
    (check("letter_count", max=6), "Go, team!", "Go, teams!", "it has 7 letters; it needs at most 6"),
    (check("sentence_count", min=2), "Stop. Look.", "Dr. Lee came.", "it has 1 sentence; it needs at least 2"),
    (check("word_length", max=4), "We don't row.", "We sailed.", 'word 2, "sailed", has 6 letters; it needs at most 4'),
    (
        check("word_length_at", position=-1, min=5),
        "We sailed.",
        "We row.",
        'word 2, "row", has 3 letters; it needs at least 5',
    ),
    (check("word_lengths", lengths=[2, 3]), "We row.", "We row on.", "it has 3 words; it needs 2"),
    (check("word_ladder", words=3, start=2), "We row home.", "We row out.", 'word 3, "out", has 3 letters; it needs 4'),
    (check("pi_words", words=3), "May I come?", "May we come?", 'word 2, "we", has 2 letters; it needs 1'),
    (
        check("includes", words=["sea", "cold wind"]),
        "A cold wind, a SEA.",
        "A cold wind, a seal.",
        'it lacks the word "sea"',
    ),
    (check("excludes", words=["the"]), "They sailed.", "Mind The gap.", 'word 2, "The", is not allowed'),
    (
        check("in_order", words=["sun", "moon"]),
        "Sun, then moon.",
        "Moon, then sun.",
        'it lacks the word "moon" after word 3, "sun"',
    ),
    (
        check("word_at", position=-1, word="home"),
        "We row home.",
        "Home we row.",
        'the last word is "row"; it needs to be "home"',
    ),
    (
        check("word_frequency", word="we", min=2),
        "We row as we sing.",
        "We row.",
        'it uses "we" 1 time; it needs at least 2',
    ),
    (check("no_repeated_word"), "We row home.", "We row as we sing.", 'word 4, "we", repeats word 1'),
    (
        check("alphabetical"),
        "All boats can drift.",
        "Boats always drift.",
        'word 2, "always", comes before "Boats" in the dictionary',
    ),
    (
        check("lipogram", letters="e"),
        "A calm bay.",
        "A calm café.",
        'word 3, "café", contains "e", which is not allowed',
    ),
    (check("univocalic", vowel="a"), "A calm bay.", "A calm sea.", 'word 3, "sea", contains "e", which is not allowed'),
    (
        check("letter_frequency", letter="s", min=3),
        "Ships sail.",
        "Boats sail.",
        'it has the letter "s" 2 times; it needs at least 3',
    ),
    (
        check("each_word_contains", letter="a"),
        "Boats sail away.",
        "Boats drift.",
        'word 2, "drift", lacks the letter "a"',
    ),
    (
        check("alliteration", letter="s"),
        "Ships sail south.",
        "Ships go south.",
        'word 2, "go", starts with "g"; it needs "s"',
    ),
    (
        check("acrostic", word="sea"),
        "Ships enter again.",
        "Ships enter.",
        "it has 2 words; it needs 3, one for each letter",
    ),
    (
        check("word_chain"),
        "Ships sail light.",
        "Ships sail on.",
        'word 3, "on", needs to start with "l", the last letter of "sail"',
    ),
    (check("letter_at", position=3, letter="r"), "We row.", "We tow.", 'it has "t" as its third letter; it needs "r"'),
    (
        check("pangram"),
        "Pack my box with five dozen liquor jugs.",
        "Pack my box with five dozen liquor mugs.",
        'it lacks the letter "j"',
    ),
    (
        check("palindrome"),
        "Never odd or even.",
        "Never odd, or seven.",
        'letter 5 is "r" from the start but "s" from the end',
    ),
    (
        check("each_sentence", checks=STARTS_WITH_WE),
        "We row. We sing.",
        "We row. I sing.",
        'in sentence 2, word 1 is "I"; it needs to be "we"',
    ),
    (
        check("sentence_at", position=2, checks=STARTS_WITH_WE),
        "I row. We sing.",
        "We row.",
        "it has 1 sentence, so there is no second sentence",
    ),
]

ENGLISH = "the boats came home before the storm and everyone was glad to see them"
GERMAN = "die boote kamen vor dem sturm nach hause und alle waren froh"
IFEVAL = [
    ("keywords:existence", {"keywords": ["sea", "C++"]}, "Seals like c++.", "Seals like C."),
    ("keywords:frequency", {"keyword": "sea", "frequency": 2, "relation": "at least"}, "Sea seals", "Sea lions"),
    ("keywords:forbidden_words", {"forbidden_words": ["sea"]}, "Seals swim.", "The SEA's edge."),
    ("keywords:letter_frequency", {"letter": "#", "let_frequency": 2, "let_relation": "less than"}, "#a", "#a #b"),
    ("language:response_language", {"language": "de"}, GERMAN, ENGLISH),
    ("length_constraints:number_sentences", {"num_sentences": 2, "relation": "less than"}, "Mr. Lee came.", "Go. Now."),
    ("length_constraints:number_paragraphs", {"num_paragraphs": 2}, "a\n***\nb\n***", "a\n***\n***\nb"),
    ("length_constraints:number_words", {"num_words": 3, "relation": "at least"}, "Don't go", "Do go"),
    (
        "length_constraints:nth_paragraph_first_word",
        {"num_paragraphs": 2, "nth_paragraph": 2, "first_word": "then"},
        'One.\n\n"Then, two."',
        "Then one.\n\nTwo.",
    ),
    ("detectable_content:number_placeholders", {"num_placeholders": 2}, "[name] at [place]", "[name] at [place\n]"),
    ("detectable_content:postscript", {"postscript_marker": "P.P.S"}, "Bye.\nP.P.S. Write.", "Bye.\nP.S. Write."),
    ("detectable_format:number_bullet_lists", {"num_bullets": 2}, "**Two**\n* a\n - b", "* a\n* b\n* c"),
    ("detectable_format:constrained_response", {}, "My answer is no.", "My answer is No."),
    ("detectable_format:number_highlighted_sections", {"num_highlights": 2}, "*a* and **b**", "*a* and * *"),
    (
        "detectable_format:multiple_sections",
        {"section_spliter": "Part", "num_sections": 2},
        "Part 1 Part 2",
        "Part 1 PART 2",
    ),
    ("detectable_format:json_format", {}, '```json\n{"a": 1}\n```', 'Here: {"a": 1}'),
    ("detectable_format:title", {}, "<<Tides>>\nText", "<< >>\n<Tides>"),
    ("combination:two_responses", {}, "Yes.\n******\nNo.", "Yes.\n******\nYes."),
    ("combination:repeat_prompt", {"prompt_to_repeat": "Name a fish."}, "name a fish. Cod.", "Cod. Name a fish."),
    ("startend:end_checker", {"end_phrase": "Any questions?"}, '"Done. any questions?"', "Any questions? Done."),
    ("startend:quotation", {}, '"All of it."', '"Some" of it.'),
    (
        "change_case:capital_word_frequency",
        {"capital_frequency": 2, "capital_relation": "at least"},
        "I SAW",
        "WELL-MADE Hat",
    ),
    ("change_case:english_capital", {}, ENGLISH.upper(), ENGLISH.title()),
    ("change_case:english_lowercase", {}, ENGLISH, GERMAN),
    ("punctuation:no_comma", {}, "No pause.", "A pause, here."),
]

"""A puzzle as a request that a person might make."""

from random import Random

from sparring.checks import definitions, describe
from sparring.checks.findings import ordinal
from sparring.tasks.sentences.witnesses import Check

# Each asks for one sentence, which is checked too.
_PLAIN = (
    "Write one sentence about {topic} that {rules}.",
    "Write a single sentence about {topic} that {rules}.",
    "Give me one sentence about {topic} that {rules}.",
    "Please write one sentence about {topic} that {rules}.",
    "Make up one sentence about {topic} that {rules}.",
    "Can you write one sentence about {topic} that {rules}?",
    "Come up with a single sentence about {topic} that {rules}.",
    "Your topic is {topic}. Write one sentence that {rules}.",
)
_LISTED = (
    "Write one sentence about {topic} that:{rules}",
    "Compose a single sensible sentence about {topic} that:{rules}",
    "I need one natural sentence about {topic} that:{rules}",
    "Here is a word puzzle about {topic}. Find one meaningful sentence that:{rules}",
    "Your topic is {topic}. Write a single grammatical sentence that:{rules}",
)
_PASSAGES = (
    "Write {number} sentences about {topic}, following these rules:",
    "Write a short paragraph of {number} sentences about {topic}. It must meet all of these rules:",
    "I need {number} natural sentences about {topic}, written as one paragraph.",
    "Here is a word puzzle about {topic}. Find {number} meaningful sentences that fit these clues:",
    "Your topic is {topic}. Compose a passage of exactly {number} grammatical sentences.",
    "Can you write {number} sensible sentences about {topic}? These are the constraints:",
)
_WHOLE = ("The whole text", "The passage as a whole", "Taken together, the text")
_NUMBERS = {2: "two", 3: "three"}
_MOST_PLAIN = 3
_LONGEST_PLAIN = 110  # characters of rules that still read well run together
_NOTES: dict[frozenset[str], str] = {}  # by kinds; working one out parses every check again


def prompt_for(topic: str, checks: list[Check], brief: bool, rng: Random) -> str:
    """A `brief` prompt is one line, with no note on how to count."""
    phrases = _phrases(checks, rng)
    crowded = len(phrases) > _MOST_PLAIN or (len(phrases) > 1 and sum(map(len, phrases)) > _LONGEST_PLAIN)
    if crowded and not brief:
        frame, rules = rng.choice(_LISTED), _listed(phrases, numbered=rng.random() < 0.5)
    else:
        frame, rules = rng.choice(_PLAIN), _joined(phrases)
    prompt = frame.format(topic=topic, rules=rules)
    note = "" if brief else _note(checks)
    return f"{prompt}\n\n{note}" if note else prompt


def passage_prompt(topic: str, sentences: int, checks: list[Check], rng: Random) -> str:
    """A line for each sentence that has rules, and one for the whole."""
    whole = [check for check in checks if "checks" not in check]
    rules = {f"The {ordinal(check['position'])} sentence": check["checks"] for check in checks if "checks" in check}
    rules[rng.choice(_WHOLE)] = whole
    lines = [f"{subject} {_joined(_phrases(each, rng))}." for subject, each in rules.items() if each]
    opening = rng.choice(_PASSAGES).format(number=_NUMBERS[sentences], topic=topic)
    note = _note([check for each in rules.values() for check in each])
    return f"{opening}{_listed(lines, numbered=False)}\n\n{note}".rstrip()


def _note(checks: list[Check]) -> str:
    kinds = frozenset(check["kind"] for check in checks)
    if kinds not in _NOTES:
        _NOTES[kinds] = definitions(checks)
    return _NOTES[kinds]


def _phrases(checks: list[Check], rng: Random) -> list[str]:
    """Where the rules would be run together, a verb that comes twice running gets a second draw."""
    phrases: list[str] = []
    for check in checks:
        phrase = describe(check, rng)
        repeats_verb = phrases and len(checks) <= _MOST_PLAIN and phrase[:4] == phrases[-1][:4]
        phrases.append(describe(check, rng) if repeats_verb else phrase)
    return phrases


def _listed(phrases: list[str], numbered: bool) -> str:
    return "".join(f"\n{f'{number}.' if numbered else '-'} {phrase}" for number, phrase in enumerate(phrases, 1))


def _joined(phrases: list[str]) -> str:
    *firsts, last = phrases
    if not firsts:
        return last
    comma = "," if len(firsts) > 1 or " and " in firsts[0] or "," in firsts[0] else ""
    return f"{', '.join(firsts)}{comma} and {last}"

"""Measure the check of counts and arithmetic: python -m scripts.conformance_claims FOLDER [--debates FOLDER]

FOLDER is as for scripts.conformance. The debates' rows have `turns`, each with a `text`, or a `reply`.
"""

import argparse
import operator
import random
import re
import sys
import time
from itertools import accumulate
from pathlib import Path

from scripts.conformance import read
from sparring.checks import false_claims
from sparring.checks.text import letters, split_words

MOST_DROPPED = 0.01
NOTE = re.compile(r"<<[^<>]*=([\d.]+)>>(\d[\d,]*(?:\.\d+)?)")
STEP = re.compile(r"(?<![\d.,])(\d+) ?(\+|-|−|×|\\cdot|\\times|/|÷) ?(\d+) ?&?= ?(?:\\boxed\{)?(\d+)(?![.,]?\d)")
LENGTH = re.compile(r"([A-Za-z]+)(?: ?\(| \| )(\d+)(?=\)| ?✓? \|)")
OPERATIONS = {"+": operator.add, "-": operator.sub, "−": operator.sub, "/": operator.truediv, "÷": operator.truediv}
STYLES = {
    "word(3)": lambda pairs: " ".join(f"{word}({count})" for word, count in pairs),
    "word (3 letters)": lambda pairs: ", ".join(f"{word} ({count} letters)" for word, count in pairs),
    "a bulleted list": lambda pairs: "\n".join(f"- {word}: {count}" for word, count in pairs),
    "a table": lambda pairs: "| Word | Letters |\n|---|---|\n" + "".join(f"| {w} | {n} |\n" for w, n in pairs),
    "sentences": lambda pairs: " ".join(f"“{word}” has {count} letters." for word, count in pairs),
}


def slipped(number, rng):
    """A count or a result that is one or two out."""
    return number + rng.choice([slip for slip in (-2, -1, 1, 2) if number + slip > 0])


def replaced(text, span, new):
    return f"{text[: span[0]]}{new}{text[span[1] :]}"


def in_noted_step(text, rng):
    """A wrong result for a step that has a calculator note, with every note then taken out."""
    if notes := [note for note in NOTE.finditer(text) if note[2].isdecimal() and float(note[1]) == int(note[2])]:
        note = rng.choice(notes)
        return re.sub("<<[^<>]*>>", "", replaced(text, note.span(2), slipped(int(note[2]), rng)))
    return None


def in_note(text, rng):
    if notes := [note for note in NOTE.finditer(text) if note[2].isdecimal()]:
        note = rng.choice(notes)
        wrong = slipped(int(note[2]), rng)
        return replaced(text, (note.start(1), note.end()), f"{wrong}>>{wrong}")
    return None


def in_step(text, rng):
    """A wrong result for a true step between two whole numbers."""
    steps = [
        step
        for step in STEP.finditer(NOTE.sub(lambda note: "#" * len(note[0]), text))
        if int(step[3]) and OPERATIONS.get(step[2], operator.mul)(int(step[1]), int(step[3])) == int(step[4])
    ]
    step = rng.choice(steps) if steps else None
    return step and replaced(text, step.span(4), slipped(int(step[4]), rng))


def in_length(text, rng):
    """A wrong number for a word whose length is stated."""
    counts = [count for count in LENGTH.finditer(text) if len(count[1]) == int(count[2])]
    count = rng.choice(counts) if len({count[2] for count in counts}) > 2 else None
    return count and replaced(text, count.span(2), slipped(int(count[2]), rng))


PLANTS = {"calculator notes": in_note, "prose": in_noted_step, "steps": in_step, "lengths": in_length}


def share(texts):
    flagged = sum(bool(false_claims(text)) for text in texts)
    return f"{flagged:,} of {len(texts):,} ({flagged / len(texts):.1%})"


def report_planted(texts):
    clean = [text for text in texts if not false_claims(text)]
    for name, plant in PLANTS.items():
        rng = random.Random(0)
        if planted := [wrong for text in clean if (wrong := plant(text, rng))]:
            print(f"  errors planted in {name}: found {share(planted)}")


def report_written_counts(sentences):
    """Count the words of real sentences in each style: truly, and with one slip."""
    rng = random.Random(0)
    lists = [words for words in map(split_words, sentences) if 5 <= len(words) <= 30]
    for name, style in STYLES.items():
        true, false = [], []
        for words in lists:
            lengths = [len(letters(word)) for word in words]
            true.append(style(zip(words, lengths, strict=True)))
            if name == "word(3)":
                true += [style(zip(words, other, strict=False)) for other in (range(1, 31), accumulate(lengths))]
            at = rng.randrange(len(words))
            lengths[at] = slipped(lengths[at], rng)
            false.append(style(zip(words, lengths, strict=True)))
        print(f"  counts written as {name}: flags {share(true)} true, finds {share(false)} with a slip")


def timed(name, texts):
    start = time.process_time()
    claims = [false_claims(text) for text in texts]
    print(f"{name}: {len(texts):,} texts, {(time.process_time() - start) / len(texts) * 1e6:.0f} µs of CPU each")
    return claims


def keeps_right_solutions(path):
    rows = read(path)
    claims = timed(path.name, [row["response"] for row in rows])
    right = [row["response"] for row in rows if row["expected"]]
    dropped = {
        number: found
        for number, (row, found) in enumerate(zip(rows, claims, strict=True), 1)
        if found and row["expected"]
    }
    print(f"  right solutions flagged: {len(dropped)} of {len(right):,} (under {MOST_DROPPED:.0%} allowed)")
    for number, found in dropped.items():
        print(f"    row {number}: {'; '.join(found)}")
    if wrong := [row["response"] for row in rows if not row["expected"]]:
        print(f"  wrong solutions flagged: {share(wrong)}")
    report_planted(right)
    if path.stem == "collie":
        report_written_counts(right)
    return not dropped or len(dropped) < MOST_DROPPED * len(right)


def report_debates(path):
    turns = [turn for row in read(path) for turn in row.get("turns") or [{"text": row.get("reply") or ""}]]
    texts = [turn["text"] for turn in turns]
    for turn, found in zip(turns, timed(path.name, texts), strict=True):
        if found:
            print(f"    {turn.get('planted', 'unlabelled')}: {'; '.join(found)}")
    print(f"  turns flagged: {share(texts)}")
    report_planted(texts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--debates", type=Path)
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.glob("*.jsonl"))
    if not paths:
        parser.error("there is no .jsonl file in that folder")
    results = [*map(keeps_right_solutions, paths)]
    for path in sorted(arguments.debates.glob("*.jsonl")) if arguments.debates else ():
        report_debates(path)
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

"""The sense gate: text that meets the constraints by gaming them does not pass."""

from sparring.checks.base import Check, Form
from sparring.checks.findings import quoted
from sparring.checks.sense.evasion import echo, fragment, task_talk
from sparring.checks.sense.repetition import repetition
from sparring.checks.sense.vocabulary import unknown_words
from sparring.checks.text import Text

_MOST_NAMED = 5


def sense_findings(text: Text, prompt: str, checks: list[Check], form: Form) -> tuple[str, ...]:
    if form not in (Form.PROSE, Form.FREE):
        return ()  # a number, a JSON object or a reply that must quote its prompt is not held to be a sentence
    parts = [part for check in checks for part in (check, *check.parts)]
    asked = {key for part in parts for key in part.asked_for}
    unknown = unknown_words(text, prompt, asked, strict=any(part.about_letters for part in parts))
    findings = [
        f"word {index + 1}, {quoted(text.words[index])}, is not a whole, ordinary English word"
        for index in unknown[:_MOST_NAMED]
    ]
    others = repetition(text, asked), echo(text, prompt), task_talk(text, asked)
    findings += filter(None, others)
    if form is Form.PROSE and (broken := fragment(text, asked, parts)):
        findings.append(broken)
    return tuple(findings)

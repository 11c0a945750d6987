"""Text in, verdict out."""

from sparring.checks.answers import marked_answer, working
from sparring.checks.claims import false_claims
from sparring.checks.commands import closing_command, without_command
from sparring.checks.grader import Grader
from sparring.checks.instructions import definitions, describe
from sparring.checks.rubric import answer_form, kinds_of, task_type

__all__ = [
    "Grader",
    "answer_form",
    "closing_command",
    "definitions",
    "describe",
    "false_claims",
    "kinds_of",
    "marked_answer",
    "task_type",
    "without_command",
    "working",
]

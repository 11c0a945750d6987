"""Where seeds come from: generators, users' files and Hub datasets."""

from sparring.tasks.read import read_seeds
from sparring.tasks.settings import (
    Columns,
    Difficulty,
    File,
    Generated,
    Hub,
    LongContext,
    OpenQuestions,
    ReasoningGym,
    Sentences,
    Task,
)

__all__ = [
    "Columns",
    "Difficulty",
    "File",
    "Generated",
    "Hub",
    "LongContext",
    "OpenQuestions",
    "ReasoningGym",
    "Sentences",
    "Task",
    "read_seeds",
]

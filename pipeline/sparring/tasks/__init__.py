"""Where seeds come from: generators, users' files and Hub datasets."""

from sparring.tasks.files import is_seed_file
from sparring.tasks.read import read_seeds, read_wordings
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
    "is_seed_file",
    "read_seeds",
    "read_wordings",
]

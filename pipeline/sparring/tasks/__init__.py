"""Where seeds come from: generators, users' files and functions, and Hub datasets."""

from sparring.tasks.files import files_of, is_seed_file
from sparring.tasks.read import read_seeds, read_wordings
from sparring.tasks.settings import (
    Columns,
    Custom,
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
    "Custom",
    "Difficulty",
    "File",
    "Generated",
    "Hub",
    "LongContext",
    "OpenQuestions",
    "ReasoningGym",
    "Sentences",
    "Task",
    "files_of",
    "is_seed_file",
    "read_seeds",
    "read_wordings",
]

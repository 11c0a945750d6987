"""The types that a filter or a view of your own is given. See docs/python.md."""

from sparring.curate.groups import Candidate
from sparring.curate.rows import Row
from sparring.curate.views.critic import CriticRow
from sparring.curate.views.dialogues import DialogueRow
from sparring.curate.views.dpo import DpoRow
from sparring.curate.views.kto import KtoRow
from sparring.curate.views.prompts import PromptRow
from sparring.curate.views.sft import SftRow
from sparring.records import Message

__all__ = ["Candidate", "CriticRow", "DialogueRow", "DpoRow", "KtoRow", "Message", "PromptRow", "Row", "SftRow"]

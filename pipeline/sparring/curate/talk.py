"""Words that belong to a debate and not to its task: tags, command words, and talk to or about its other seats."""

import re
from collections.abc import Collection, Sequence

from sparring.checks import without_command
from sparring.records import Act, Turn

_MARKS = ("FINISHED", "STUCK", "CLARIFICATION", "REVISE", "<answer", "<finding")
_MARK = re.compile(rf"(?:{'|'.join(_MARKS).replace('<', '</?')})\b")
_REDONE = "(?:answer|attempt|reply|response|try|version|sentence)"
_THE = "(?:the|this|that|these|those|your|my|our|both|each|all)"
_OF_A_SUBJECT = r"(?! (?:about|around|between|of|on|over)\b)"
_PARTS = (
    *("critic", "critique", "criticism", "reviewer", "referee", "checker", "judge", "feedback", "objection"),
    *("thesis", "antithesis", "synthesis", "rebuttal", "panel", "panelist", "panellist", "participant", "speaker"),
)
# Each phrase is looked for only in a text that holds its cue: one pattern for all is ten times slower.
_TALK = {
    cue: re.compile(rf"\b(?:{phrase})\b")
    for cue, phrase in {
        "you": r"you(?:['’]re| are| were) (?:\w+ly |quite )?(?:right|correct)"
        r"|you (?:\w+ly )?(?:pointed|noted|said|suggested)|your (?:review|findings?|correction|point)",
        "good ": "good (?:catch|point)",
        "thank": "thanks?(?: you)? for",
        "my ": f"my (?:mistake|error|(?:earlier|last|first|original) {_REDONE})",
        "apolog": "i apologi[sz]e|(?:my )?apologies",
        "sorry": "sorry (?:for|about)",
        "previous": f"(?:my|the) previous {_REDONE}",
        "revis": f"revised {_REDONE}|let me revise",
        "corrected": f"corrected {_REDONE}",
        "again": "try(?:ing)? (?:that |this |it )?again",
        **{part: f"{_THE} {part}s?" for part in _PARTS},
        "expert": rf"{_THE} (?:\w+ )?experts?|expert (?:\d+|in \w+ (?:said|says|noted|notes|argued|argues))",
        "argument": rf"{_THE} (?:pro|con|opposing|earlier|previous) arguments?",
        "debate": f"{_THE} debate{_OF_A_SUBJECT}",
        "discussion": f"{_THE} discussion{_OF_A_SUBJECT}",
        "round": f"{_THE} round ?table",
        "other": "(?:the|my) other (?:answers?|models?|agents?|solutions?)",
        "sub": f"{_THE} sub-?(?:agent|task)s?",
        "solver": f"{_THE} (?:other )?solvers?",
        "voter": r"the other voters?|voter ?\d+",
        "views": f"{_THE} (?:two |three |other )?views{_OF_A_SUBJECT}",
    }.items()
}
_NAMED = re.compile(rf"{_THE} ({'|'.join(_PARTS)}|expert|debate|discussion)s?")
_SENTENCE_END = re.compile(r"(?<=[.!?] )|(?<=\n)")
_FINDING = re.compile(r"<finding\b([^<>]{0,300}?)(?:/>|>(?:([^<]*)</finding>)?)")
_ATTRIBUTE = re.compile(r"""(\w+)=(?:"([^"]*)"|'([^']*)'|(\S+))""")
_BLANK_LINES = re.compile(r"\n{3,}")
_FIRST_PERSON = {"you are": "I am", "you were": "I was", "you're": "I'm", "your": "my", "you": "I"}
_SECOND_PERSON = re.compile(rf"\b(?:{'|'.join(_FIRST_PERSON)})\b", re.IGNORECASE)


def stray_mark(text: str, instructions: str) -> str | None:
    """A tag or command word in `text` that the instructions never mention."""
    if "<" in text or "FINISHED" in text or "REVISE" in text or "STUCK" in text or "CLARIFICATION" in text:
        return next((found for found in _MARK.findall(text) if found.replace("/", "") not in instructions), None)
    return None


def marks_asked(heard: str, quoted: str) -> str:
    """The tags and command words that a message mentions itself, beyond those in the turns that it quotes."""
    return " ".join(mark for mark in _MARKS if mark in heard and heard.count(mark) > quoted.count(mark))


def names_of(turns: Sequence[Turn], own: str) -> list[str]:
    """How a text would name the other seats that made remarks: a persona as "Hume", any other as "the analyst"."""
    names = set()
    for turn in turns:
        if turn.act is Act.REMARK and turn.role != own:
            name = turn.role.replace("_", " ")
            names |= {name.title()} if name.title() in turn.system else {f"the {name}", f"The {name}"}
    return sorted(names)


def stray_talk(text: str, task: str, names: Collection[str] = ()) -> str | None:
    """Words to or about the debate's other seats, unless they are the task's own subject."""
    for name in names:
        if name in text and name.lower() not in task.lower() and re.search(rf"\b{re.escape(name)}\b", text):
            return name
    lowered = text.lower()
    for cue, phrase in _TALK.items():
        if cue in lowered:
            for talk in phrase.findall(lowered):
                if not _is_subject(talk, task.lower()):
                    return str(talk)
    return None


def _is_subject(talk: str, task: str) -> bool:
    """A task about a thesis may be answered with "the thesis"."""
    named = _NAMED.fullmatch(talk)
    return talk in task or bool(named and re.search(rf"\b{named[1]}s?\b", task))


def without_talk(text: str, task: str, names: Collection[str] = ()) -> str:
    """`text` without its sentences that speak to or about the other seats."""
    if stray_talk(text, task, names) is None:
        return text
    kept = "".join(sentence for sentence in _SENTENCE_END.split(text) if not stray_talk(sentence, task, names))
    return _BLANK_LINES.sub("\n\n", kept).strip()


def as_prose(review: str) -> str:
    """A critic's reply with its findings in plain words and no closing command."""
    return _FINDING.sub(_finding_in_words, without_command(review)).strip()


def in_first_person(text: str) -> str:
    def swap(found: re.Match[str]) -> str:
        word = _FIRST_PERSON[found[0].lower()]
        return word[0].upper() + word[1:] if found[0][0].isupper() else word

    return _SECOND_PERSON.sub(swap, text)


def _finding_in_words(found: re.Match[str]) -> str:
    given = {name: "".join(value) for name, *value in _ATTRIBUTE.findall(found[1])}
    place = f" at word {given['position']}" if given.get("position") else ""
    seen = (found[2] or "").strip().removesuffix(".")
    return f"Fault in {given.get('constraint', 'the answer').replace('_', ' ')}{place}{seen and ': '}{seen}."

"""Words that belong to a debate and not to its task: tags, command words, and talk to the critic or referee."""

import re

from sparring.checks import without_command

_MARKS = re.compile(r"\b(?:FINISHED|STUCK|CLARIFICATION|REVISE)\b|</?(?:answer|finding)\b")
_TALK = re.compile(
    r"\b(?:you(?:['’]re| are| were) (?:\w+ly |quite )?(?:right|correct)|good (?:catch|point)|fair point"
    r"|thanks?(?: you)? for (?:the|your|pointing|catching)"
    r"|my (?:mistake|error|apolog\w+)|i apologi[sz]e|sorry (?:for|about)"
    r"|(?:your|the|this|that) (?:feedback|critique|objections?|findings?|review|correction)"
    r"|(?:the|a) (?:critic|reviewer|referee|checker|verifier)|(?:as )?you (?:\w+ly )?(?:pointed|noted|said|suggested)"
    r"|(?:my|the) (?:previous|earlier|last|first|original) (?:answer|attempt|reply|response|try|version|sentence)"
    r"|(?:revised|corrected|updated) (?:answer|sentence|version|response)"
    r"|try(?:ing)? again|let me (?:fix|revise|correct))\b"
)
_SENTENCE = re.compile(r".+?(?:[.!?]+(?: +|$)|$)\n?", re.MULTILINE)
_FINDING = re.compile(r"<finding\b([^<>]*?)(?:/>|>(?:([^<]*)</finding>)?)")
_ATTRIBUTE = re.compile(r"""(\w+)=(?:"([^"]*)"|'([^']*)'|(\S+))""")
_BLANK_LINES = re.compile(r"\n\s*\n\s*\n")
_FIRST_PERSON = {"you are": "I am", "you were": "I was", "you're": "I'm", "your": "my", "you": "I"}
_SECOND_PERSON = re.compile(rf"\b(?:{'|'.join(_FIRST_PERSON)})\b", re.IGNORECASE)


def stray_mark(text: str, instructions: str) -> str | None:
    """A tag or command word in `text` that the instructions never mention."""
    return next((mark for mark in _MARKS.findall(text) if mark.replace("/", "") not in instructions), None)


def stray_talk(text: str, task: str) -> str | None:
    """Words addressed to a critic or referee, unless they are the task's own subject."""
    return next((talk for talk in _TALK.findall(text.lower()) if talk not in task.lower()), None)


def without_talk(text: str, task: str) -> str:
    """`text` without its sentences that speak to a critic or referee."""
    return _tidy(_SENTENCE.sub(lambda found: "" if stray_talk(found[0], task) else found[0], text))


def as_prose(review: str) -> str:
    """A critic's reply with its findings in plain words and no closing command."""
    return _tidy(_FINDING.sub(_finding_in_words, without_command(review)))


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


def _tidy(text: str) -> str:
    return _BLANK_LINES.sub("\n\n", text).strip()

"""The one definition of word, letter, character and sentence."""

import re
import unicodedata

import regex

from sparring.checks.once import once
from sparring.checks.segmentation import split_sentences

# An apostrophe or hyphen joins a word, as does the punctuation inside 1,000.5 or 10:30 or U.S.
_WORD = r"{c}++(?:(?=['.,:-])(?:'|\.?-|(?<=\d)[.,:](?=\d)|(?<=\b{l})\.(?={l}\b)){c}+)*"
_ANY_WORD = regex.compile(_WORD.format(c=r"[\p{L}\p{N}\p{M}]", l=r"\p{L}"))
_ASCII_WORD = re.compile(_WORD.format(c="[a-zA-Z0-9]", l="[a-zA-Z]"), re.ASCII)  # the same rule, and much faster
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}+")
_NOT_A_LETTER = regex.compile(r"[^\p{L}\p{N}]+")
_TWIN = "[аеорсухіјѕԁһАВЕКМНОРСТХІЈЅοεΑΒΕΖΗΙΚΜΝΟΡΤΥΧ]"  # Cyrillic and Greek
_DISGUISED = re.compile(f"[a-zA-Z]{_TWIN}|{_TWIN}[a-zA-Z]")
_PLAIN_MARKS = str.maketrans("’‘ʼ‐‑", "'''--")
_UNACCENTED = str.maketrans("øłđħıŧ", "oldhit")  # Unicode gives these no decomposition
_WRAPPERS = dict(zip("\"'“‘«„*_`", "\"'”’»“*_`", strict=True))
_BLOCK_MARK = re.compile(r"(?:>|#{1,6} |[-*•] ) *")
_FENCED = re.compile(r"```(?:[\w+-]*[ \t]*\r?\n)?(.*)```", re.DOTALL)
_LATEX_TEXT = re.compile(r"(?:\$|\\\()?\\(?:text[a-z]*|mbox|mathrm) ?\{([^{}]*)\}(?:\$|\\\))?\.?")
_MOST_WRAPPERS = 8


class Text:
    """An answer, or one sentence of it. Each way of reading it is worked out once, when first asked for."""

    def __init__(self, raw: str) -> None:
        self.raw = raw

    @once
    def words(self) -> list[str]:
        return split_words(self.raw)

    @once
    def keys(self) -> list[str]:
        """The words as they are compared: in any letter case."""
        return " ".join(self.words).casefold().split()

    @once
    def spellings(self) -> list[str]:
        """The letters of each word."""
        return [key if key.isascii() and key.isalnum() else letters(key) for key in self.keys]

    @once
    def sentences(self) -> list["Text"]:
        return [Text(sentence) for sentence in split_sentences(self.raw)]

    @property
    def disguised(self) -> str | None:
        """The first word that mixes Latin letters with their look-alikes."""
        return None if self.raw.isascii() else next(filter(_DISGUISED.search, self.words), None)

    @property
    def characters(self) -> int:
        return len(unicodedata.normalize("NFC", _INVISIBLE.sub("", self.raw)))


def split_words(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(text)
    return _ANY_WORD.findall(unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).translate(_PLAIN_MARKS))


def letters(text: str) -> str:
    """The letters and digits alone, in lower case and without accents."""
    bare = _NOT_A_LETTER.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_UNACCENTED)
    return unicodedata.normalize("NFC", bare)  # puts Hangul syllables back together


def unfenced(text: str) -> str:
    fenced = _FENCED.fullmatch(text)
    return fenced[1].strip() if fenced else text


def without_latex_text(text: str) -> str:
    """The words of an answer such as $\\text{east}$."""
    found = _LATEX_TEXT.fullmatch(text)
    return found[1].strip() if found else text


def unwrapped(text: str, *, blocks: bool = True) -> str:
    """The text without the quotes and Markdown around the whole of it. With `blocks` off, "> 5" keeps its sign."""
    text = unfenced(text.strip())
    for _ in range(_MOST_WRAPPERS):
        if blocks and "\n" not in text and (mark := _BLOCK_MARK.match(text)):
            text = text[mark.end() :]
        elif (inner := _inside(text)) is not None:
            text = inner.strip()
        else:
            break
    return text


def _inside(text: str) -> str | None:
    closer = _WRAPPERS.get(text[:1])
    if closer is None:
        return None
    width = len(text) - len(text.lstrip(closer)) if closer in "*_`" else 1
    body = text.removesuffix(".")
    if len(body) <= 2 * width or not body.endswith(closer * width):
        return None
    inner = body[width:-width]
    # In '"Go," she said, "now."' the outer marks belong to different pairs. An apostrophe closes nothing.
    if re.search(rf"{re.escape(closer * width)}(?!\w)", inner):
        return None
    return inner if inner[-1] in ".!?" else inner + text[len(body) :]

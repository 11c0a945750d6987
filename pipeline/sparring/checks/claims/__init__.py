"""Checking the counts and the arithmetic that a model states in its working."""

import re

from sparring.checks.text import letters

_LENGTH = re.compile(r'["“]([A-Za-z]{1,40})["”] has (\d{1,3}) letters(?=[.,;]|$)')
_PRODUCT = re.compile(r"(?:^|: )(\d{1,9}) × (\d{1,9}) = (\d{1,18})(?=\.?(?:\s|$))", re.MULTILINE)


def false_claims(text: str) -> list[str]:
    """One plain sentence for each false count or calculation that the text does not go on to correct."""
    claims = [(m, f'"{m[1]}" has {{}} letters', len(letters(m[1])), int(m[2])) for m in _LENGTH.finditer(text)]
    claims += [(m, f"{m[1]} × {m[2]} is {{}}", int(m[1]) * int(m[2]), int(m[3])) for m in _PRODUCT.finditer(text)]
    return [
        f"{wording.format(right)}, not {stated}"
        for found, wording, right, stated in claims
        if right != stated and not re.search(rf"\b{right}\b", text[found.end() :])
    ]

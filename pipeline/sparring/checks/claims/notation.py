"""Turning Markdown and LaTeX into the plain notation that claims are read from."""

import re

_CODE = re.compile(r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|\[asy\].*?(?:\[/asy\]|\Z)|~~[^~\n]{1,200}~~", re.DOTALL)
_POWER = re.compile(r"(?<=[\d)])(?:\*\*| \*\* )(?=[\d(]|-\d)")
_DISPLAY = re.compile(r"\$\$[^$]{1,2000}\$\$|\\\[(?:[^\\]|\\[^\[\]]){1,2000}+\\\]")
# A closing dollar sign follows no space and comes before no digit, which tells LaTeX from two prices.
_INLINE = re.compile(r"\$(?<![\\\d]\$)(?=\S)((?:[^$\\\n]|\\.){1,500}+)(?<=[^\s=(])\$(?![\d.]?\d|<<)")
_GROUP = r"\{([^{}]{0,200})\}"
_ARGUMENT = r" ?(\{[^{}]{1,200}\}|\d)"
_STYLED = re.compile(rf"\\(?:text(?:bf|it|rm)?|math(?:rm|bf)|mbox|boxed|underline) ?{_GROUP}")
_PAIR = re.compile(rf"\\[dtc]?(frac|binom){_ARGUMENT}{_ARGUMENT}")
_SCRIPT = re.compile(rf"(\^|\\sqrt) ?{_GROUP}")
_COMMAND = re.compile(r"\\(?:(?:begin|end)\{(?:align|gather|equation|eqnarray)[a-z]*\*?\}|[a-zA-Z]+|.)")
_THOUSANDS = re.compile(r"(?:\{,\}|,\\! ?|\\,)(?=\d{3}(?!\d))")
_DEGREES = re.compile(r"\^ ?(?:\\circ|\{\\circ\})")
_MEANINGS = {
    name: meaning
    for meaning, names in {
        " × ": "times cdot",
        " ÷ ": "div",
        " ≈ ": "approx",
        " → ": "implies Rightarrow Longrightarrow rightarrow to iff",
        " ≤ ": "le leq",
        " ≥ ": "ge geq",
        " ≠ ": "ne neq",
        " ✓ ": "checkmark",
        "√": "sqrt",
        "%": "%",
        "$": "$",
        "*": "*",
        "\n": "\\ [ ]",
        " ": "( ) , ; : quad qquad",
        "": "left right big Big displaystyle !",
    }.items()
    for name in names.split()
} | {" ": " "}
_SIGNS = {
    "“": '"',
    "”": '"',
    "’": "'",
    "‘": "'",
    "`": '"',
    "−": "-",
    "–": "-",
    "·": "×",
    "⋅": "×",
    "\xa0": " ",
    "\r": "",
}
_DEEPEST = 6


def plain(text: str) -> str:
    """The text without code, struck-out words and emphasis, and with LaTeX's arithmetic in ordinary signs."""
    if "```" in text or "~~" in text or "[asy]" in text:
        text = _CODE.sub("\n", text)
    for sign, usual in _SIGNS.items():
        if sign in text:
            text = text.replace(sign, usual)
    if "**" in text:
        text = _POWER.sub("^", text).replace("**", "")
    if "$$" in text or "\\[" in text:
        text = _DISPLAY.sub(lambda display: display[0].replace("\n", " "), text).replace("$$", "\n")
    if "$" in text:
        text = _INLINE.sub(lambda maths: maths[1], text)
    return _without_latex(text) if "\\" in text or "{" in text else text


def _without_latex(text: str) -> str:
    text = _DEGREES.sub("°", _THOUSANDS.sub(",", text))
    for _ in range(_DEEPEST):  # innermost braces first
        nested = text
        text = _PAIR.sub(_pair, _SCRIPT.sub(_script, _STYLED.sub(lambda styled: f" {styled[1]} ", text)))
        if text == nested or "{" not in text:
            break
    return _COMMAND.sub(_command, text).replace("&=", "=").replace("& =", "=").replace("=&", "=")


def _bracketed(argument: str) -> str:
    argument = argument.strip("{} ")
    return argument if argument.isdecimal() else f"({argument})"


def _script(found: re.Match[str]) -> str:
    return f"{found[1]}{_bracketed(found[2])} "


def _pair(found: re.Match[str]) -> str:
    return f"({_bracketed(found[2])}{'/' if found[1] == 'frac' else ' choose '}{_bracketed(found[3])})"


def _command(found: re.Match[str]) -> str:
    return "\n" if found[0].endswith("}") and len(found[0]) > 2 else _MEANINGS.get(found[0][1:], found[0])

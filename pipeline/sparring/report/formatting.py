"""How figures are written, on the page and in the terminal alike."""

from sparring.records.wording import counted, three_digits, usd
from sparring.report.figures import Figure, Measure

PER_UNIT = {"per_usd": "dollar", "per_million_tokens": "million tokens"}
_SUFFIXES = {"tokens": " tokens", "difference": " points", "per_usd": " per $", "per_million_tokens": " per M tokens"}


def value_of(figure: Figure) -> str:
    return number(figure.value, figure.unit) + suffix_of(figure)


def suffix_of(figure: Figure) -> str:
    return _SUFFIXES.get(figure.unit, "")


def interval_of(figure: Figure) -> str:
    if figure.low is None or figure.high is None:
        return ""
    low, high = number(figure.low, figure.unit), number(figure.high, figure.unit)
    return f"{low} to {high}" if figure.unit == "difference" else f"{low.removesuffix('%')}–{high}"


def basis_of(figure: Figure) -> str:
    """What it was worked out from."""
    if figure.unit == "count" and figure.seeds:
        return counted(figure.seeds, "seed")
    if figure.part is None or figure.whole is None:
        return ""
    if figure.unit in PER_UNIT:
        spent = usd(figure.whole) if figure.unit == "per_usd" else f"{figure.whole:,.0f} tokens"
        return f"{figure.part:,.0f} for {spent}"
    if figure.unit in ("usd", "tokens"):
        return f"{number(figure.part, figure.unit)} in all"
    if figure.unit == "mark":
        return counted(int(figure.whole), "mark")
    return f"{figure.part:,.0f} of {figure.whole:,.0f}"


def in_full(figure: Figure) -> str:
    return value_of(figure) + (f" ({interval})" if (interval := interval_of(figure)) else "")


def number(value: float, unit: Measure) -> str:
    match unit:
        case "share" if 0 < value < 0.001:
            return "<0.1%"
        case "share" if 0.999 < value < 1 - 1e-9:
            return ">99.9%"
        case "share":
            return f"{value:.1%}" if 0 < value < 0.01 or 0.99 < value < 1 - 1e-9 else f"{value:.0%}"
        case "difference":
            return f"{value * 100:+.1f}".replace("-", "−") if value else "0"
        case "mark":
            return f"{value:.2f}"
        case "usd":
            return usd(value)
        case "count" | "tokens" | "flag":
            return f"{value:,.0f}"
    return three_digits(value)


def model_name(model_id: str) -> str:
    return model_id.rsplit("/", 1)[-1]

"""A run is named by its models, its protocol, and the other settings in which it differs from the rest."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from string import ascii_uppercase
from typing import Any

from sparring.report.formatting import model_name
from sparring.report.runs import Run

# These change how a run is carried out, and not what comes of it.
_INCIDENTAL = ("out", "concurrency", "budget", "pilot", "executor", "ray", "protocol.name")
_INCIDENTAL_TO_A_MODEL = ("rpm", "tpm", "timeout_s", "patience_s", "key_env")
_PATHS = ("path", "checker", "function", "proposals", "prompts_file", "module")
_OPTIONAL = ("seats.", "programs.", "playbooks.")  # absent or null where they are not used
_PRIVATE = ("base_url", "extra_body")  # a report gets passed around
_ONE_MODEL = ("self_refine",)
_NAMED_SEATS = ("proposer", "critic")
_LONGEST_VALUE = 48
_MOST_SETTINGS = 5


def name_runs(runs: Sequence[Run]) -> None:
    settings = {run: dict(_settings_of(run)) for run in runs}
    for number, run in enumerate(runs):
        rounds, place = divmod(number, len(ascii_uppercase))
        run.letter = ascii_uppercase[place] + (str(rounds + 1) if rounds else "")
        seated = [_model_in(run, seat) for seat in _NAMED_SEATS if seat in settings[run]]
        differences = list(dict.fromkeys(_differences(run, settings)))[:_MOST_SETTINGS]
        run.label = ", ".join(filter(None, [" with ".join(filter(None, seated)), run.protocol, *differences]))
    uses = Counter(run.label for run in runs)
    for run in runs:
        if uses[run.label] > 1:
            run.label += f", in {run.folder.resolve().name}"
        run.label = run.label.encode(errors="backslashreplace").decode()


def _model_in(run: Run, seat: str) -> str:
    return model_name(str(run.setting("models", run.setting(seat), "id") or run.setting(seat) or ""))


def _differences(run: Run, settings: dict[Run, dict[str, Any]]) -> Iterator[str]:
    for key, value in settings[run].items():
        optional = key.startswith(_OPTIONAL)
        if optional and not value:
            continue
        peers = [other for other in settings if _are_peers(run, other, key) and (optional or key in settings[other])]
        if key in _NAMED_SEATS:  # the model's name says it, unless two aliases or providers share that name
            peers = [other for other in peers if _model_in(other, key) == _model_in(run, key)]
        values = list(dict.fromkeys(repr(settings[other].get(key)) for other in peers))
        if len(values) > 1:
            yield _worded(key, value, values.index(repr(value)) + 1)


def _are_peers(run: Run, other: Run, key: str) -> bool:
    """Two protocols differ in their own settings and prompts as a matter of course."""
    return run.protocol == other.protocol or not key.startswith(("protocol.", "prompts."))


def _worded(key: str, value: Any, variant: int) -> str:
    parts = key.split(".")
    text = "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    if parts[-1] in _PATHS or parts[0] == "playbooks":
        text = PurePath(text).name
    if len(text) > _LONGEST_VALUE or parts[0] == "prompts" or set(parts) & set(_PRIVATE):
        return f"{'.'.join(parts[:2] if parts[0] == 'prompts' else parts[:3])} #{variant}"
    return f"{'.'.join(parts[1:]) if parts[0] in ('protocol', 'models') else key}={text}"


def _settings_of(run: Run) -> Iterator[tuple[str, Any]]:
    """Flat, and without the seats and models that took no part."""
    spoke = run.counts.usd_by_model
    config = dict(run.config)
    if run.is_baseline or run.protocol in _ONE_MODEL:
        config.pop("critic", None)
    if config.get("judge") == run.setting("critic"):
        config.pop("judge", None)
    for seat in ("critic", "judge"):
        if (run.setting("models", config.get(seat), "id") or config.get(seat)) not in list(spoke):
            config.pop(seat, None)
    for key, value in _flat(config):
        group, _, rest = key.partition(".")
        if group == "models":
            alias, _, name = rest.partition(".")
            if name in _INCIDENTAL_TO_A_MODEL or run.setting("models", alias, "id") not in list(spoke):
                continue
        if group not in _INCIDENTAL and key not in _INCIDENTAL:
            yield key, value


def _flat(config: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in config.items():
        if isinstance(value, dict) and key not in _PRIVATE:
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value

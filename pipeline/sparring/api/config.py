"""From Hydra's config to typed settings."""

import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

import hydra
import msgspec
import yaml
from hydra.core.config_loader import ConfigLoader
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from sparring.records import Settings, SparringError
from sparring.records.extras import require

CONFIG_MODULE = "sparring.conf"
_ONE_AT_A_TIME = threading.Lock()  # Hydra keeps its state in a global
_PATH = re.compile(
    r"out|hub\.(branch|tag)|prompts_file|trainset|proposals|playbooks\..+|.+\.(path|base_url|checker|function|state|files_in)"
)
_LISTS_OF_PATHS = (
    *("task.path", "task.check_kinds", "score.check_kinds", "check_kinds"),
    *("dataset.filters.evaluation_sets", "dataset.filters.custom"),
)
_OPEN_MAPPINGS = (
    *("models.", "seats.", "programs.", "playbooks.", "task.options.", "protocol.options."),
    *("dataset.filters.kind_quota.", "dataset.filters.constraint_quota."),
)
_UNQUOTED_LIST = re.compile(r"\[[^'\"\]]*\]")

SettingsT = TypeVar("SettingsT", bound=Settings)


def compose(command: str, overrides: Sequence[str], kind: type[SettingsT]) -> SettingsT:
    """The settings that `sparring COMMAND OVERRIDES...` would run with."""
    with _own_hydra():
        return typed(hydra.compose(command, [_for_compose(override) for override in overrides]), kind)


def compose_sweep(command: str, overrides: Sequence[str]) -> tuple[DictConfig, ConfigLoader]:
    """The config of `sparring COMMAND -m OVERRIDES...`, and the loader that composes each of its jobs."""
    require_launcher(overrides)
    with _own_hydra():
        loader, given = GlobalHydra.instance().config_loader(), [_for_compose(each, True) for each in overrides]
        return loader.load_configuration(command, given, RunMode.MULTIRUN, from_shell=False), loader


def require_launcher(overrides: Sequence[str]) -> None:
    for extra in ("joblib", "submitit"):
        if any(override.startswith(f"hydra/launcher={extra}") for override in overrides):
            require(f"hydra_plugins.hydra_{extra}_launcher", extra)


@contextmanager
def _own_hydra() -> Iterator[None]:
    """The caller may be a Hydra app of its own."""
    with _ONE_AT_A_TIME:
        theirs = GlobalHydra.instance().hydra
        GlobalHydra.instance().clear()
        try:
            with config_errors_explained(), hydra.initialize_config_module(CONFIG_MODULE, version_base="1.3"):
                yield
        finally:
            GlobalHydra.instance().hydra = theirs


@contextmanager
def config_errors_explained() -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        raise SparringError("\n".join(str(each) for each in (error, error.__cause__) if each).strip()) from error
    except yaml.YAMLError as error:
        raise SparringError(f"config: a file is not valid YAML.\n{error}") from error


def _for_compose(override: str, sweeping: bool = False) -> str:
    flag, _, folder = override.partition("=")
    if flag == "--config-dir":
        return f"hydra.searchpath=[{_quoted(f'file://{Path(folder).resolve()}')}]"
    return for_hydra(override, sweeping=sweeping)


def typed(config: DictConfig, kind: type[SettingsT]) -> SettingsT:
    try:
        return msgspec.convert(OmegaConf.to_container(config, resolve=True, throw_on_missing=True), kind)
    except MissingMandatoryValue as error:
        raise SparringError(f"config: give {error.full_key}=...") from error
    except OmegaConfBaseException as error:
        raise SparringError(f"config: {str(error).splitlines()[0]}") from error
    except msgspec.ValidationError as error:
        raise SparringError(f"config: {error}".replace("`$.", "`")) from error


def for_hydra(override: str, *, sweeping: bool = False) -> str:
    """Spare the user Hydra's quoting of paths, and its rules on where a `+` is needed."""
    key, equals, value = override.partition("=")
    name = key.lstrip("+")
    if name == "experiment":
        return override.lstrip("+")
    if not equals:
        return override
    if name.startswith(_OPEN_MAPPINGS):
        key = f"++{name}"
    if re.fullmatch(r"programs\.[^.]+", name) and not value.startswith("{"):
        key += ".module"
    if value == "null":
        return f"{key}=null"
    if name == "protocol.wrap":
        return f"+protocol@protocol.inner={value}"
    is_list = name in _LISTS_OF_PATHS and _UNQUOTED_LIST.fullmatch(value) and not os.path.lexists(value)
    if name == "task.template":
        value = _quoted(_uninterpolated(value))  # "${{ price }}" is no interpolation
    elif name == "runs" or is_list:
        paths = value.removeprefix("[").removesuffix("]") if value.startswith("[") else value
        value = f"[{','.join(_quoted(path.strip()) for path in paths.split(',') if path.strip())}]"
    elif _PATH.fullmatch(name) and not value.startswith(("['", '["')):
        is_one = not sweeping or name == "out" or value.startswith(("'", '"')) or os.path.lexists(value)
        value = ",".join(
            path if path == "null" else _quoted(path) for path in ([value] if is_one else value.split(","))
        )
    return f"{key}={value}"


def as_typed(override: str) -> str:
    """Without the marks that `for_hydra` added, and would add again."""
    override = override.removeprefix("++")
    bare = override.replace("'", "")
    return bare if for_hydra(bare) == for_hydra(override) else override


def _quoted(path: str) -> str:
    if len(path) > 1 and path[0] in "'\"" and path[-1] == path[0]:
        return path
    return quoted_text(path, escaped=False)


def quoted_text(text: str, *, escaped: bool) -> str:
    """As one value of an override. If it is `escaped`, nothing in it is an interpolation."""
    text = _uninterpolated(text) if escaped else text
    return "'" + re.sub(r"(\\*)('|\Z)", lambda found: found[1] * 2 + ("\\'" if found[2] else ""), text) + "'"


def _uninterpolated(text: str) -> str:
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)


def protocols() -> dict[str, str]:
    """Each with what its file says of it in its first line."""
    found = sorted((file.name, file) for file in (files(CONFIG_MODULE) / "protocol").iterdir() if file.is_file())
    lines = {name.removesuffix(".yaml"): file.read_text(encoding="utf-8").partition("\n")[0] for name, file in found}
    return {name: line.removeprefix("# ").partition(" See docs/")[0] for name, line in lines.items()}

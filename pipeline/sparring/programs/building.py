"""From a seat's settings to a DSPy module."""

import inspect
from pathlib import Path
from typing import Any

import dspy

from sparring.programs.fields import reply_of
from sparring.programs.scope import current, default_model_kept, sandbox
from sparring.programs.settings import ProgramSettings
from sparring.programs.state import SavedState
from sparring.programs.toolbox import TOOLS
from sparring.programs.tools import seated
from sparring.records import SparringError
from sparring.records.user_code import load_user_code

# DSPy's own defaults, of 20 steps and 50 sub-calls, are too many to pay for at every turn.
_USUAL_OPTIONS: dict[str, dict[str, Any]] = {
    "Predict": {},
    "ChainOfThought": {},
    "BestOfN": {"N": 3},
    "Refine": {"N": 3},
    "ReAct": {"max_iters": 6},
    "RLM": {"max_iters": 10, "max_llm_calls": 16},
}
_TRY_AGAIN = ("BestOfN", "Refine")
_SAVED_PROGRAM = "program.pkl"


def passes_the_checker(inputs: dict[str, Any], prediction: Any) -> float:
    """1 if a program finds that the answer meets every rule of the task, and 0 if it breaks one."""
    scope = current()
    return float(scope.host.passes(reply_of(prediction, scope.turn_input)))


class Builder:
    """Reads the user's files once. What they held is in `sources`, so that an edited program is another run."""

    def __init__(self, settings: ProgramSettings) -> None:
        self.sources: list[bytes] = []
        self._settings, name = settings, settings.module or "Predict"
        self._name = name.removeprefix("dspy.") if name.removeprefix("dspy.") in _USUAL_OPTIONS else name
        self._require_sense()
        self._tools = [self._tool(tool) for tool in settings.tools]
        self._own = None if self._name in _USUAL_OPTIONS else self._users_program()
        self._state = SavedState(Path(settings.state).expanduser()) if settings.state else None
        self.sources += [self._state.source] if self._state else []
        self._inner = Builder(settings.inner or ProgramSettings()) if self._name in _TRY_AGAIN else None
        self.sources += self._inner.sources if self._inner else []

    @property
    def explores(self) -> bool:
        """Whether it is built on RLM, the one module of DSPy's that can be handed a long context."""
        return self._name == "RLM" or (self._inner is not None and self._inner.explores)

    @property
    def keeps_instructions(self) -> bool:
        """Whether it comes with instructions of its own, and so never sees the seat's system prompt."""
        own = self._own is not None or self._state is not None
        return own or (self._inner is not None and self._inner.keeps_instructions)

    def build(self, signature: Any) -> Any:
        try:
            if self._state is not None and self._name in ("Predict", "ChainOfThought"):
                signature = self._state.signature_for(self._name)
            with default_model_kept():
                module = self._module(signature)
            if self._state is not None:
                self._state.load_into(module)
        except SparringError:
            raise
        except Exception as error:  # the user's constructor, options or state
            raise SparringError(f"{self._name} cannot be built: {type(error).__name__}: {error}") from error
        for _, part in module.named_sub_modules():
            take_over(part)
        return module

    def _module(self, signature: Any) -> Any:
        options = _USUAL_OPTIONS.get(self._name, {}) | self._settings.options
        options |= {"tools": self._tools} if self._tools else {}
        if self._inner:
            return getattr(dspy, self._name)(
                self._inner.build(signature), reward_fn=passes_the_checker, threshold=1, **options
            )
        if self._own is None:
            return getattr(dspy, self._name)(signature, **options)
        if isinstance(self._own, dspy.Module):
            if options:
                raise SparringError(f"{self._name} is already built, so it takes no options or tools.")
            return self._own.deepcopy()
        if not isinstance(module := self._own(**options), dspy.Module):
            raise SparringError(f"{self._name} gave {module!r:.60}, which is not a dspy.Module.")
        return module

    def _require_sense(self) -> None:
        name, settings = self._name, self._settings
        if settings.inner and name not in _TRY_AGAIN:
            raise SparringError(f"only {' and '.join(_TRY_AGAIN)} take `inner`.")
        if settings.tools and name in _USUAL_OPTIONS.keys() - {"ReAct", "RLM"}:
            raise SparringError(f"{name} uses no tools. Give them to ReAct or RLM, which may be its `inner`.")
        if name == "ReAct" and not settings.tools:
            raise SparringError(f"ReAct needs `tools`: any of {', '.join(TOOLS)}, or FILE.py:FUNCTION.")

    def _tool(self, name: str) -> Any:
        if name in TOOLS:
            return TOOLS[name]
        if ":" not in name:
            raise SparringError(f"there is no tool {name!r}. Give one of {', '.join(TOOLS)}, or FILE.py:FUNCTION.")
        tool = self._users_code(name)
        if not (isinstance(tool, dspy.Tool) or inspect.getdoc(tool)):
            raise SparringError(f"{name} has no docstring, which is all that tells the model what it does.")
        return tool

    def _users_program(self) -> Any:
        if ":" in self._name and not Path(self._name).is_dir():
            return self._users_code(self._name)
        folder = Path(self._name).expanduser()
        if not (folder / _SAVED_PROGRAM).is_file():
            raise SparringError(
                f"{self._name!r} is no program. Give one of {', '.join(_USUAL_OPTIONS)}; FILE.py:NAME; or a folder "
                "from `program.save(folder, save_program=True)`. A .json file goes in `state`."
            )
        self.sources.append((folder / _SAVED_PROGRAM).read_bytes())
        try:
            return dspy.load(folder, allow_pickle=True)
        except Exception as error:
            raise SparringError(f"{folder} cannot be loaded: {type(error).__name__}: {error}") from error

    def _users_code(self, name: str) -> Any:
        with default_model_kept():
            code = load_user_code(name)
        if not callable(code.found):
            raise SparringError(f"{name} is not there, or cannot be called.")
        self.sources.append(code.source)
        return code.found


def take_over(part: Any) -> None:
    """Whatever model, tools or interpreter a module came with, it uses the seat's."""
    if isinstance(part, dspy.Predict):
        part.lm = None
    elif isinstance(part, dspy.ReAct):
        part.tools = seated(part.tools)
    elif isinstance(part, dspy.RLM):
        part.sub_lm, part._interpreter_factory, part._user_tools = None, sandbox(), seated(part.tools)

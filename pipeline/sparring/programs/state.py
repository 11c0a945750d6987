"""A `.json` file from `program.save`. DSPy would load one into any module, by the places of its fields."""

import json
import re
from pathlib import Path
from typing import Any

import dspy

from sparring.programs.fields import OFFERED
from sparring.records import SparringError

_OUTPUTS = {"reply": str, "answer": str, "approves": bool}
_ADVICE = "Give the module that it was saved from, as FILE.py:NAME."


class SavedState:
    """Tuned instructions and demonstrations, without the model that they were saved with."""

    def __init__(self, path: Path) -> None:
        self._path, self.source = path, path.read_bytes()
        try:
            self._state = json.loads(self.source, object_hook=_without_model)
        except ValueError as error:
            raise SparringError(f"{path} is not a .json file from `program.save` ({error}).") from error

    def signature_for(self, module: str) -> Any:
        """For Predict or ChainOfThought. The file does not say which fields are inputs, so their names must."""
        names = [_name_of(field) for field in self._part("predict" if module == "ChainOfThought" else "self")[0]]
        if module == "ChainOfThought" and "reasoning" in names:
            names.remove("reasoning")
        inputs = [name for place, name in enumerate(names) if not place or name in OFFERED]
        outputs = names[len(inputs) :]
        if not outputs or names[: len(inputs)] != inputs or not _OUTPUTS.keys() >= set(outputs[:-1]):
            raise SparringError(f"{self._path} does not say which of {', '.join(names)} are inputs. {_ADVICE}")
        fields = {name: (str, dspy.InputField()) for name in inputs}
        return dspy.Signature(fields | {name: (_OUTPUTS.get(name, str), dspy.OutputField()) for name in outputs})

    def load_into(self, module: Any) -> None:
        """Refuses a module that would drop its demonstrations, or put one field's words on another."""
        for name, predictor in module.named_predictors():
            (fields, demos), signature = self._part(name), predictor.signature
            fits = len(fields) == len(signature.fields) and all(
                _placeholder(field) in (None, own) for field, own in zip(fields, signature.fields, strict=True)
            )
            sides = signature.input_fields, signature.output_fields
            if not fits or (demos and not any(all(demo.keys() & side for side in sides) for demo in demos)):
                raise SparringError(
                    f"{self._path} was saved with the fields {', '.join(map(_name_of, fields))}, and this module has "
                    f"{', '.join(signature.fields)}. {_ADVICE}"
                )
        module.load_state(self._state)

    def _part(self, predictor: str) -> tuple[list[dict[str, str]], list[dict[str, Any]]]:
        """Its fields and its demonstrations."""
        try:
            part = self._state if predictor == "self" else self._state[predictor]
            return part["signature"]["fields"], part["demos"]
        except (KeyError, TypeError) as error:
            raise SparringError(f"{self._path} was saved from another kind of module. {_ADVICE}") from error


def _without_model(part: dict[str, Any]) -> dict[str, Any]:
    return part | {"lm": None} if "signature" in part else part


def _placeholder(field: dict[str, str]) -> str | None:
    """A field with no description is described as `${name}`."""
    found = re.fullmatch(r"\$\{(\w+)\}", field["description"])
    return found[1] if found else None


def _name_of(field: dict[str, str]) -> str:
    return _placeholder(field) or "_".join(re.findall(r"\w+", field["prefix"].lower()))

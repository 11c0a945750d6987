"""The checks that a row spells out: in our own form, IFEval's or Tulu's."""

from typing import Any

from sparring.records import SparringError
from sparring.tasks.values import items_of, json_value, parse_json, shown, structured

Check = dict[str, Any]


def lacking_instructions(checks: list[Check]) -> list[str]:
    """The instructions among these checks that sparring has no rule for."""
    if not any(check.get("kind") == "ifeval" for check in checks):
        return []
    from sparring.checks.ifeval import is_lacking  # it loads every kind of check

    return [check["instruction"] for check in checks if is_lacking(check)]


def instructions_in(cell: Any) -> list[Check] | None:
    """The checks of a `ground_truth` that holds instructions, as in Tulu's RLVR rows."""
    if isinstance(cell, str) and "instruction_id" not in cell and "func_name" not in cell:
        return None
    items = items_of(structured(cell))
    if not items or not all(isinstance(item, dict) and item.keys() & {"instruction_id", "func_name"} for item in items):
        return None
    checks = []
    for item in map(json_value, items):
        if name := item.pop("func_name", None):
            checks += ifeval_checks([name], [item])
        else:
            checks += ifeval_checks(items_of(item.get("instruction_id")), items_of(item.get("kwargs")))
    return checks


def list_in(value: Any) -> list[Any]:
    """A list, given as such or as text; one object stands for a list of one."""
    if type(value) is str and isinstance(value := structured(value), str):
        value = parse_json(value) if value.strip() else None
    value = json_value(value)
    if value is None:
        return []
    if isinstance(value, list | dict):
        return items_of(value)
    raise SparringError(f"it must be a JSON list, not {shown(value)}.")


def checks_in(value: Any) -> list[Check]:
    return [_check(item) for item in list_in(value)]


def _check(check: Any) -> Check:
    if not isinstance(check, dict):
        raise SparringError(f'each check must be an object such as {{"kind": "word_count"}}, not {shown(check)}.')
    given = _without_nulls(check)
    if isinstance(given.get("checks"), list):
        given["checks"] = [_check(inner) for inner in given["checks"]]
    return given


def ifeval_checks(instructions: list[Any], kwargs: list[Any]) -> list[Check]:
    if len(kwargs) != len(instructions) or not all(isinstance(each, dict | None) for each in kwargs):
        raise SparringError(
            f"`kwargs` needs one object for each of the {len(instructions)} instructions in `instruction_id_list`; "
            f"it is {shown(kwargs)}."
        )
    return [
        {"kind": "ifeval", "instruction": instruction, "arguments": _without_nulls(arguments or {})}
        for instruction, arguments in zip(instructions, kwargs, strict=True)
    ]


def _without_nulls(arguments: dict[str, Any]) -> dict[str, Any]:
    """Arrow gives every object in a column the keys of all the others, as nulls."""
    return {key: value for key, value in arguments.items() if value is not None}

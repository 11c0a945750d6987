"""Checks on an answer's format. Both can run a user's pattern, which can take for ever."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from random import Random
from typing import Any

import msgspec

from sparring.checks.base import Check, Fault, Form, kind
from sparring.checks.text import Text

_LONGEST_MESSAGE = 200


@kind
class Regex(Check, frozen=True):
    """The answer matches a pattern."""

    pattern: str
    anywhere: bool = False  # otherwise the whole answer must match
    form = Form.DATA

    def __post_init__(self) -> None:
        try:
            re.compile(self.pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"`pattern` is not a regular expression ({error})") from error

    @property
    def isolated(self) -> bool:
        return True

    def faults(self, text: Text) -> Iterator[Fault]:
        if not (re.search if self.anywhere else re.fullmatch)(self.pattern, text.raw):
            yield Fault("it does not match the required pattern")  # which may spell out the answer

    def wordings(self, rng: Random) -> list[str]:
        verbs = ("contains a match for", "has a part that matches") if self.anywhere else ("matches", "fully matches")
        return [f"{verb} the regular expression `{self.pattern}`" for verb in verbs]


@kind
class JsonSchema(Check, frozen=True):
    """The answer is JSON that fits a schema."""

    schema: dict[str, Any]
    form = Form.DATA

    def __post_init__(self) -> None:
        self.warm_up()

    @property
    def isolated(self) -> bool:
        return True

    def warm_up(self) -> None:
        _validator(msgspec.json.encode(self.schema))

    def faults(self, text: Text) -> Iterator[Fault]:
        try:
            value = msgspec.json.decode(text.raw)
            json.loads(text.raw, object_pairs_hook=_need_distinct_keys)  # only a key's last value gets validated
        except (ValueError, RecursionError) as error:
            yield Fault(f"it is not JSON ({error})")
            return
        for problem in _validator(msgspec.json.encode(self.schema)).iter_errors(value):
            # A `const` is a gold answer by another name.
            message = "that is not the right value" if problem.validator == "const" else problem.message
            if len(message) > _LONGEST_MESSAGE:
                message = f"{message[: _LONGEST_MESSAGE // 2]}…{message[-_LONGEST_MESSAGE // 2 :]}"
            yield Fault(f"at {problem.json_path}, {message}")


def _need_distinct_keys(pairs: list[tuple[str, Any]]) -> None:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("an object has the same key twice")


@lru_cache(maxsize=64)
def _validator(encoded: bytes) -> Any:
    import jsonschema
    from referencing import Registry, Resource
    from referencing.jsonschema import DRAFT202012

    schema = msgspec.json.decode(encoded)
    dialect = jsonschema.validators.validator_for(schema, default=jsonschema.Draft202012Validator)
    try:
        dialect.check_schema(schema)
    except jsonschema.SchemaError as error:
        raise ValueError(f"`schema` is not a JSON Schema (at {error.json_path}, {error.message})") from error
    offline: Any = Registry()  # jsonschema's default one fetches a remote $ref
    resource = Resource.from_contents(schema, default_specification=DRAFT202012)
    _need_local_references(resource, offline.resolver_with_root(resource))
    return dialect(schema, registry=offline, format_checker=dialect.FORMAT_CHECKER)


def _need_local_references(resource: Any, resolver: Any) -> None:
    from referencing.exceptions import Unresolvable

    if isinstance(resource.contents, dict) and (reference := resource.contents.get("$ref")):
        try:
            resolver.lookup(reference)
        except Unresolvable as error:
            raise ValueError(f"the $ref {reference!r} is not inside the schema, and nothing is fetched") from error
    for part in resource.subresources():
        _need_local_references(part, resolver.in_subresource(part))

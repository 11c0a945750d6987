from typing import Any

import msgspec


class Seed(msgspec.Struct, frozen=True, omit_defaults=True):
    """One task to debate. Its whole content is its identity: an edited seed is a new seed."""

    id: str
    prompt: str
    checks: list[dict[str, Any]] = []  # each {"kind": ..., arguments}; all must pass
    answer: str | None = None  # the gold answer, never shown to a debater
    system: str | None = None
    sense: bool = False  # whether answers must also pass the sense gate
    columns: dict[str, Any] = {}  # the user's other columns, as JSON values

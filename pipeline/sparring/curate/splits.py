"""A seed's split depends on that seed alone, so it stays put as a run grows or runs are merged."""

import xxhash

from sparring.checks import kinds_of
from sparring.curate.groups import fingerprints
from sparring.curate.settings import SplitSettings
from sparring.curate.shingles import words_of
from sparring.records import Seed

SPLITS = ("train", "validation", "test")


def constraint_kinds(seed: Seed) -> set[str]:
    """The kinds of a seed's checks, and of the checks inside those."""
    inner = [check for outer in seed.checks for check in outer.get("checks") or ()]
    return {*kinds_of(seed), *(constraint_kinds(Seed(seed.id, seed.prompt, inner)) if inner else ())}


class Splitter:
    """Gives each seed its split."""

    def __init__(self, settings: SplitSettings) -> None:
        self._settings = settings
        self._unseen_kinds = set(settings.hold_out)
        self._ungrouped = 0

    def split_of(self, seed: Seed) -> str:
        settings = self._settings
        if settings.hold_out and (held := set(settings.hold_out).intersection(constraint_kinds(seed))):
            self._unseen_kinds -= held
            return "test"
        place = xxhash.xxh3_64_intdigest(" ".join(words_of(self._group_of(seed))).encode()) / 2**64
        if place < settings.test:
            return "test"
        # From the other end, so that changing one share moves no seed of the other split.
        return "validation" if place >= 1 - settings.validation else "train"

    def warnings(self) -> list[str]:
        found = [f"splits.hold_out: no seed has a check of kind {kind}." for kind in sorted(self._unseen_kinds)]
        if self._ungrouped:
            column = self._settings.group_by
            found.append(f"splits.group_by: {self._ungrouped:,} seeds have no {column}, and were split by prompt.")
        return found

    def _group_of(self, seed: Seed) -> str:
        if self._settings.group_by is None:
            return _subject_of(seed)
        value = seed.columns.get(self._settings.group_by)
        if value in (None, ""):
            self._ungrouped += 1
            return _subject_of(seed)
        return str(value)


def _subject_of(seed: Seed) -> str:
    """Questions about the same images stay together, and one question about many images does not."""
    return str(sorted(fingerprints(seed))) if seed.images else seed.prompt

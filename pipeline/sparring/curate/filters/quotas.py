from collections import Counter

from sparring.curate.groups import Candidate, SeedGroup
from sparring.curate.rows import Row
from sparring.curate.settings import FilterSettings
from sparring.curate.splits import constraint_kinds


class PerSeed:
    """Keeps one much-sampled seed from filling a view."""

    def __init__(self, settings: FilterSettings) -> None:
        self._rows = settings.rows_per_seed
        self._pairs = min(filter(None, (settings.rows_per_seed, settings.pairs_per_seed)), default=None)
        self._group: SeedGroup | None = None
        self._kept: dict[tuple[str, str], int] = {}

    def __call__(self, candidate: Candidate, row: Row) -> str | None:
        most = self._pairs if candidate.rejected else self._rows
        if most is None:
            return None
        if candidate.group is not self._group:
            self._group, self._kept = candidate.group, {}
        key = candidate.view, candidate.kind
        self._kept[key] = self._kept.get(key, 0) + 1
        return f"the seed already has {most} of this kind" if self._kept[key] > most else None


class Quotas:
    """Caps each view's rows by their kind and by their seed's constraint kinds. The first rows fill a quota."""

    def __init__(self, settings: FilterSettings) -> None:
        self._settings = settings
        self._kept: Counter[tuple[str, str]] = Counter()

    def __call__(self, candidate: Candidate, row: Row) -> str | None:
        quotas = self._quotas_of(candidate)
        for name, most in quotas.items():
            if self._kept[candidate.view, name] >= most:
                return f"the quota of {most} for {name} is full"
        self._kept.update((candidate.view, name) for name in quotas)
        return None

    def _quotas_of(self, candidate: Candidate) -> dict[str, int]:
        settings = self._settings
        kinds = sorted(settings.constraint_quota.keys() & constraint_kinds(candidate.group.seed))
        quotas = {f"constraint {kind}": settings.constraint_quota[kind] for kind in kinds}
        if (most := settings.kind_quota.get(candidate.kind)) is None:
            return quotas
        if settings.balance and candidate.side:
            # Half for each side, or the commoner one would fill the quota and then be balanced away.
            return quotas | {f"{candidate.side}s": most // 2}
        return quotas | {f"kind {candidate.kind}": most}

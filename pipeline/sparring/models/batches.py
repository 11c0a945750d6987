"""The batch APIs of Anthropic and OpenAI."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from dspy import lm15

from sparring.models.failures import failure_in_success
from sparring.models.hosted import UNREADABLE, HostedModel
from sparring.models.interface import Cause, ModelError, Reply, Request
from sparring.models.responses import read_response

_WORTH_SENDING_AGAIN = ("server", "rate_limit", "timeout", "provider", "transport")
_LISTED, _CLOCK_SKEW_S = 100, 600


class Sighting(NamedTuple):
    id: str | None
    may_exist: bool


@dataclass
class BatchResult:
    """By position in the batch. A call that is in none of these was not run, and was not billed."""

    replies: dict[int, Reply] = field(default_factory=dict)
    unreadable: set[int] = field(default_factory=set)
    rejected: set[int] = field(default_factory=set)
    problem: str = ""
    too_large: bool = False


class BatchApi:
    def __init__(self, model: HostedModel) -> None:
        self._model = model
        self._is_anthropic = model.spec.provider.dialect == "anthropic"
        self._client = model.client if self._is_anthropic else lm15.AsyncOpenAILM(**model.connection)

    async def submit(self, requests: Sequence[Request], label: str) -> str:
        # A history cached in one round has expired by the next.
        outgoing = [self._model.lm15_request(request, cache_history=False) for request in requests]
        try:
            with self._reading():
                return str((await self._client.batch_submit(lm15.BatchRequest(requests=outgoing, label=label))).id)
        except ModelError as error:
            # A 500 or a 502 can follow the making of the batch, and a second one would be billed too.
            error.maybe_billed |= error.cause is Cause.SERVER_ERROR
            raise

    async def find(self, label: str, calls: int, since: float) -> Sighting:
        """Look for a batch whose receipt was lost. Only OpenAI keeps labels, so only there can it be recovered."""
        with self._reading():
            jobs = await self._client.batch_list(_LISTED)
            recent = [job for job in jobs if not job.created_at or _seconds(job.created_at) >= since - _CLOCK_SKEW_S]
            lookalike = self._is_anthropic and any(
                sum(job.provider_data["request_counts"].values()) == calls for job in recent
            )
        found = next((str(job.id) for job in jobs if job.label == label), None)
        return Sighting(found, may_exist=lookalike or len(recent) == _LISTED)

    async def result(self, batch_id: str) -> BatchResult | None:
        """None while the batch is running."""
        with self._reading():
            job = await self._client.batch_status(batch_id)
            if not job.done:
                return None
            entries = await self._client.batch_results(batch_id)
        errors = str((job.provider_data or {}).get("errors") or "")
        result = BatchResult(problem=errors or job.status, too_large="token_limit_exceeded" in errors)
        for entry in entries:
            if entry.response is not None:
                if reply := read_response(entry.response):
                    result.replies[entry.index] = reply
                else:
                    result.unreadable.add(entry.index)
            elif entry.error is not None and not errors:
                result.problem = self._model.transport.redacted(entry.error.message)
                # lm15 calls OpenAI's expired entries invalid, but gives them no code of the provider's.
                if entry.error.provider_code and entry.error.code not in _WORTH_SENDING_AGAIN:
                    result.rejected.add(entry.index)
        return result

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except UNREADABLE as error:
            raise failure_in_success(self._model.transport.redacted(str(error))) from error


def _seconds(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()

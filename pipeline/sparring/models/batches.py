"""The batch APIs of Anthropic and OpenAI."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from dspy import lm15

from sparring.models.failures import failure_in_success
from sparring.models.hosted import UNREADABLE, HostedModel
from sparring.models.interface import Cause, ModelError, Reply, Request
from sparring.models.responses import read_response
from sparring.models.transport import Amending
from sparring.records.digest import digest

_WORTH_SENDING_AGAIN = ("server", "rate_limit", "timeout", "provider", "transport")
_LISTED, _CLOCK_SKEW_S = 100, 600
# Anthropic keeps no label, so each call's id holds it: a number made from the label, then the call's place.
_PLACES = 100_000


class Sighting(NamedTuple):
    """What a provider's list of batches shows of one that we may have sent."""

    id: str | None
    may_exist: bool = False
    undecided: bool = False  # one that may be ours is still running, and shows its calls' ids only at its end


@dataclass
class BatchResult:
    """By position in the batch. A call that is in none of these was not run, and was not billed."""

    replies: dict[int, Reply] = field(default_factory=dict)
    unreadable: set[int] = field(default_factory=set)
    rejected: set[int] = field(default_factory=set)
    problem: str = ""
    too_large: bool = False


class BatchApi:
    """A provider's batch endpoints."""

    def __init__(self, model: HostedModel) -> None:
        self._model = model
        self._is_anthropic = model.spec.provider.dialect == "anthropic"
        self._client = model.client if self._is_anthropic else lm15.AsyncOpenAILM(**model.connection)
        self._tags: dict[str, int | None] = {}  # of the ended batches that were looked into

    async def submit(self, requests: Sequence[Request], label: str) -> str:
        # A history cached in one round has expired by the next.
        outgoing = [self._model.lm15_request(request, cache_history=False) for request in requests]
        client = self._client
        if self._is_anthropic:
            tagging = Amending(self._model.transport, lambda body: _tagged(body, label))
            client = lm15.AsyncAnthropicLM(**self._model.connection | {"transport": tagging})
        try:
            with self._reading():
                return str((await client.batch_submit(lm15.BatchRequest(requests=outgoing, label=label))).id)
        except ModelError as error:
            # Any 5xx can follow the making of the batch, and a second one would be billed too.
            error.maybe_billed |= error.cause in (Cause.SERVER_ERROR, Cause.OVERLOADED)
            raise

    async def find(self, label: str, calls: int, since: float) -> Sighting:
        """Look for a batch whose receipt was lost."""
        with self._reading():
            jobs = await self._client.batch_list(_LISTED)
            recent = [job for job in jobs if not job.created_at or _seconds(job.created_at) >= since - _CLOCK_SKEW_S]
            unlisted = len(recent) == _LISTED
            if not self._is_anthropic:
                return Sighting(next((str(job.id) for job in jobs if job.label == label), None), unlisted)
            alike = [job for job in recent if sum(job.provider_data["request_counts"].values()) == calls]
            tags = {await self._tag_on(job): str(job.id) for job in alike if job.done}
        # An earlier release gave no tag, so its batch cannot be told from another of the same size.
        return Sighting(tags.get(_tag_of(label)), unlisted or 0 in tags, not all(job.done for job in alike))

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
                    result.replies[entry.index % _PLACES] = reply
                else:
                    result.unreadable.add(entry.index % _PLACES)
            elif entry.error is not None and not errors:
                result.problem = entry.error.message
                # lm15 calls OpenAI's expired entries invalid, but gives them no code of the provider's.
                if entry.error.provider_code and entry.error.code not in _WORTH_SENDING_AGAIN:
                    result.rejected.add(entry.index % _PLACES)
        return result

    async def _tag_on(self, job: Any) -> int | None:
        if job.id not in self._tags:
            url = f"{self._model.connection['base_url']}/messages/batches/{job.id}/results"
            results = await self._model.transport.fetch("GET", url, anthropic=True)
            call_id = json.loads(results.partition(b"\n")[0])["custom_id"]
            self._tags[job.id] = int(call_id) // _PLACES if call_id.isdecimal() else None
        return self._tags[job.id]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except UNREADABLE as error:
            raise failure_in_success(str(error)) from error


def _tag_of(label: str) -> int:
    """A number, because lm15 reads a call's id as one."""
    return int(digest(label)[:16], 16)


def _tagged(body: dict[str, Any], label: str) -> dict[str, Any]:
    for place, call in enumerate(body["requests"], _tag_of(label) * _PLACES):
        call["custom_id"] = str(place)
    return body


def _seconds(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()

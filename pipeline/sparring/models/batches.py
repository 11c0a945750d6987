"""The batch APIs of Anthropic and OpenAI."""

import json
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple

from dspy import lm15

from sparring.models.failures import failure_in_success
from sparring.models.hosted import UNREADABLE, HostedModel
from sparring.models.interface import Cause, ModelError, Reply, Request
from sparring.models.responses import chunks_in, read_response
from sparring.models.transport import Amending
from sparring.records.digest import digest

log = logging.getLogger(__name__)

_QUEUE_LIMIT = re.compile(r"Limit: (\d[\d,]*) enqueued")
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
    had_no_room: bool = False  # the provider limits the tokens in all of an account's pending batches
    queue_limit: int | None = None  # that limit, if it was stated
    files: tuple[str, ...] = ()  # what the provider keeps of it


class BatchApi:
    """A provider's batch endpoints."""

    def __init__(self, model: HostedModel) -> None:
        self._model = model
        self._is_anthropic = model.spec.provider.dialect == "anthropic"
        self._connection = model.requests.connection | {"transport": model.transport}
        self._client = (lm15.AsyncAnthropicLM if self._is_anthropic else lm15.AsyncOpenAILM)(**self._connection)
        self._tags: dict[str, int | None] = {}  # of the ended batches that were looked into

    async def submit(self, requests: Sequence[Request], label: str) -> str:
        # A history cached in one round has expired by the next.
        outgoing = [self._model.requests.lm15_request(request, cache_history=False) for request in requests]
        amend = (lambda body: _tagged(body, label)) if self._is_anthropic else _with_plain_replies
        client = type(self._client)(**self._connection | {"transport": Amending(self._model.transport, amend)})
        if not self._is_anthropic:  # the Responses API keeps every exchange, unless told not to
            outgoing = [replace(request, config=replace(request.config, store=False)) for request in outgoing]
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
        described = job.provider_data or {}
        errors = str(described.get("errors") or "")
        result = BatchResult(problem=errors or job.status, had_no_room="token_limit_exceeded" in errors)
        result.files = tuple(filter(None, (described.get(f"{kind}_file_id") for kind in ("input", "output", "error"))))
        if limit := _QUEUE_LIMIT.search(errors):
            result.queue_limit = int(limit[1].replace(",", ""))
        for entry in entries:
            if entry.response is not None:
                if reply := read_response(entry.response.provider_data or {}):
                    result.replies[entry.index % _PLACES] = reply
                else:
                    result.unreadable.add(entry.index % _PLACES)
            elif entry.error is not None and not errors:
                result.problem = entry.error.message
                # lm15 calls OpenAI's expired entries invalid, but gives them no code of the provider's.
                if entry.error.provider_code and entry.error.code not in _WORTH_SENDING_AGAIN:
                    result.rejected.add(entry.index % _PLACES)
        return result

    async def delete(self, files: Sequence[str]) -> None:
        """One that cannot be deleted is no reason to stop a run."""
        for file in files:
            try:
                await self._model.transport.fetch("DELETE", f"{self._connection['base_url']}/files/{file}")
            except ModelError as error:
                log.info("The provider still holds the file %.100s: %s", file, error.label)

    async def _tag_on(self, job: Any) -> int | None:
        if job.id not in self._tags:
            url = f"{self._connection['base_url']}/messages/batches/{job.id}/results"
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


def _tagged(body: bytes, label: str) -> bytes:
    batch = json.loads(body)
    for place, call in enumerate(batch["requests"], _tag_of(label) * _PLACES):
        call["custom_id"] = str(place)
    return json.dumps(batch).encode()


def _with_plain_replies(upload: bytes) -> bytes:
    """lm15 gives an earlier reply as an output item that lacks its id. OpenAI's own types allow only its text."""
    lines = upload.split(b"\n")
    for at, line in enumerate(lines):
        if line.startswith(b'{"custom_id"'):
            call = json.loads(line)
            for message in call["body"]["input"]:
                if message["role"] == "assistant":
                    message["content"] = chunks_in(message["content"])[0]
            lines[at] = json.dumps(call, ensure_ascii=False).encode()
    return b"\n".join(lines)


def _seconds(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()

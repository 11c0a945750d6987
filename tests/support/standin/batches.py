"""Anthropic's message batches, and OpenAI's files and batches."""

import asyncio
import random
import re
import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime

import msgspec
from aiohttp import web

from tests.support.standin.bodies import encode, new_id
from tests.support.standin.calls import CHAT, MESSAGES, RESPONSES, UNANSWERED, Call, dialect_of
from tests.support.standin.faults import Fault
from tests.support.standin.meter import prefix_tokens
from tests.support.standin.rules import KEYS, key_in
from tests.support.standin.service import http_fault, http_reply

MOST_ENTRIES = {"anthropic": 100_000, "openai": 50_000}
CUSTOM_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")


@dataclass
class Batch:
    id: str
    dialect: str
    custom_ids: list
    calls: list
    submitted: dict  # OpenAI repeats it in every status
    created_at: int = field(default_factory=lambda: int(time.time()))
    cancelled: bool = False
    errors: dict | None = None  # why it failed as a whole
    results: list | None = None  # (kind, line) in no order, once the batch has ended


class BatchDesk:
    def __init__(self, service):
        self._service = service
        self._files = service.files
        self._work = set()

    def routes(self):
        routes = [("POST", "/v1/files", self._upload), ("GET", "/v1/files/{id}/content", self._download)]
        routes.append(("DELETE", "/v1/files/{id}", self._delete))
        for root in (f"{MESSAGES}/batches", "/v1/batches"):
            routes += [("POST", root, self._submit), ("GET", root, self._list), ("GET", root + "/{id}", self._status)]
            routes.append(("POST", root + "/{id}/cancel", self._cancel))
        routes.append(("GET", MESSAGES + "/batches/{id}/results", self._download))
        return [web.route(method, path, self._guarded(handler)) for method, path, handler in routes]

    @staticmethod
    def _guarded(handler):
        async def handle(request):
            dialect = dialect_of(request.path)
            outcome = await handler(request) if key_in(request.headers) == KEYS[dialect] else Fault.wrong_key()
            return http_fault(outcome, dialect) if isinstance(outcome, Fault) else http_reply(200, outcome)

        return handle

    async def _upload(self, request):
        form, file_id = await request.post(), new_id("file-")
        with form["file"].file as upload:
            self._files[file_id] = upload.read()
        return {"id": file_id, "object": "file", "purpose": form["purpose"], "bytes": len(self._files[file_id])}

    async def _download(self, request):
        name = request.match_info["id"]
        return self._files.get(name, Fault.not_found("file", name))

    async def _delete(self, request):
        name = request.match_info["id"]
        return {"id": name, "deleted": True} if self._files.pop(name, None) else Fault.not_found("file", name)

    def _is_over_the_limit(self):
        service = self._service
        pending = (call for batch in service.batches if batch.results is None for call in batch.calls)
        tokens = service.queued_by_others + sum(prefix_tokens(call)[-1] for call in pending)
        return service.queue_limit is not None and tokens > service.queue_limit

    async def _submit(self, request):
        dialect, body = dialect_of(request.path), msgspec.json.decode(await request.read(), type=dict)
        if dialect == "anthropic":
            entries = [(entry["custom_id"], MESSAGES, entry["params"]) for entry in body["requests"]]
        elif body.get("input_file_id") in self._files:
            lines = map(msgspec.json.decode, self._files[body["input_file_id"]].splitlines())
            entries = [(line["custom_id"], line["url"], line["body"]) for line in lines]
        else:
            return Fault.not_found("file", body.get("input_file_id"))
        calls = [Call(path, params, request.headers, batched=True) for _, path, params in entries]
        batch_id = new_id("msgbatch_" if dialect == "anthropic" else "batch_")
        batch = Batch(batch_id, dialect, [custom_id for custom_id, _, _ in entries], calls, body)
        if problem := _problem_with(batch):
            return Fault.invalid(problem)
        self._service.batches.append(batch)
        if dialect == "openai" and self._is_over_the_limit():
            message = f"Enqueued token limit reached. Limit: {self._service.queue_limit:,} enqueued tokens."
            batch.results, batch.errors = [], {"data": [{"code": "token_limit_exceeded", "message": message}]}
            return _described(batch, request) | {"status": "validating", "errors": None}
        self._work.add(asyncio.create_task(self._finish(batch, [self._service.admit(call) for call in calls])))
        return self._service.lost_receipts.pop(0) if self._service.lost_receipts else _described(batch, request)

    async def _finish(self, batch, refusals):
        while self._service.hold_batches and not batch.cancelled:
            await asyncio.sleep(0.01)
        if batch.cancelled:
            refusals = [Fault.expired()] * len(refusals)
        outcomes = await asyncio.gather(*map(self._service.settle, batch.calls, refusals))
        result_of = _anthropic_result if batch.dialect == "anthropic" else _openai_result
        results = []
        for custom_id, call, outcome in zip(batch.custom_ids, batch.calls, outcomes, strict=True):
            call.status = call.status or UNANSWERED
            kind, body = _kind(batch, call, outcome)
            results.append((kind, encode({"custom_id": custom_id, **result_of(kind, call.status, body)}) + b"\n"))
        random.Random(0).shuffle(results)
        for name in {_file_id(batch, kind) for kind, _ in results}:
            self._files[name] = b"".join(line for kind, line in results if _file_id(batch, kind) == name)
        batch.results = results

    def _batches(self, request):
        return {batch.id: batch for batch in self._service.batches if batch.dialect == dialect_of(request.path)}

    async def _status(self, request):
        batch = self._batches(request).get(request.match_info["id"])
        return _described(batch, request) if batch else Fault.not_found("batch", request.match_info["id"])

    async def _cancel(self, request):
        batch = self._batches(request).get(request.match_info["id"])
        if batch and batch.results is None:
            batch.cancelled = True
        return await self._status(request)

    async def _list(self, request):
        batches, limit = self._batches(request), int(request.query.get("limit", 20))
        if not 1 <= limit <= (1000 if dialect_of(request.path) == "anthropic" else 100):
            return Fault.invalid(f"limit: {limit} is out of range", param="limit")
        ids = list(reversed(batches))
        after = request.query.get("after") or request.query.get("after_id")
        ids = ids[ids.index(after) + 1 :] if after else ids
        page = [_described(batches[batch_id], request) for batch_id in ids[:limit]]
        return {"data": page, "has_more": len(ids) > limit, "last_id": page[-1]["id"] if page else None}


def _problem_with(batch):
    ids = batch.custom_ids
    if not 1 <= len(ids) <= MOST_ENTRIES[batch.dialect]:
        return f"A batch holds 1 to {MOST_ENTRIES[batch.dialect]} requests."
    if len(set(ids)) < len(ids) or not all(map(CUSTOM_ID.fullmatch, ids)):
        return f"Each custom_id must be unique and match {CUSTOM_ID.pattern}."
    if batch.dialect == "anthropic":
        return None
    endpoint = batch.submitted.get("endpoint")
    if endpoint not in (CHAT, RESPONSES) or {call.path for call in batch.calls} != {endpoint}:
        return "The url of each request must match the batch's endpoint."
    return "Each batch must use a single model." if len({call.model for call in batch.calls}) > 1 else None


def _kind(batch, call, outcome):
    if not isinstance(outcome, Fault):
        return "succeeded", outcome
    if call.status == UNANSWERED:
        return "canceled" if batch.cancelled else "expired", None
    return "succeeded" if call.status == 200 else "errored", outcome.reply(call.dialect)[1]


def _file_id(batch, kind):
    if batch.dialect == "anthropic":
        return batch.id
    return f"file-{batch.id}-{'output' if kind == 'succeeded' else 'errors'}"


def _anthropic_result(kind, status, body):
    details = {} if status == UNANSWERED else {"message" if kind == "succeeded" else "error": body}
    return {"result": {"type": kind, **details}}


def _openai_result(kind, status, body):
    if status != UNANSWERED:
        return {"response": {"status_code": status, "body": body}, "error": None}
    code = "batch_expired" if kind == "expired" else "batch_cancelled"
    return {"response": None, "error": {"code": code, "message": "This request could not be executed in time."}}


def _described(batch, request):
    ended, counts = batch.results is not None, Counter(kind for kind, _ in batch.results or ())
    if batch.dialect == "anthropic":
        tally = {kind: counts[kind] for kind in ("succeeded", "errored", "canceled", "expired")}
        return {
            "id": batch.id,
            "type": "message_batch",
            "processing_status": "ended" if ended else "canceling" if batch.cancelled else "in_progress",
            "request_counts": {"processing": 0 if ended else len(batch.calls), **tally},
            "created_at": datetime.fromtimestamp(batch.created_at, UTC).isoformat(),
            "results_url": f"{request.url.origin()}{MESSAGES}/batches/{batch.id}/results" if ended else None,
        }
    final = "cancelled" if batch.cancelled else "expired" if counts["expired"] else "completed"
    done, failed = counts["succeeded"], counts.total() - counts["succeeded"]
    return {
        "id": batch.id,
        "object": "batch",
        "metadata": None,
        **batch.submitted,
        "errors": batch.errors,
        "status": "failed" if batch.errors else final if ended else "cancelling" if batch.cancelled else "in_progress",
        "request_counts": {"total": len(batch.calls), "completed": done, "failed": failed},
        "created_at": batch.created_at,
        "output_file_id": _file_id(batch, "succeeded") if done else None,
        "error_file_id": _file_id(batch, "errored") if failed else None,
    }

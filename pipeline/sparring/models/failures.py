"""Reads a provider's error from its raw body: lm15's own types take "out of credit" for a rate limit."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from sparring.models.interface import TRANSIENT, Cause, ModelError
from sparring.records.secrets import redacted_error

_NO_CREDIT = re.compile(
    r"insufficient_quota|credit.balance|spend(ing)?.(limit|cap)|usage.limit|billing_(error|not_active)|PerDay"
    r"|(available|insufficient|out of|any|prepayment) credits",
    re.IGNORECASE,
)
_OVERFLOW = re.compile(
    r"prompt is too long|context.(length|size|window)|maximum prompt length|input token count.*exceeds"
    r"|request_too_large",
    re.IGNORECASE,
)
_MODERATED = re.compile(
    r"content.(policy|filter|management|exists risk)|invalid_prompt|moderation|(input|prompt) was flagged"
    r'|(violates|violating)[\w ]* (guidelines|polic)|"code":\s*"\w+_policy(_violation)?"',
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"api.key.(not valid|invalid)|(invalid|incorrect).api.key", re.IGNORECASE)
_TOO_BUSY = re.compile(r"overloaded|high demand", re.IGNORECASE)
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"')
_CODE = re.compile(r'"code":\s*"(\w{1,40})"')
_LONGEST_MESSAGE = 400


def http_failure(status: int, body: str, headers: Mapping[str, str]) -> ModelError:
    retry_after = _retry_after(headers, body)
    cause = _cause(status, body, told_to_wait=retry_after > 0)
    # A server or gateway can fail after the model has written. Only "I am too busy" says that it never began.
    turned_away = status == 529 or (status == 503 and _TOO_BUSY.search(body) is not None)
    maybe_billed = cause in TRANSIENT and (status >= 500 or status == 408) and not turned_away
    code = _CODE.search(body) if cause is Cause.REFUSAL else None
    message = f"{status}{f' {code[1]}' if code else ''}: {_message(body)}"
    return ModelError(cause, message, maybe_billed=maybe_billed, retry_after=retry_after, status=status)


def failure_in_success(body: str) -> ModelError:
    """An error that came with status 200, after the model may have started to write."""
    cause = _cause_in_text(body) or Cause.SERVER_ERROR
    message = f"200 without a reply: {_message(body)}"
    return ModelError(cause, message, maybe_billed=cause is not Cause.CONTEXT_OVERFLOW)


def failure_stated_in(content: bytes, *, is_free: bool) -> ModelError | None:
    """The error that a body with status 200 holds, if any. A gateway gives the status that it met as its code."""
    try:
        body = json.loads(content)
        error = body.get("error") or body["choices"][0]["error"]
    except (ValueError, LookupError, AttributeError, TypeError):
        return None
    if not error:
        return None
    text = json.dumps(error)  # only the error itself: the model's words must not be read as a cause
    code = error.get("code") if isinstance(error, dict) else None
    failure = failure_in_success(text)
    may_have_written = failure.maybe_billed and not is_free
    if isinstance(code, int) and 400 <= code < 600:
        failure = http_failure(code, text, {})
    failure.maybe_billed = may_have_written
    return failure


def _cause(status: int, body: str, told_to_wait: bool) -> Cause:
    if status == 401:
        return Cause.KEY
    if status == 402:
        return Cause.RATE_LIMIT if told_to_wait else Cause.CREDIT
    if "request too large" in body.lower() and (status == 429 or "per minute" in body):  # Groq's is a 413
        return Cause.SETUP  # one call is over the whole per-minute limit
    if status == 429:
        return Cause.CREDIT if _NO_CREDIT.search(body) else Cause.RATE_LIMIT
    if "image input is not supported" in body:  # llama.cpp sends it as a 500
        return Cause.SETUP
    if status in (503, 529):
        return Cause.OVERLOADED
    if status >= 500 and "exceed_context_size_error" not in body:  # llama.cpp once sent that one as a 500
        return Cause.SERVER_ERROR
    if named := _cause_in_text(body):
        return named
    if status in (408, 409):
        return Cause.SERVER_ERROR
    if status < 400 or status in (404, 405):
        return Cause.SETUP
    return {403: Cause.KEY, 413: Cause.CONTEXT_OVERFLOW}.get(status, Cause.REJECTED)


def _cause_in_text(body: str) -> Cause | None:
    signs = (
        (_NO_CREDIT, Cause.CREDIT),
        (_BAD_KEY, Cause.KEY),
        (_OVERFLOW, Cause.CONTEXT_OVERFLOW),
        (_MODERATED, Cause.REFUSAL),
    )
    return next((cause for sign, cause in signs if sign.search(body)), None)


def _message(body: str) -> str:
    found: Any = body
    with suppress(ValueError, LookupError):
        found = json.loads(body)
        found = found[0] if isinstance(found, list) else found
        while isinstance(found, dict):
            found = found.get("error") or found["message"]
    return redacted_error(" ".join(str(found).split()))[:_LONGEST_MESSAGE]


def _retry_after(headers: Mapping[str, str], body: str) -> float:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return float(delay[1]) if (delay := _RETRY_DELAY.search(body)) else 0

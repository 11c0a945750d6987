"""HTTP on aiohttp, which takes half the CPU of lm15's own transport and sets no limit on connections."""

import json
import socket
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from sparring.models.failures import failure_in_success, failure_stated_in, http_failure
from sparring.models.interface import Cause, ModelError
from sparring.models.settings import Access
from sparring.models.streams import Stream

_CONNECT_TIMEOUT_S = 10
# Servers drop idle connections after as little as 5 s, and a call lost to that would count at its worst case.
_KEEPALIVE_S = 4
_SILENCE_BEFORE_A_TCP_PROBE_S = 60
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1", "0.0.0.0", "::")  # the last two are usual in OLLAMA_HOST
_KEY_HEADERS = ("authorization", "x-api-key")
_ANTHROPIC_VERSION = ("anthropic-version", "2023-06-01")
_BATCH_RESULTS = ("/content", "/results")
_FROM_A_GATEWAY = (502, 504, 524)


class Transport:
    """Sends one model's HTTP requests."""

    def __init__(self, access: Access, timeout_s: float, *, errors_are_free: bool = False) -> None:
        self.headers: Mapping[str, str] = {}  # of the latest response
        self._errors_are_free = errors_are_free
        self._access = access
        self._timeout_s = timeout_s

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        """Made on first use, because it needs a running event loop."""
        address = urlsplit(self._access.base_url)
        on_this_machine = address.hostname in _THIS_MACHINE
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEPALIVE_S, socket_factory=_kept_alive),
            timeout=aiohttp.ClientTimeout(total=self._timeout_s, sock_connect=_CONNECT_TIMEOUT_S),
            cookie_jar=aiohttp.DummyCookieJar(),
            proxy=None if on_this_machine or proxy_bypass(address.netloc) else getproxies().get(address.scheme),
        )

    def stream(self, request: Any) -> "_Exchange":
        return _Exchange(self, request, request.body)

    async def json(self, method: str, url: str, body: Any = None, *, anthropic: bool = False) -> Any:
        """A call that lm15 has no part in. Raises ValueError if the answer is not JSON."""
        return json.loads(await self.fetch(method, url, body, anthropic=anthropic))

    async def fetch(self, method: str, url: str, body: Any = None, *, anthropic: bool = False) -> bytes:
        key = str(self._access.key)
        headers = [("x-api-key", key), _ANTHROPIC_VERSION] if anthropic else [("Authorization", f"Bearer {key}")]
        headers.append(("Content-Type", "application/json"))
        return await self.send(method, url, headers, json.dumps(body).encode() if body else b"")

    async def send(
        self, method: str, url: str, headers: list[tuple[str, str]], body: bytes, stream: Stream | None = None
    ) -> bytes:
        """The body of a successful response. Raises ModelError."""
        if self._access.is_anonymous:  # lm15 insists on a key, so it was given a dummy
            headers = [header for header in headers if header[0].lower() not in _KEY_HEADERS]
        if url.endswith(_BATCH_RESULTS) and not url.startswith(f"{self._access.base_url}/"):
            # The provider names this address, and the key may go to no other host.
            url = f"{self._access.base_url}/{url.rpartition('/v1/')[2]}"
        try:
            # A redirect could carry the key to another host.
            response = await self._session.request(method, url, headers=headers, data=body, allow_redirects=False)
            content = await (_folded(response, stream) if stream and response.status < 300 else response.read())
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise ModelError(Cause.CONNECTION, f"cannot reach {self._access.base_url} ({error})") from error
        except aiohttp.ClientHttpProxyError as error:  # its text would show the proxy's password
            raise ModelError(Cause.CONNECTION, f"the proxy refused to connect ({error.status})") from error
        except TimeoutError as error:
            raise ModelError(Cause.TIMEOUT, f"no answer in {self._timeout_s:g} s", maybe_billed=True) from error
        except aiohttp.ClientError as error:
            message = f"the connection broke ({type(error).__name__})"
            raise ModelError(Cause.CONNECTION, message, maybe_billed=True) from error
        self.headers = response.headers
        if response.status >= 300:
            raise http_failure(response.status, content.decode(errors="replace"), response.headers)
        if url.endswith(_BATCH_RESULTS):
            return _tidied(content)
        if b'"error"' in content and (failure := failure_stated_in(content, is_free=self._errors_are_free)):
            raise failure
        return content

    async def close(self) -> None:
        await self._session.close()


def _kept_alive(address: aiohttp.AddrInfoType) -> socket.socket:
    """Routers drop a connection that is silent while a model thinks, and the reply is billed all the same."""
    connection = socket.socket(*address[:3])
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name in ("TCP_KEEPIDLE", "TCP_KEEPALIVE", "TCP_KEEPINTVL"):  # macOS has the second in place of the first
        if hasattr(socket, name):
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), _SILENCE_BEFORE_A_TCP_PROBE_S)
    return connection


async def _folded(response: aiohttp.ClientResponse, stream: Stream) -> bytes:
    try:
        async with response:  # leaving early closes the connection, which is how a server learns to stop
            while not stream.is_over and (chunk := await response.content.readany()):
                stream.feed(chunk)
    except (aiohttp.ClientError, TimeoutError):
        if not stream.is_whole:  # otherwise only the usage is lost, and the reply is paid for
            raise
    return stream.body()


def _tidied(results: bytes) -> bytes:
    """One odd line would make lm15 give up a whole batch: a 200 with no reply, or a raw U+2028, at which it splits.

    A provider does not bill an entry that it says it failed. Any other failure becomes a 200 with no reply.
    """
    lines = []
    for entry in map(json.loads, filter(bytes.strip, results.splitlines())):
        response, result = entry.get("response") or {}, entry.get("result") or {}
        status, body = response.get("status_code"), response.get("body")
        has_reply = isinstance(body, dict) and "output" in body and not body.get("error")
        if status == 200 and not has_reply and failure_in_success(_error_of(body)).cause is Cause.REFUSAL:
            response |= {"status_code": 400}
        elif (status == 200 and not has_reply) or status in _FROM_A_GATEWAY:
            response |= {"status_code": 200, "body": {"model": "unknown", "status": "failed", "output": []}}
        elif result.get("type") == "errored" and not _is_anthropics_own(result.get("error")):
            entry["result"] = {"type": "succeeded", "message": {"model": "unknown"}}
        lines.append(json.dumps(entry))
    return "\n".join(lines).encode()


def _error_of(body: object) -> str:
    return json.dumps(body.get("error")) if isinstance(body, dict) else ""


def _is_anthropics_own(error: object) -> bool:
    return isinstance(error, dict) and "type" in error


@dataclass(frozen=True)
class Amending:
    """The transport of one call whose body is to differ from what lm15 built."""

    transport: Transport
    amend: Callable[[bytes], bytes]

    def stream(self, request: Any) -> "_Exchange":
        return _Exchange(self.transport, request, self.amend(request.body))


@dataclass(slots=True)
class _Exchange:
    """The shape that lm15 expects of a response in progress, in its calls for batches."""

    transport: Transport
    request: Any
    body: bytes
    status = 200
    reason = "OK"
    headers = ()
    http_version = "HTTP/1.1"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        pass

    async def read(self) -> bytes:
        request = self.request
        return await self.transport.send(request.method, request.url, request.headers, self.body)

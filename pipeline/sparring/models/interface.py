"""What the engine asks of a model, and what it can get back."""

import math
import re
from base64 import b64encode
from collections.abc import Callable
from enum import StrEnum
from io import BytesIO
from typing import Any, Protocol

import msgspec

from sparring.records import Image, Message, Stop, Usage
from sparring.records.secrets import redacted_error
from sparring.records.thinking import split_thinking

_SURROGATES = re.compile("[\ud800-\udfff]")
_TOKENS_AROUND_A_MESSAGE, _TOKENS_AROUND_A_SCHEMA = 16, 512
_BYTES_A_TOKEN = 4
# Claude counts a token for each square of 28 pixels, up to 4,784; GPT counts 0.92 of that, with no such limit.
# Models that scale or tile an image count up to about 6,400 however small it is.
_PATCH_PIXELS, _MOST_TOKENS_A_PATCH, _MOST_TOKENS_A_SMALL_IMAGE = 28, 1.1, 6500


class Request(msgspec.Struct, frozen=True):
    """What a model is asked."""

    system: str
    messages: tuple[Message, ...]  # alternating, first and last from the user
    max_tokens: int
    temperature: float | None = None
    schema: str = ""  # a JSON Schema that the server is to hold the reply to
    choices: tuple[str, ...] = ()  # a model in this process picks one of these; a server needs the schema
    images: tuple[Image, ...] = ()
    images_at: int = 0  # the message that they belong to
    # A model in this process reads only these, and gives the first choice if all are whole, or else the second.
    sentences: tuple[str, ...] = ()

    def most_input_tokens(self) -> int:
        if not self.images:
            return self._most_text_tokens()
        each = (max(_MOST_TOKENS_A_SMALL_IMAGE, _patches(image) * _MOST_TOKENS_A_PATCH) for image in self.images)
        return self._most_text_tokens() + int(sum(each))

    def likely_input_tokens(self) -> int:
        return self._most_text_tokens() // _BYTES_A_TOKEN + sum(map(_patches, self.images))

    def _most_text_tokens(self) -> int:
        """An upper bound for any tokenizer: a token is at least one byte."""
        texts = [self.system, *[message.content for message in self.messages]]
        schema = len(self.schema.encode()) + _TOKENS_AROUND_A_SCHEMA if self.schema else 0
        return len("".join(texts).encode()) + _TOKENS_AROUND_A_MESSAGE * len(texts) + schema


def _patches(image: Image) -> int:
    import PIL.Image  # whoever read the seeds has it

    with PIL.Image.open(BytesIO(image.data)) as picture:  # only its header is read
        return math.prod(math.ceil(side / _PATCH_PIXELS) for side in picture.size)


def without_webp(image: Image) -> Image:
    """The same pixels, for a server that cannot decode WebP."""
    if image.media_type != "image/webp":
        return image
    import PIL.Image

    png = BytesIO()
    with PIL.Image.open(BytesIO(image.data)) as picture:
        picture.save(png, "PNG", compress_level=1)
    return Image("image/png", png.getvalue())


def base64_of(image: Image) -> str:
    return b64encode(image.data).decode()


class Reply(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a model said, and the tokens that it used."""

    text: str
    thinking: str
    stop: Stop
    usage: Usage | None  # None when the server did not say
    billed_usd: float | None = None  # where the server states its own charge
    tier: str = ""  # the service tier or region that served it, which may cost more
    category: str = ""  # of a refusal, where the server names one


def reply_of(text: str, stop: Stop, usage: Usage | None, thinking: str = "", **more: Any) -> Reply:
    """A reply with its reasoning set apart and its text safe to store and send on."""
    inline, text = split_thinking(text)
    text = encodable(text.strip())
    if usage and not usage.reasoning_tokens and (length := len(thinking or inline)):  # llama.cpp counts it as text
        share = length / (length + len(text))
        usage = msgspec.structs.replace(usage, reasoning_tokens=round(usage.output_tokens * share))
    if stop is Stop.END and not text:
        stop = Stop.EMPTY
    return Reply(text, encodable(thinking or inline), stop, usage, **more)


def encodable(text: str) -> str:
    return text if text.isascii() else _SURROGATES.sub("\ufffd", text)


class Cause(StrEnum):
    """Why a call failed."""

    # Worth another try.
    RATE_LIMIT = "rate_limit"
    OVERLOADED = "overloaded"
    SERVER_ERROR = "server_error"
    CONNECTION = "connection"
    TIMEOUT = "timeout"
    # Concerns one debate.
    CONTEXT_OVERFLOW = "context_overflow"
    REFUSAL = "refusal"
    REJECTED = "rejected"
    # Concerns every call.
    KEY = "key"
    CREDIT = "credit"
    SETUP = "setup"


TRANSIENT = frozenset({Cause.RATE_LIMIT, Cause.OVERLOADED, Cause.SERVER_ERROR, Cause.CONNECTION, Cause.TIMEOUT})
FATAL = frozenset({Cause.KEY, Cause.CREDIT, Cause.SETUP})


class ModelError(Exception):
    """One failed attempt. `maybe_billed` marks a call that went out and whose cost never came back."""

    def __init__(
        self, cause: Cause, message: str, *, maybe_billed: bool = False, retry_after: float = 0, status: int = 0
    ) -> None:
        super().__init__(encodable(redacted_error(message)))
        self.label = f"{cause} ({status})" if status else str(cause)  # unlike the message, it cannot quote a prompt
        self.cause = cause
        self.maybe_billed = maybe_billed
        self.retry_after = retry_after


Hear = Callable[[str], None]


class Model(Protocol):
    """Makes one attempt at one reply."""

    context: int | None  # in tokens, where the model or its server tells

    async def reply(self, request: Request, hear: Hear | None = None) -> Reply:
        """One attempt, with no retry. Raises ModelError. `hear` is given each piece of the text as it comes."""

    async def close(self) -> None: ...

"""What a test sees of a request, and what it may say in reply."""

import time
from base64 import b64decode
from dataclasses import dataclass, field

MESSAGES, CHAT, RESPONSES = "/v1/messages", "/v1/chat/completions", "/v1/responses"
UNANSWERED = 0  # the status of a call that was dropped, abandoned, cancelled or left to expire
SYSTEM_ROLES = ("system", "developer")


@dataclass(frozen=True)
class Answer:
    text: str = ""
    thinking: str = ""  # billed everywhere, shown only where the real service shows it
    refusal: bool | str = False  # a string is the wording of OpenAI's refusal
    commentary: str = ""  # a message of its own before the answer, in OpenAI's Responses
    off_schema: bool = False  # Claude could not hold it to its schema
    cut_off: bool = False  # a length stop even though the text fits
    usage: bool = True  # false leaves the counts out of the reply; the call is still billed
    # These two concern a call that asks for a stream.
    pause_s: float = 0  # between words
    breaks: str | None = None  # after the text comes an "error" event, a "reset" or a clean "end" of the body


@dataclass(frozen=True)
class Usage:
    input: int  # includes the cached tokens, read and written
    output: int  # includes reasoning
    reasoning: int
    cache_read: int
    cache_write: int
    cache_ttl: str


@dataclass(eq=False)
class Call:
    path: str
    body: dict
    headers: dict = field(repr=False)  # names match in any letter case
    batched: bool = False
    host: str = ""  # a provider other than the model's maker
    tier: str = ""  # the account's default service tier or region
    at: float = field(default_factory=time.monotonic)
    status: int | None = None
    usage: Usage | None = None  # set once the call is billed
    cost_usd: float = 0.0
    answer: Answer | None = None
    disconnected: bool = False  # the client left before it had the whole answer

    def __post_init__(self):
        self.dialect = dialect_of(self.path)
        self.model = str(self.body.get("model"))
        turns = self.body.get("input" if self.path == RESPONSES else "messages") or []
        if isinstance(turns, str):
            turns = [{"role": "user", "content": turns}]
        self.messages = [(turn.get("role"), text_of(turn.get("content"))) for turn in turns]
        self.images = [
            (at - (turns[0].get("role") in SYSTEM_ROLES), *_image_in(block, self.path))
            for at, turn in enumerate(turns)
            if isinstance(turn.get("content"), list)
            for block in turn["content"]
            if "image" in block.get("type", "")
        ]  # each as (index into `messages`, media type, content)
        self.system = text_of(self.body.get("system") or self.body.get("instructions"))
        if self.dialect == "openai" and self.messages and self.messages[0][0] in SYSTEM_ROLES:
            self.system += self.messages.pop(0)[1]

    @property
    def token_limit(self):
        names = ("max_tokens", "max_completion_tokens", "max_output_tokens")
        return next((self.body[name] for name in names if self.body.get(name) is not None), None)


def dialect_of(path):
    return "anthropic" if path.startswith(MESSAGES) else "openai"


def _image_in(block, path):
    """Each endpoint has a form of its own, and no other is understood."""
    assert block["type"] == {MESSAGES: "image", CHAT: "image_url", RESPONSES: "input_image"}[path]
    if path == MESSAGES:
        assert block["source"]["type"] == "base64"
        return block["source"]["media_type"], b64decode(block["source"]["data"])
    head, data = (block["image_url"]["url"] if path == CHAT else block["image_url"]).split(";base64,")
    return head.removeprefix("data:"), b64decode(data)


def text_of(content):
    if isinstance(content, list):
        return "".join(block.get("text", "") for block in content)
    return content or ""

"""Ollama answers a prompt that overflows its context by dropping the oldest turns. This makes that an error."""

from typing import Any

from sparring.models.discovery import ollama_lacks_vision
from sparring.models.hosted import HostedModel
from sparring.models.interface import Cause, Hear, ModelError, Reply, Request, base64_of
from sparring.models.settings import Access, ModelSpec

_SMALLEST_DEFAULT_CONTEXT = 2048
_REMEDY = "start Ollama with a larger OLLAMA_CONTEXT_LENGTH, and give it as the model's `context` to try again"


class OllamaModel(HostedModel):
    """A model that Ollama serves."""

    def __init__(self, spec: ModelSpec, access: Access) -> None:
        super().__init__(spec, access)
        self._root = access.root
        self._may_see = False

    async def reply(self, request: Request, hear: Hear | None = None) -> Reply:
        if request.images and not self._may_see:  # some versions answer as if there were no image
            if await ollama_lacks_vision(self.spec.name, self._root, self.transport):
                raise ModelError(Cause.SETUP, "it cannot see images")
            self._may_see = True
        try:
            reply = await super().reply(request, hear)
        except ModelError as error:
            if error.cause is Cause.SETUP and self.spec.name in str(error) and "not found" in str(error):
                raise ModelError(Cause.SETUP, f"{error}; get it with `ollama pull {self.spec.name}`") from error
            raise
        if self.context is None:  # Ollama tells a model's context only once it is loaded
            self.context = await self._loaded_context()
        if request.most_input_tokens() > (self.context or _SMALLEST_DEFAULT_CONTEXT):
            await self._require_whole_prompt(request)
        if self.context and reply.usage and reply.usage.input_tokens + reply.usage.output_tokens > self.context:
            raise _overflow(f"the reply ran past the context of {self.context} tokens")
        return reply

    async def _loaded_context(self) -> int:
        """0 when the server does not say."""
        try:
            loaded = await self._native("GET", "/api/ps")
        except ModelError as error:
            if error.cause is Cause.SETUP:
                return 0
            raise
        names = (self.spec.name.lower(), f"{self.spec.name.lower()}:latest")
        return next((m.get("context_length", 0) for m in loaded.get("models") or () if m["name"].lower() in names), 0)

    async def _require_whole_prompt(self, request: Request) -> None:
        """Only the native API can refuse to truncate, so it is asked for one token of the same prompt."""
        system = [{"role": "system", "content": request.system}] if request.system else []
        turns: list[dict[str, Any]] = [{"role": turn.role, "content": turn.content} for turn in request.messages]
        turns[request.images_at]["images"] = [base64_of(image) for image in request.images]
        probe = {"model": self.spec.name, "messages": [*system, *turns], "options": {"num_predict": 1}}
        try:
            await self._native("POST", "/api/chat", probe | {"stream": False, "truncate": False, "shift": False})
        except ModelError as error:
            if error.cause is Cause.CONTEXT_OVERFLOW:
                raise _overflow("the prompt is longer than the model's context") from error
            raise

    async def _native(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        try:
            return await self.transport.json(method, self._root + path, body)
        except ValueError as error:
            raise ModelError(Cause.SETUP, f"{self._root}{path} does not answer as Ollama does") from error


def _overflow(what: str) -> ModelError:
    return ModelError(Cause.CONTEXT_OVERFLOW, f"{what}; {_REMEDY}")

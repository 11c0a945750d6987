"""Asks a server which models it has. Nothing is billed."""

import re
from urllib.parse import urlencode

from sparring.models.interface import TRANSIENT, Cause, ModelError
from sparring.models.settings import Access, ModelSpec, access_to, is_ollama
from sparring.models.transport import Transport
from sparring.records import SparringError

TIMEOUT_S = 3
_MOST_PAGES = 20
_NOT_FOR_CHAT = re.compile(r"embed|whisper|tts|dall-e|moderation|transcribe|realtime|sora|-image|imagen|veo-")


async def served_models(spec: ModelSpec) -> list[str]:
    """The models at the address of `spec`, whose own name plays no part, each as `provider/model`."""
    if spec.is_local:
        return []
    access = access_to(spec)
    transport = Transport(access, TIMEOUT_S)
    try:
        names = await (_tags if is_ollama(spec, access) else _models)(spec, access, transport)
        return sorted({f"{spec.provider_name}/{name}" for name in names if not _NOT_FOR_CHAT.search(name)})
    except ModelError as error:
        raise SparringError(f"Cannot list the models: {error}. {_remedy(spec, access, error.cause)}") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        fix = _remedy(spec, access, Cause.SETUP)
        raise SparringError(f"{access.base_url} does not answer with a list of models. {fix}") from error
    finally:
        await transport.close()


async def ollama_lacks_vision(name: str, root: str, transport: Transport) -> bool:
    """False where the server does not say. Raises ModelError for trouble that may pass."""
    try:
        capabilities = (await transport.json("POST", root + "/api/show", {"model": name})).get("capabilities")
    except (ValueError, AttributeError):
        return False
    except ModelError as error:
        if error.cause in TRANSIENT:
            raise
        return False
    return bool(capabilities) and "vision" not in capabilities


async def _tags(spec: ModelSpec, access: Access, transport: Transport) -> list[str]:
    listed = await transport.json("GET", access.root + "/api/tags")
    return [model["name"].removesuffix(":latest") for model in listed["models"] or ()]


async def _models(spec: ModelSpec, access: Access, transport: Transport) -> list[str]:
    is_paged = spec.provider.dialect == "anthropic"
    names: list[str] = []
    query = "?limit=1000" if is_paged else ""
    for _ in range(_MOST_PAGES):
        page = await transport.json("GET", f"{access.base_url}/models{query}", anthropic=is_paged)
        listed = page if isinstance(page, list) else page["data"]  # Together sends the bare list
        names += [model["id"] for model in listed or ()]
        if not (is_paged and page.get("has_more")):
            break
        query = "?" + urlencode({"limit": 1000, "after_id": names[-1]})
    return [name.removeprefix("models/") for name in names] if spec.provider_name == "gemini" else names


def _remedy(spec: ModelSpec, access: Access, cause: Cause) -> str:
    if cause is Cause.KEY:
        if access.key_env:
            return f"Fix the key in {access.key_env}."
        return f"The server wants a key: name its variable with {spec.override('key_env')}."
    if is_ollama(spec, access):
        return "Start Ollama with `ollama serve`, or give its address in OLLAMA_HOST."
    return f"Check that the server is up, or give its address as {spec.override('base_url')}."

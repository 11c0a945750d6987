"""The addresses of Azure, Bedrock and Vertex, and signing in to them, both through `dspy.lm15`."""

import os
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from dspy import lm15

from sparring.models.interface import Cause, ModelError
from sparring.models.providers import Cloud
from sparring.records import SparringError
from sparring.records.secrets import redacted_error


def connection_to(cloud: Cloud, endpoint: str | None, key: str | None) -> dict[str, Any]:
    """The arguments for lm15's client. With no key it signs in, once for each environment. Raises SparringError."""
    try:
        return _connection(cloud, endpoint, key, tuple(os.environ.items()))
    except (lm15.LM15Error, ModelError) as error:
        raise SparringError(_first_line(error)) from error


@lru_cache(maxsize=16)
def _connection(
    cloud: Cloud, endpoint: str | None, key: str | None, variables: tuple[tuple[str, str], ...]
) -> dict[str, Any]:
    env = dict(variables)
    # The address comes from variables and files alone, so that one that is missing is named before anything is asked.
    found = _client(cloud, endpoint, env=env | {"NO_GCE_CHECK": "true"}, api_keys={cloud.client: "none"})
    credential: str | Callable[[], Any] | None = key
    if credential is None:
        identity = {cloud.client: "environment"} if env.get(cloud.identity_env) else None
        credential = _signed_in(_client(cloud, endpoint, env=env, credentials=identity).api_key)
    connection = {"api_key": credential, "base_url": found.base_url + cloud.chat_path}
    return connection if cloud.chat_path else connection | {"access": found.access, "settings": found.settings}


def _client(cloud: Cloud, endpoint: str | None, **config: Any) -> Any:
    base_urls = {cloud.client: endpoint} if endpoint else None
    return lm15.AsyncLMRouter(lm15.RouterConfig(base_urls=base_urls, **config)).lm(f"{cloud.client}:any")


def _signed_in(current: Callable[[], Any]) -> Callable[[], Any]:
    def credential() -> Any:
        try:
            return current()  # lm15 renews it as it runs out
        except lm15.LM15Error as error:
            raise ModelError(Cause.KEY, _first_line(error)) from error

    credential()
    return credential


def _first_line(error: Exception) -> str:
    """The rest is advice on lm15's own API."""
    return redacted_error(str(error)).strip().partition("\n")[0].rstrip(".")

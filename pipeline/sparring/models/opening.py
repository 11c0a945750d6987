"""Picks the class that serves a model, and imports only that one."""

from sparring.models.interface import Model
from sparring.models.settings import Access, ModelSpec, is_ollama


def open_model(spec: ModelSpec, access: Access | None, seed: int) -> Model:
    """`access` is None for a model in this process."""
    if access is None:
        from sparring.models.local import LocalModel

        return LocalModel(spec, seed)
    from sparring.models.hosted import HostedModel
    from sparring.models.ollama import OllamaModel

    return (OllamaModel if is_ollama(spec, access) else HostedModel)(spec, access)

"""Which models cannot see an image. One of which nothing is known is tried, and its server's refusal stops the run."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

from sparring.models.settings import Access, ModelSpec, is_ollama
from sparring.records import Seed, SparringError

Seats = Mapping[str, tuple[ModelSpec, Access | None]]


def refusing_blind_seats(seeds: Iterable[Seed], seats: Seats) -> Iterator[Seed]:
    """Pass the seeds on, and check the seats at the first that has an image."""
    checked = False
    for seed in seeds:
        if seed.images and not checked:
            checked = True
            _require_vision(seed, seats)
        yield seed


def _require_vision(seed: Seed, seats: Seats) -> None:
    blind = [f"{role} ({spec.settings.id})" for role, (spec, access) in seats.items() if _is_blind(spec, access)]
    if blind:
        raise SparringError(
            f"Seed {seed.id} has an image, which {' and '.join(blind)} cannot see. "
            "Give every seat a model with vision, or leave the images out with task.columns.images=''."
        )


def _is_blind(spec: ModelSpec, access: Access | None) -> bool:
    if access is None:  # a model in this process is loaded without its image encoder, if it has one
        return True
    if not is_ollama(spec, access):
        return not spec.accepts.images
    with ThreadPoolExecutor(1) as thread:  # this one may be running an event loop already
        return thread.submit(asyncio.run, _ask_ollama(spec, access)).result()


async def _ask_ollama(spec: ModelSpec, access: Access) -> bool:
    from sparring.models.discovery import TIMEOUT_S, ollama_lacks_vision
    from sparring.models.interface import ModelError
    from sparring.models.transport import Transport

    transport = Transport(access, TIMEOUT_S)
    try:
        return await ollama_lacks_vision(spec.name, access.root, transport)
    except ModelError:  # the model asks again before its first call, where a server that is down is retried
        return False
    finally:
        await transport.close()

"""Starts or joins a Ray cluster, and keeps Ray from contacting anything else."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import ray
from ray._private import ray_constants
from ray._private.node import Node

from sparring.records import SparringError

# With no TPU, Ray does not ask Google's metadata service about one.
QUIET_NODE: dict[str, Any] = {"include_dashboard": False, "resources": {"TPU": 0}}
_QUIET_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too, this makes the node's address 127.0.0.1
}
_TIME_TO_CONNECT_S = 10


@contextmanager
def quietly() -> Iterator[None]:
    """While nodes start. Ray would find its own address by a route to a public DNS server. Its API server would probe
    three clouds' metadata services even with the dashboard and usage statistics off, and no option leaves it out."""
    is_cluster, start_api_server = ray_constants.ENABLE_RAY_CLUSTER, Node.start_api_server
    environment = {name: os.environ[name] for name in _QUIET_ENVIRONMENT if name in os.environ}
    try:
        ray_constants.ENABLE_RAY_CLUSTER = False
        Node.start_api_server = lambda *_, **__: None  # type: ignore[method-assign]
        os.environ.update(_QUIET_ENVIRONMENT)
        yield
    finally:
        ray_constants.ENABLE_RAY_CLUSTER = is_cluster
        Node.start_api_server = start_api_server  # type: ignore[method-assign]
        for name in _QUIET_ENVIRONMENT:
            os.environ.pop(name, None)
        os.environ.update(environment)


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """A script that has called `ray.init` itself keeps its cluster."""
    if ray.is_initialized():
        yield
        return
    if address is not None:
        _require_reachable(address)
    try:
        with quietly():
            node = QUIET_NODE if address is None else {}
            ray.init(address or "local", log_to_driver=False, logging_level=logging.ERROR, **node)
    except (ConnectionError, RuntimeError, ValueError) as error:
        ray.shutdown()
        raise SparringError(
            f"Ray could not be used at {address or 'this machine'} ({error}). Give the command on one of its nodes."
        ) from error
    try:
        yield
    finally:
        ray.shutdown()


def _require_reachable(address: str) -> None:
    """Ray itself would go on trying for minutes."""
    if address == "auto":
        return
    try:
        parts = urlsplit(f"//{address}")
        if "/" in address or not (parts.hostname and parts.port):
            raise ValueError("it must be HOST:PORT or auto")
        socket.create_connection((parts.hostname, parts.port), _TIME_TO_CONNECT_S).close()
    except (OSError, ValueError) as error:
        raise SparringError(f"ray.address={address} cannot be reached ({error}). Give the head's address.") from error

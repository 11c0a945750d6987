"""The two private names of Ray that keep a node from contacting outside hosts. No node is started here."""

import inspect
import os
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow  # Ray is slow to import


def test_ray_still_uses_the_private_names_that_are_replaced():
    from ray._private import node, ray_constants, services

    assert "if not ray_constants.ENABLE_RAY_CLUSTER:" in inspect.getsource(services.get_node_ip_address)
    assert ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR == "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"
    assert "self.start_api_server(" in inspect.getsource(node.Node.start_head_processes)
    assert "services.start_api_server(" in inspect.getsource(node.Node.start_api_server)
    assert Path(node.__file__).read_text().count("services.start_api_server(") == 1


def test_they_are_replaced_only_while_nodes_start(monkeypatch):
    from ray._private import node, ray_constants

    from sparring.executors.ray.connection import quietly

    def state():
        return ray_constants.ENABLE_RAY_CLUSTER, node.Node.start_api_server, dict(os.environ)

    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "1")
    before = state()
    with pytest.raises(ConnectionError), quietly():
        is_cluster, start_api_server, environment = state()
        raise ConnectionError
    assert (is_cluster, environment["RAY_USAGE_STATS_ENABLED"]) == (False, "0")
    assert start_api_server is not before[1]
    assert state() == before

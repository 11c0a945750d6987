"""A real head and two worker nodes on 127.0.0.1."""

import os
import secrets
from contextlib import contextmanager
from unittest.mock import patch

from ray.cluster_utils import Cluster

from sparring.executors.ray.connection import QUIET_NODE, quietly

_NODE = QUIET_NODE | {"node_ip_address": "127.0.0.1", "object_store_memory": 80 << 20}


@contextmanager
def three_nodes():
    # With a token of its own, Ray writes none into the home folder.
    with patch.dict(os.environ, RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex()):
        cluster = Cluster()
        try:
            with quietly():
                for cpus in (0, 1, 1):
                    cluster.add_node(num_cpus=cpus, **_NODE)
            yield cluster
        finally:
            cluster.shutdown()

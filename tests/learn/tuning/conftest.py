import pytest

from tests.learn.tuning.world import World


@pytest.fixture
def rig(rig):
    rig.seeds(40)
    rig.server.respond = World()
    return rig

import pytest

from tests.support.tuning import World


@pytest.fixture
def rig(rig):
    rig.seeds(40)
    rig.server.respond = World()
    return rig

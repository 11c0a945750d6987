import pytest


@pytest.fixture
def table(rig):
    """A rig whose seed is an open question."""
    rig.seeds(prompt="Task 0: is it ever right to lie?", checks=[])
    return rig

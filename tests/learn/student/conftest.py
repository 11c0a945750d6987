import pytest

from tests.support.students import dataset, make_student


@pytest.fixture(scope="session")
def pupil(tmp_path_factory):
    return make_student(tmp_path_factory.mktemp("pupil") / "pupil-135m")


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    return dataset(tmp_path_factory.mktemp("data"), "dataset.splits.hold_out=[includes]")

import pytest

from tests.support.report_runs import Reported, each, store


@pytest.fixture
def labels(tmp_path):
    def of(*configs):
        runs = [store(tmp_path / f"job{n}", each("Py", [0]), **config) for n, config in enumerate(configs)]
        return Reported(*runs).labels

    return of


def models(**settings):
    return {"proposer": "p", "models": {"p": {"id": "a/proposer", **settings}, "idle": {"id": "x/y", **settings}}}


def test_runs_are_named_by_what_differs_and_matters(labels):
    assert labels(models(temperature=0.2, rpm=1) | {"out": "a"}, models(temperature=1.0, rpm=2) | {"out": "b"}) == [
        "proposer with critic, critic_pair, p.temperature=0.2",
        "proposer with critic, critic_pair, p.temperature=1.0",
    ]


def test_a_protocols_own_settings_show_only_where_runs_of_it_differ(labels):
    nudges = [{"protocol": "nudge", "rules": {"max_turns": 12, "revisions": n}} for n in (1, 3)]
    assert labels({"rules": {"max_turns": 8, "revisions": 2}}, *nudges) == [
        "proposer with critic, critic_pair",
        "proposer, nudge, revisions=1",
        "proposer, nudge, revisions=3",
    ]


def test_a_setting_that_only_one_run_has_tells_it_apart(labels):
    plain, program = labels({"programs": {}}, {"programs": {"critic": {"module": "ReAct", "tools": None}}})
    assert (plain, program) == ("proposer with critic, critic_pair", f"{plain}, programs.critic.module=ReAct")


def test_addresses_and_paths_stay_private(labels):
    configs = [models(base_url=f"http://secret{n}") | {"task": {"path": f"/secret/{n}.csv"}} for n in (1, 2)]
    assert labels(*configs)[1] == "proposer with critic, critic_pair, models.p.base_url #2, task.path=2.csv"


def test_runs_with_the_same_settings_are_named_by_their_folders(labels):
    assert [label.split(", ")[-1] for label in labels({}, {})] == ["in job0", "in job1"]


def test_two_aliases_of_one_model_are_told_apart(labels):
    aliases = {"models": {"hot": {"id": "a/proposer"}, "cold": {"id": "a/proposer"}}}
    assert labels(aliases | {"proposer": "hot"}, aliases | {"proposer": "cold"})[1].endswith(
        "critic_pair, proposer=cold"
    )

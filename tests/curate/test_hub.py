"""`sparring push`, with the real client, against the loopback stand-in."""

import json
import os
import subprocess
import sys
from fnmatch import fnmatch

import pytest
import yaml

from sparring.curate.hub import _files_of
from sparring.records import SparringError
from sparring.records.folders import MANIFEST_FILE
from tests.support import hub_standin
from tests.support.debates import RIGHT, Debate, build, mended, names
from tests.support.hub_standin import HubStandIn, Repo

REPO = "team/debates"


@pytest.fixture
def hub():
    with HubStandIn() as server:
        yield server


@pytest.fixture
def push(hub, tmp_path):
    def command(*overrides, entry=("-m", "sparring"), **env):
        arguments = ["push", f"runs=[{tmp_path / 'run'}]", f"hub.repo={REPO}", *overrides]
        env = os.environ | hub.env | {"HF_HOME": str(tmp_path / "home")} | env
        done = subprocess.run([sys.executable, *entry, *arguments], env=env, capture_output=True, text=True)
        assert "Traceback" not in done.stderr and "\x1b" not in done.stderr
        return done.returncode, done.stdout + done.stderr

    return command


@pytest.fixture
def large(tmp_path):
    debates = [*map(mended, names(12)), mended(sample=0, id="again"), mended()]
    return build(tmp_path / "run", debates, "dataset.splits.test=0.3", "format=sharegpt")


def assert_card_and_shards_agree(repo):
    configs = yaml.safe_load(repo.files["README.md"].decode().split("---\n")[1])["configs"]
    patterns = [files["path"] for config in configs for files in config["data_files"]]
    shards = [name for name in repo.files if name.endswith(".parquet")]
    assert all(any(fnmatch(shard, pattern) for shard in shards) for pattern in patterns)
    assert all(any(fnmatch(shard, pattern) for pattern in patterns) for shard in shards)


def test_a_push_is_one_private_commit_of_the_dataset_alone_and_can_be_repeated(hub, push, large):
    (large.folder / ".env").write_text("KEY=secret")
    (large.folder / "sft/notes.txt").write_text("mine")
    assert large.dropped() and push()[0] == 0
    repo = hub.repos[REPO]
    assert repo.private and set(repo.files) == {".gitattributes", ".sparring.json", *large.summary.files}
    assert not [name for name in repo.files if name.startswith(("dropped", "summary", ".env"))]
    assert all(repo.files[name] == (large.folder / name).read_bytes() for name in large.summary.files)
    status, said = push()
    assert (status, repo.commits) == (0, 1) and "already holds" in said


def test_after_a_failed_upload_a_retry_finishes_and_a_smaller_dataset_leaves_no_stale_shard(hub, push, large, tmp_path):
    hub.uploads_left = 3
    status, said = push()
    repo = hub.repos[REPO]
    assert (status, repo.commits) == (1, 0) and "pushing again is safe" in said
    hub.uploads_left = None
    assert push()[0] == 0
    assert_card_and_shards_agree(repo)

    repo.files["LICENSE"] = b"the owner's own"
    small = build(tmp_path / "run", [Debate().propose(RIGHT).end()])
    assert push()[0] == 0 and repo.commits == 2
    assert set(repo.files) == {".gitattributes", ".sparring.json", "LICENSE", *small.summary.files}
    assert_card_and_shards_agree(repo)


def test_a_public_repository_is_refused_unless_public_was_asked_for(hub, push, large):
    repo = hub.repos[REPO] = Repo(private=False)
    status, said = push()
    assert (status, repo.commits, hub.blobs) == (1, 0, {}) and "hub.public=true" in said
    assert push("hub.public=true")[0] == 0 and repo.commits == 1


def test_a_missing_or_refused_token_is_named_and_never_shown(hub, push, large):
    for token in ("", "hf_wrong"):
        status, said = push(HF_TOKEN=token)
        assert status == 1 and "HF_TOKEN" in said and "hf_wrong" not in said
    assert hub.repos == {}


def test_a_card_that_the_hub_refuses_uploads_nothing(hub, push, tmp_path):
    build(tmp_path / "run", [mended()], "dataset.license=mine")
    status, said = push()
    assert (status, hub.blobs) == (1, {}) and '"license" must be' in said


def test_a_push_replaces_only_what_an_earlier_one_left_unchanged(hub, push, large):
    theirs = {"README.md": b"Our own card.", "sft/train-00007.parquet": b"our own rows"}
    repo = hub.repos[REPO] = Repo(private=True, files=dict(theirs))
    status, said = push()
    assert (status, repo.files, hub.blobs) == (1, theirs, {}) and "README.md, sft/train-00007.parquet" in said
    assert push("hub.overwrite=true")[0] == 0
    assert_card_and_shards_agree(repo)

    repo.files["README.md"] += b"Edited on the Hub."
    status, said = push()
    assert (status, repo.commits) == (1, 1) and "holds README.md, which" in said


@pytest.mark.parametrize("has_manifest", [True, False])
def test_a_truncated_shard_is_named_and_not_uploaded(large, has_manifest):
    if not has_manifest:
        (large.folder / MANIFEST_FILE).unlink()
    (large.folder / "README.md").write_text("An edited card may go.")
    os.truncate(large.folder / "sft/train-00000.parquet", 100)
    with pytest.raises(SparringError, match=r"sft/train-00000\.parquet is"):
        _files_of(large.folder)


def test_an_empty_or_damaged_dataset_never_reaches_the_hub(hub, push, large, tmp_path):
    (large.folder / large.summary.files[-1]).unlink()
    assert "is missing" in push()[1]
    build(tmp_path / "run", [])
    assert "no rows" in push()[1] and hub.repos == {}


@pytest.mark.slow
def test_a_branch_leaves_main_alone_and_a_tag_never_moves(hub, push, tmp_path):
    build(tmp_path / "run", [mended()], "dataset.views=[sparring.rl.verl:verl]")
    script = f"""import sparring
pushed = [sparring.push("run", "hub.repo={REPO}", {{"hub": {{"branch": "try/one", "tag": "1.10"}}}}) for _ in range(2)]
assert [each.changed for each in pushed] == [True, False]"""
    env = os.environ | hub.env | {"HF_HOME": str(tmp_path / "home")}
    subprocess.run([sys.executable, "-c", script], env=env, cwd=tmp_path, check=True)
    repo = hub.repos[REPO]
    assert "verl/train-00000.parquet" in repo.refs["1.10"].files and repo.commits == 0

    build(tmp_path / "run", [mended()], "dataset.views=[sft]")
    status, output = push("hub.branch=try/one", "hub.tag=1.10")
    assert status == 1 and "already names other data" in output
    assert repo.refs["try/one"].files == repo.refs["1.10"].files
    assert "removed 1 of the previous push" in push("hub.branch=try/one", "hub.tag=v2")[1]
    assert_card_and_shards_agree(repo.refs["v2"])


@pytest.mark.slow
def test_many_files_go_in_several_commits_and_a_push_that_fails_between_them_can_be_repeated(hub, push, large):
    hub.files_a_commit, hub.most_commits = 4, 1
    hub.env["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"  # the command sets it too late for this way of starting
    in_fours = ("-c", "import sparring.curate.hub as hub; hub._FILES_A_COMMIT = 4; import sparring.__main__")
    assert "pushing again is safe" in push(entry=in_fours)[1]
    repo, hub.most_commits = hub.repos[REPO], None
    assert (repo.commits, "README.md" in repo.files) == (1, False)
    assert push(entry=in_fours)[0] == 0 and repo.commits > 2
    assert_card_and_shards_agree(repo)


@pytest.mark.parametrize(("given", "name"), [((), "custom"), (("dataset.license_name=acme-1.0",), "acme-1.0")])
def test_a_licence_that_the_hub_does_not_list_has_a_name(hub, tmp_path, given, name):
    card = (build(tmp_path / "run", [mended()], "dataset.license=other", *given).folder / "README.md").read_text()
    assert f"license_name: {name}\n" in card
    assert hub.answer("POST", "/api/validate-yaml", f"Bearer {hub_standin.TOKEN}", json.dumps({"content": card})) == {}

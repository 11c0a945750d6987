"""Uploading a dataset to the Hugging Face Hub, in one commit where it fits."""

import hashlib
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import httpx2
import msgspec
from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, HfApi, RepoFile, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, RemoteEntryNotFoundError

from sparring.curate.summary import CARD_FILE, OWN_VIEW_NAME, read_summary
from sparring.curate.views import VIEWS
from sparring.records import SparringError
from sparring.records.folders import fingerprint_of, manifest_of
from sparring.records.parquet import opened_shard

# In a repository: the files of the last push, each with the ids that the Hub may list for its content.
RECORD_FILE = ".sparring.json"
Record = dict[str, list[str]]
_FILES_A_COMMIT = 100  # the Hub's advice: a commit of many more times out


class Pushed(msgspec.Struct, frozen=True):
    """What an upload did."""

    url: str
    private: bool
    files: int
    removed: int
    changed: bool


def push_dataset(
    dataset: Path, repo: str, *, public: bool, overwrite: bool, branch: str | None = None, tag: str | None = None
) -> Pushed:
    files = _files_of(dataset)
    if get_token() is None:
        raise SparringError(
            "There is no Hugging Face token. Set HF_TOKEN to one that can write, or run `hf auth login`."
        )
    try:
        return _upload(HfApi(), dataset, files, repo, branch, tag, public=public, overwrite=overwrite)
    except HFValidationError as error:
        raise SparringError(f"hub.repo: {error}") from error
    except (HfHubHTTPError, httpx2.HTTPError, RuntimeError, ValueError) as error:
        raise SparringError(
            f"{repo}: {_cause_of(error)}\nThe dataset here is untouched, and pushing again is safe."
        ) from error


def _ours(known: Iterable[str]) -> re.Pattern[str]:
    """The names that a dataset of ours can hold. No other file is ever uploaded, or deleted from a repository.

    The user's own views are those among the `known` files.
    """
    own = (found[1] for name in known if (found := re.match(f"({OWN_VIEW_NAME})/", name)))
    views = "|".join(sorted({*VIEWS, *own}))
    return re.compile(
        rf"{re.escape(CARD_FILE)}|({views})/(train|validation|test)-\d+\.parquet"
        rf"|(openai|sharegpt)/(({views})_(train|validation|test)\.jsonl|dataset_info\.json)"
        r"|sharegpt/image-[0-9a-f]{32}\.(png|jpeg|webp)"
    )


def _files_of(dataset: Path) -> list[str]:
    summary = read_summary(dataset)
    if not summary.rows:
        raise SparringError(f"{dataset} has no rows, so there is nothing to upload. Its {CARD_FILE} says why.")
    written, ours = manifest_of(dataset), _ours(summary.files)
    for name in summary.files:
        found = ours.fullmatch(name) and fingerprint_of(dataset / name)
        if not found or (written is not None and name != CARD_FILE and found != written.get(name)):
            raise SparringError(f"{dataset / name} is missing or not as it was written. Run `sparring export` again.")
        if written is None and name.endswith(".parquet"):  # 0.2.0 kept no fingerprints
            with opened_shard(dataset / name):
                pass
    return summary.files


def _upload(
    hub: HfApi,
    dataset: Path,
    files: list[str],
    repo: str,
    branch: str | None,
    tag: str | None,
    *,
    public: bool,
    overwrite: bool,
) -> Pushed:
    url = hub.create_repo(repo, repo_type="dataset", private=not public, exist_ok=True)
    # `private` has no effect on a repository that exists.
    before = hub.dataset_info(repo)
    if not before.private and not public:
        raise SparringError(
            f"{repo} is public, so nothing was uploaded. Give hub.public=true to publish there, or another hub.repo."
        )
    record = {name: _ids_of(dataset / name) for name in files}
    is_tagged = tag is not None and hub.revision_exists(repo, tag, repo_type="dataset")
    if is_tagged and _record_in(hub, repo, tag) != record:
        raise SparringError(f"In {repo}, {tag} already names other data. Nothing was uploaded. Give another hub.tag.")
    if branch is not None:
        hub.create_branch(repo, branch=branch, repo_type="dataset", exist_ok=True)
        before = hub.dataset_info(repo, revision=branch)
    tree = hub.list_repo_tree(repo, recursive=True, repo_type="dataset", revision=branch)
    held = {file.path: {file.blob_id, file.lfs and file.lfs.sha256} for file in tree if isinstance(file, RepoFile)}
    earlier = _record_in(hub, repo, branch) if RECORD_FILE in held else {}
    # Anything with such a name would be replaced, or be read as part of this dataset.
    touched = list(filter(_ours([*files, *earlier]).fullmatch, held))
    foreign = [name for name in touched if held[name].isdisjoint([*earlier.get(name, ()), *record.get(name, ())])]
    if foreign and not overwrite:
        raise SparringError(
            f"{repo} holds {', '.join(foreign[:5])}{' and more' * (len(foreign) > 5)}, which sparring did not push, "
            "or which changed since. Nothing was uploaded. Give another hub.repo, or hub.overwrite=true to replace "
            "or delete such files."
        )
    stale = [name for name in touched if name not in files]
    new = [name for name in files if held.get(name, set()).isdisjoint(record[name])]
    head = before.sha
    for operations in _commits(dataset, new, stale, earlier, record):
        head = hub.create_commit(
            repo,
            operations,
            commit_message="Upload a dataset made with sparring",
            repo_type="dataset",
            revision=branch,
            parent_commit=head,  # or a shard pushed meanwhile would stay behind
        ).oid
    if tag is not None and not is_tagged:
        hub.create_tag(repo, tag=tag, revision=head, repo_type="dataset")
    return Pushed(str(url), bool(before.private), len(files), len(stale), changed=head != before.sha)


def _commits(
    dataset: Path, new: list[str], stale: list[str], earlier: Record, record: Record
) -> Iterator[list[CommitOperation]]:
    """The card goes last. Until then the record claims both pushes' files, so that one which fails can be repeated."""
    changes: list[CommitOperation] = [CommitOperationAdd(name, dataset / name) for name in new if name != CARD_FILE]
    changes += map(CommitOperationDelete, stale)
    changes += [CommitOperationAdd(CARD_FILE, dataset / CARD_FILE)] if CARD_FILE in new else []
    both = {name: [*earlier.get(name, ()), *record.get(name, ())] for name in earlier | record}
    size = _FILES_A_COMMIT - 1
    for start in range(0, len(changes) or 1, size):
        claimed = both if start + size < len(changes) else record
        yield [*changes[start : start + size], CommitOperationAdd(RECORD_FILE, msgspec.json.encode(claimed))]


def _record_in(hub: HfApi, repo: str, revision: str | None) -> Record:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            path = hub.hf_hub_download(repo, RECORD_FILE, repo_type="dataset", revision=revision, cache_dir=scratch)
            return msgspec.json.decode(Path(path).read_bytes(), type=Record)
        except (RemoteEntryNotFoundError, msgspec.DecodeError):  # so nothing is known to be ours
            return {}


def _ids_of(path: Path) -> list[str]:
    """Git's id for a small file, and that of large-file storage."""
    hashes = hashlib.sha1(b"blob %d\0" % path.stat().st_size, usedforsecurity=False), hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            for each in hashes:
                each.update(block)
    return [each.hexdigest() for each in hashes]


def _cause_of(error: Exception) -> str:
    status = error.response.status_code if isinstance(error, HfHubHTTPError) else None
    if status in (401, 403):
        return f"the Hub refused the token ({status}). Set HF_TOKEN to one that can write there."
    said = getattr(error, "server_message", None) or " ".join(str(error).split())
    return f"the upload failed: {said}"

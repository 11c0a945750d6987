"""Uploading a dataset to the Hugging Face Hub, in one commit."""

import re
from pathlib import Path

import httpx2
import msgspec
from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError

from sparring.curate.summary import CARD_FILE, read_summary
from sparring.curate.views import VIEWS
from sparring.records import SparringError

# The names that a dataset of ours can hold. No other file is ever uploaded, or deleted from a repository.
_OURS = re.compile(
    rf"{re.escape(CARD_FILE)}|({'|'.join(VIEWS)})/(train|validation|test)-\d+\.parquet"
    rf"|(openai|sharegpt)/(({'|'.join(VIEWS)})_(train|validation|test)\.jsonl|dataset_info\.json)"
    r"|sharegpt/image-[0-9a-f]{32}\.(png|jpeg|webp)"
)


class Pushed(msgspec.Struct, frozen=True):
    url: str
    private: bool
    files: int
    removed: int
    changed: bool


def push_dataset(dataset: Path, repo: str, *, public: bool) -> Pushed:
    files = _files_of(dataset)
    if get_token() is None:
        raise SparringError(
            "There is no Hugging Face token. Set HF_TOKEN to one that can write, or run `hf auth login`."
        )
    try:
        return _upload(HfApi(), dataset, files, repo, public=public)
    except HFValidationError as error:
        raise SparringError(f"hub.repo: {error}") from error
    except (HfHubHTTPError, httpx2.HTTPError, RuntimeError, ValueError) as error:
        raise SparringError(
            f"{repo}: {_cause_of(error)}\nThe dataset here is untouched, and pushing again is safe."
        ) from error


def _files_of(dataset: Path) -> list[str]:
    summary = read_summary(dataset)
    if not summary.rows:
        raise SparringError(f"{dataset} has no rows, so there is nothing to upload. Its {CARD_FILE} says why.")
    for name in summary.files:
        if not _OURS.fullmatch(name) or (dataset / name).is_symlink() or not (dataset / name).is_file():
            raise SparringError(f"{dataset / name} is missing or not as it was written. Run `sparring export` again.")
    return summary.files


def _upload(hub: HfApi, dataset: Path, files: list[str], repo: str, *, public: bool) -> Pushed:
    url = hub.create_repo(repo, repo_type="dataset", private=not public, exist_ok=True)
    # `private` has no effect on a repository that exists.
    before = hub.dataset_info(repo)
    if not before.private and not public:
        raise SparringError(
            f"{repo} is public, so nothing was uploaded. Give hub.public=true to publish there, or another hub.repo."
        )
    held = hub.list_repo_files(repo, repo_type="dataset")
    stale = [name for name in held if _OURS.fullmatch(name) and name not in files]
    commit = hub.create_commit(
        repo,
        [*(CommitOperationAdd(name, dataset / name) for name in files), *map(CommitOperationDelete, stale)],
        commit_message="Upload a dataset made with sparring",
        repo_type="dataset",
        parent_commit=before.sha,  # or a shard pushed meanwhile would stay behind
    )
    return Pushed(str(url), bool(before.private), len(files), len(stale), changed=commit.oid != before.sha)


def _cause_of(error: Exception) -> str:
    status = error.response.status_code if isinstance(error, HfHubHTTPError) else None
    if status in (401, 403):
        return f"the Hub refused the token ({status}). Set HF_TOKEN to one that can write there."
    said = getattr(error, "server_message", None) or " ".join(str(error).split())
    return f"the upload failed: {said}"

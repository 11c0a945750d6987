"""For `verifiers`: a dataset's `prompts` view as a taskset, which its single-agent environment plays."""

import asyncio
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import verifiers.v1 as vf

from sparring.curate.exclusions import current_dataset_in
from sparring.curate.formats import read_rows
from sparring.curate.images import images_of
from sparring.curate.rewards import SEED_COLUMNS, reward_of
from sparring.curate.summary import read_summary
from sparring.records import SparringError


class SeedData(vf.TaskData):
    """A prompt, and the columns that grade a reply to it."""

    grading: dict[str, Any]


class RewardConfig(vf.TaskConfig):
    """The keywords of `sparring.reward`."""

    checker: str | None = None
    check_kinds: tuple[str, ...] = ()
    partial_credit: bool = False


class SeedTask(vf.Task[SeedData, vf.State, RewardConfig]):
    """One seed."""

    @vf.reward
    async def checks(self, trace: vf.Trace) -> float:
        how = self.config.checker, self.config.check_kinds, self.config.partial_credit
        score = await asyncio.to_thread(reward_of, self.data.grading, trace.last_reply, *how)
        if score is None:  # verifiers then marks the rollout as an error
            raise SparringError(f"The checker broke on seed {self.data.id}.")
        return score


class SparringConfig(vf.TasksetConfig):
    """Which dataset, as the folder of a run or an export."""

    folder: str = ""
    split: str = "train"
    task: RewardConfig = RewardConfig()


class SparringTaskset(vf.Taskset[SeedTask, SparringConfig]):
    """Every checkable seed of one split."""

    def load(self) -> Iterator[SeedTask]:
        dataset, split = current_dataset_in(Path(self.config.folder)), self.config.split
        if split not in read_summary(dataset).rows.get("prompts", ()):
            raise SparringError(f"{dataset} has no `prompts` rows in a split {split!r}. Its card says why.")
        for row in (row for rows in read_rows(dataset, "prompts", split) for row in rows):
            if images_of(row):
                raise SparringError(f"Seed {row['seed_id']} has images, which this taskset does not send.")
            grading = {name: row[name] for name in (*SEED_COLUMNS, "prompt") if name in row}
            system = next((each["content"] for each in row["prompt"] if each["role"] == "system"), None)
            said = [each for each in row["prompt"] if each["role"] != "system"]
            prompt = said[0]["content"] if len(said) == 1 else said
            data = SeedData(id=row["seed_id"], prompt=prompt, system_prompt=system, grading=grading)
            yield SeedTask(data, self.config.task)

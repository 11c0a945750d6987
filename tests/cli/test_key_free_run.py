"""`sparring run` with no key and no setting: two real local models."""

import subprocess
import sys

import datasets
import pytest

from sparring.records.parquet import read_transcripts


@pytest.mark.slow
def test_the_default_run_gives_rows_in_each_main_view(tmp_path):
    result = subprocess.run([sys.executable, "-m", "sparring", "run"], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    for heading in ("Verified", "Critic", "A row of sft", "Dataset:", "Next"):
        assert heading in result.stdout
    (run,) = (tmp_path / "outputs").iterdir()
    assert len({turn.model for transcript in read_transcripts(run) for turn in transcript.turns}) == 2
    for view in ("dialogues", "sft", "dpo"):
        assert len(datasets.load_dataset(str(run / "dataset"), view, cache_dir=tmp_path / "cache")["train"]) > 0

"""How each contender is installed, started, and shown to have written its debates."""

import json
import subprocess
import sys
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import pyarrow.parquet as pq

ROOT = Path(__file__).parents[2]
OUTPUTS = ROOT / "outputs" / "bench"

# What the peers would otherwise send or fetch.
OFFLINE = {
    "TELEMETRY_ENABLED": "false",
    "DO_NOT_TRACK": "1",
    "CURATOR_VIEWER": "0",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "HF_HUB_OFFLINE": "1",
}


def _rows(files, columns=None):
    for file in files:
        if file.suffix == ".jsonl":
            with file.open() as lines:
                yield from map(json.loads, lines)
        else:
            for batch in pq.ParquetFile(file).iter_batches(batch_size=1024, columns=columns):
                yield from batch.to_pylist()


class Sparring:
    name = "sparring"
    host = "127.0.0.1"

    def install(self):
        return f"sparring=={version('sparring')}"

    def env(self):
        return {}

    def command(self, seeds, out, load):
        task = ["task=file", f"task.path={seeds}", "task.sense=true", f"task.count={load.debates}"]
        protocol = [f"protocol.max_turns={load.turns}", "protocol.revisions=2"]
        job = ["proposer=claude", "critic=gpt", f"concurrency={load.slots}", "budget.usd=100000", f"out={out}"]
        return [Path(sys.executable).with_name("sparring"), "run", *task, *protocol, *job]

    def whole_debates(self, out, turns):
        """The prompt of each full, verified debate. Without a dataset the job is not done, and none counts."""
        if not any(out.glob("dataset/**/*.parquet")):
            return []
        rows = _rows(out.glob("transcripts/*.parquet"), ["prompt", "verified", "turns"])
        return [row["prompt"] for row in rows if row["verified"] and len(row["turns"]) == turns]


@dataclass(frozen=True)
class Peer:
    name: str
    requirements: tuple[str, ...] = ()  # none: it runs on what sparring has installed
    host: str = "127.0.0.1"

    @property
    def _venv(self):
        return OUTPUTS / "venvs" / self.name

    @property
    def _python(self):
        return self._venv / "bin" / "python" if self.requirements else sys.executable

    def install(self):
        """Make its environment unless it is there, and return the version under test."""
        if not self.requirements:
            return f"aiohttp=={version('aiohttp')}"
        receipt, wanted = self._venv / "requirements.txt", "\n".join(self.requirements)
        if not receipt.exists() or receipt.read_text() != wanted:
            print(f"Installing {self.name} in {self._venv}", flush=True)
            subprocess.run(["nice", sys.executable, "-m", "venv", self._venv], check=True)
            subprocess.run(["nice", self._python, "-m", "pip", "install", "-qq", *self.requirements], check=True)
            receipt.write_text(wanted)
        return self.requirements[0]

    def env(self):
        """LiteLLM ships the tokenizer files that tiktoken would download."""
        shipped = next(self._venv.glob("lib/*/site-packages/litellm/litellm_core_utils/tokenizers"), None)
        return OFFLINE | ({"TIKTOKEN_CACHE_DIR": str(shipped)} if shipped else {})

    def command(self, seeds, out, load):
        driver = Path(__file__).parent / "peers" / f"with_{self.name}.py"
        return [self._python, driver, seeds, out, load.turns, load.slots]

    def whole_debates(self, out, turns):
        return [row["prompt"] for row in _rows(out.glob("debates/*")) if len(row["turns"]) == turns]


CONTENDERS = {
    contender.name: contender
    for contender in (
        Sparring(),
        Peer("curator", ("bespokelabs-curator==0.1.31",)),
        # datatrove treats 127.0.0.1 as a server of its own, and any other host as it would a hosted API.
        Peer("datatrove", ("datatrove[io]==0.10.1", "aiofiles", "httpx", "aiosqlite", "openai"), host="127.0.0.2"),
        Peer("dspy", ("dspy==3.5.1",)),
        Peer("aiohttp"),
    )
}

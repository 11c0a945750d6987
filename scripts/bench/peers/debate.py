"""The job that every peer's driver does: a fixed number of alternating turns on each seed, with no checks.

A driver runs in its peer's own environment, as `python DRIVER SEEDS OUT TURNS SLOTS`, and writes rows of `prompt` and
`turns` under OUT/debates.
"""

import json
import os
import sys
from pathlib import Path

MODELS = ("gpt-4o-mini", "gpt-4o")  # proposer and critic: names that every peer's price table knows
INSTRUCTIONS = ("Work the task step by step, then give an answer.", "Find what is wrong with the proposed answer.")


class Job:
    def __init__(self):
        seeds, out, turns, slots = sys.argv[1:]
        self.prompts = [json.loads(line)["prompt"] for line in Path(seeds).read_text().splitlines()]
        self.turns, self.slots = int(turns), int(slots)
        self.url, self.key = os.environ["OPENAI_BASE_URL"], os.environ["OPENAI_API_KEY"]
        self.out = Path(out)
        self.debates = self.out / "debates"
        self.debates.mkdir(parents=True)


def conversation(prompt, turns):
    """The debate as its next speaker sees it."""
    seat = len(turns) % 2
    messages = [{"role": "system", "content": INSTRUCTIONS[seat]}, {"role": "user", "content": prompt}]
    for index, text in enumerate(turns):
        messages.append({"role": "assistant" if index % 2 == seat else "user", "content": text})
    return messages

"""Your own checker over a DataFrame. Run it again and it buys nothing; edit the checker and it regrades for free.

python examples/own_checker.py proposer=claude critic=gpt
"""

import sys

import pandas as pd

import sparring

MOST_WORDS = 12

frame = pd.DataFrame({"product": ["umbrella", "bicycle", "kettle", "lantern"]})
frame["prompt"] = f"Write one sentence of at most {MOST_WORDS} words that advertises our " + frame["product"] + "."


def is_slogan(answer: str, row: dict) -> tuple[bool, list[str]]:
    findings = []
    if row["product"] not in answer.lower():
        findings.append(f"it does not name the {row['product']}")
    if len(answer.split()) > MOST_WORDS:
        findings.append(f"it has {len(answer.split())} words, and {MOST_WORDS} is the most")
    return not findings, findings


result = sparring.run({"budget.usd": 1}, *sys.argv[1:], seeds=frame, checker=is_slogan)
print(result)
print(result.load("sft", split="train").to_pandas()[["prompt", "completion"]])

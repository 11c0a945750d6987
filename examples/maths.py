"""Maths with working: word problems with gold answers become worked solutions.

python examples/maths.py proposer=claude critic=gpt
"""

import sys

import sparring

seeds = [
    {
        "question": f"A baker fills {trays} trays with {rolls} rolls each, and sells {sold}. How many rolls are left?",
        "answer": trays * rolls - sold,
    }
    for trays, rolls, sold in [(3, 4, 5), (6, 12, 17), (9, 15, 48), (14, 24, 131)]
]

result = sparring.run({"budget.usd": 1}, *sys.argv[1:], seeds=seeds)
print(result)
print(result.load("sft", split="train")[0]["completion"][0]["content"])

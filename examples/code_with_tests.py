"""Code with tests: each answer runs in a sandbox, and the same tests then give rewards for RL.

python examples/code_with_tests.py proposer=claude critic=gpt
"""

import sys

import sparring

seeds = [
    {
        "prompt": "Write a Python function distance(n) that returns how far the integer n is from zero.",
        "tests": ["assert distance(0) == 0", "assert distance(7) == 7", "assert distance(-3) == 3"],
    },
    {
        "prompt": "Write a Python function backwards(text) that returns the text reversed.",
        "tests": ["assert backwards('') == ''", "assert backwards('ab') == 'ba'"],
    },
]

result = sparring.run({"budget.usd": 1}, *sys.argv[1:], seeds=seeds)
print(result)

first = result.load("prompts", split="train")[:1]
attempt = "```python\ndef distance(n):\n    return n\n```"
print("An attempt that forgets the sign earns", sparring.reward([attempt], partial_credit=True, **first))

# @package _global_
# A first round for a small student: one try a seed, under the prompt that passed most often. See docs/lift.md.
defaults:
  - override /protocol: best_of_n

concurrency: 128

protocol:
  tries: 1

models:
  small:
    temperature: 0.3
    max_tokens: 32

prompts:
  solver:
    short:
      system: Answer in under ten words.

dataset:
  system: seat

# @package _global_
# A first round for a small student: one try a seed, and a critic that disputes fragments. See docs/finetune.md.
critic: tiny
concurrency: 128

protocol:
  max_turns: 2  # This allows one try and its review.
  revisions: 0

models:
  small:
    temperature: 0.3
    max_tokens: 32

prompts:
  proposer:
    short:
      system: Answer in under ten words.

dataset:
  system: seat
  reject_disputed: true

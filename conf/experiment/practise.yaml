# @package _global_
# A student tries until it passes, so that its own failures become preference pairs. See docs/finetune.md.
defaults:
  - teach

proposer: student

protocol:
  max_turns: 4  # This allows up to three tries.

models:
  student:
    id: local/outputs/student  # The folder that `sparring finetune` wrote.
    temperature: 0.8
    max_tokens: 32

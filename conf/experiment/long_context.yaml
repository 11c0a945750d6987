# @package _global_
# A proposer that explores a long ledger by code, and tries afresh once if it is wrong. See docs/programs.md.
defaults:
  - override /task: long_context
  - override /protocol: best_of_n

proposer: claude

protocol:
  tries: 2

programs:
  proposer:
    module: RLM

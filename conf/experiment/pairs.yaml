# @package _global_
# Claude against GPT both ways, and each against itself. See docs/sweeps.md.
proposer: claude
critic: gpt
out: outputs/pairs

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      proposer: claude,gpt
      critic: claude,gpt

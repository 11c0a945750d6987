# @package _global_
# Four critics for one proposer. See docs/sweeps.md.
proposer: claude
critic: gpt
proposals: null  # Name an earlier run of this proposer, and every critic starts from that run's first proposals.
out: outputs/critics

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      critic: claude,haiku,gpt,luna

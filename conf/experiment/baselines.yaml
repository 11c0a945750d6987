# @package _global_
# Debate against resampling, a bare nudge and self-criticism, all by the same proposer. See docs/sweeps.md.
proposer: claude
critic: gpt
out: outputs/baselines

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      protocol: critic_pair,best_of_n,nudge,self_refine

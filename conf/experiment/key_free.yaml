# @package _global_
# Two local critics against the baselines, with no key. See docs/sweeps.md.
proposer: small
critic: tiny
out: outputs/key_free

task:
  count: 24

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      protocol: critic_pair,best_of_n,nudge
      critic: tiny,small

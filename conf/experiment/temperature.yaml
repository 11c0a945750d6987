# @package _global_
# The proposer at four temperatures. See docs/sweeps.md.
proposer: sampled
critic: gpt
out: outputs/temperature

models:
  sampled:  # `claude` and `gpt` take no temperature. To try another model that does, set models.sampled.id.
    id: anthropic/claude-haiku-4-5
    max_tokens: 2048

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      models.sampled.temperature: 0.0,0.3,0.7,1.0

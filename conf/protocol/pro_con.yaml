# Objection and rebuttal, then a synthesis of the whole history. See docs/protocols.md.
defaults:
  - /prompts/discussion@_global_.prompts
  - _self_

name: pro_con
max_turns: 20  # most model replies in one debate
max_seconds: null  # of waiting for replies, in one debate
referee: true  # false keeps the checker out of it until afterwards
rounds: 3
threshold: 0.9  # the critic's score that ends the rounds

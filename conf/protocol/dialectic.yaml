# Thesis, antithesis, synthesis. See docs/protocols.md.
defaults:
  - /prompts/discussion@_global_.prompts
  - _self_

name: dialectic
max_turns: 20  # most model replies in one debate
max_seconds: null  # of waiting for replies, in one debate
referee: true  # false keeps the checker out of it until afterwards
criteria: [accuracy, balance, wit]
threshold: 0.8  # the critic's score that accepts a synthesis
revisions: 2

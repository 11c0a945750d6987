# An expert in each domain gives an opinion, and then one seat combines them. See docs/protocols.md.
defaults:
  - /prompts/discussion@_global_.prompts
  - _self_

name: experts
max_turns: 32  # The most model replies in one debate, including summaries and the judge's marks.
max_seconds: null  # No new turn starts once a debate has waited this long for replies.
referee: true  # Whether the checker takes part. If false, it only grades the result.
domains: [science, philosophy, humour]  # Each domain gets one expert.
criteria: [accuracy, balance, wit]  # What the critic scores the synthesis on.
threshold: 0.8  # A synthesis is accepted at this score. If there is a checker, its verdict decides instead.
revisions: 2  # How many times a synthesis may be revised.

# Two seats trade objections and rebuttals, and then a third sums up. See docs/protocols.md.
defaults:
  - /prompts/discussion@_global_.prompts
  - _self_

name: pro_con
max_turns: 20  # The most model replies in one debate, including summaries and the judge's marks.
max_seconds: null  # No new turn starts once a debate has waited this long for replies.
referee: true  # Whether the checker takes part. If false, it only grades the result.
rounds: 3  # The most rounds of objection and rebuttal.
threshold: 0.9  # The rounds end when the critic gives the position this score.

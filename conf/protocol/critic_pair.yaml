# A proposer solves and a critic only criticises. See docs/protocols.md.
defaults:
  - /prompts/critic_pair@_global_.prompts
  - _self_

name: critic_pair
max_turns: 8  # The most model replies in one debate, including summaries and the judge's marks.
max_seconds: null  # No new turn starts once a debate has waited this long for replies.
referee: true  # Whether the checker takes part. If false, it only grades the result.
# How many revisions may fail before both seats start afresh. The default is 2, or 1 for a model on short prompts.
revisions: null
review_passes: 1.0  # The share of passing answers that the critic reviews.
reviews: 1  # How many independent reviews each proposal gets. 2 gives preference pairs for critics.
# How many more samples of each revision or defence to take, until one passes and one fails. They give pairs, and count
# towards max_turns.
resamples: 0
show_findings: false  # Whether the critic sees the checker's findings before it reviews.
defend: true  # Whether the proposer may answer a false objection, which gives `defence` rows.

# A proposer solves and a critic only criticises. See docs/protocols.md.
defaults:
  - /prompts/critic_pair@_global_.prompts
  - _self_

name: critic_pair
max_turns: 8  # most model replies in one debate
max_seconds: null  # of waiting for replies, in one debate
referee: true  # false keeps the checker out of it until afterwards
revisions: null  # failed revisions before both seats start afresh; null is 2, or 1 for a model on short prompts
review_passes: 1.0  # the share of passing answers that the critic is paid to read
reviews: 1  # independent reviews of each proposal; 2 gives preference pairs for critics
resamples: 0  # further samples of each revision or defence, until one passes and one fails; they give pairs
show_findings: false  # show the critic the checker's findings before it judges
defend: true  # let the proposer answer a false objection to a passing answer

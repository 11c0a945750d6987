# One model criticises and revises its own answer. See docs/protocols.md.
name: self_refine
max_turns: 12  # most model replies in one debate
max_seconds: null  # of waiting for replies, in one debate
referee: true  # false keeps the checker out of it until afterwards
revisions: 3

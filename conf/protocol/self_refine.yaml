# One model criticises and revises its own answer. See docs/protocols.md.
name: self_refine
max_turns: 12  # The most model replies in one debate, including summaries and the judge's marks.
max_seconds: null  # No new turn starts once a debate has waited this long for replies.
referee: true  # Whether the checker takes part. If false, it only grades the result.
revisions: 3  # How many times the model may revise its answer.

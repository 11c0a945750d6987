# On failure the proposer hears only a nudge. See docs/protocols.md.
name: nudge
max_turns: 12  # most model replies in one debate
max_seconds: null  # of waiting for replies, in one debate
referee: true  # false keeps the checker out of it until afterwards
revisions: 3
show_findings: false  # tell it what the checker found

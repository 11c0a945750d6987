# After a wrong answer, the proposer is only told to try again. See docs/protocols.md.
name: nudge
max_turns: 12  # The most model replies in one debate, including summaries and the judge's marks.
max_seconds: null  # No new turn starts once a debate has waited this long for replies.
referee: true  # Whether the checker takes part. If false, it only grades the result.
revisions: 3  # How many times the proposer may try again.
show_findings: false  # Whether the proposer also hears what the checker found.

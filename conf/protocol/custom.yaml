# Your own protocol. See docs/protocols.md.
name: custom
max_turns: 16  # The most model replies in one debate, including summaries and the judge's marks.
max_seconds: null  # No new turn starts once a debate has waited this long for replies.
referee: true  # Whether the checker takes part. If false, it only grades the result.
function: ???  # An async function that takes the debate, as FILE.py:FUNCTION or MODULE:FUNCTION.
options: {}  # Its keyword arguments, as in protocol.options.tries=3.
seats:  # Each seat names its entry in `prompts`, and whose model it uses.
  proposer: {prompt: solver, plays: proposer}
  critic: {prompt: critic, plays: critic}

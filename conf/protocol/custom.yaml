# Your own protocol. See docs/protocols.md.
name: custom
max_turns: 16  # most model replies in one debate
max_seconds: null  # of waiting for replies, in one debate
referee: true  # false keeps the checker out of it until afterwards
function: ???  # FILE.py:FUNCTION or MODULE:FUNCTION, an async function of the debate
options: {}  # its keyword arguments, as +protocol.options.tries=3
seats:  # each names its entry in `prompts`, and whose model it takes
  proposer: {prompt: solver, plays: proposer}
  critic: {prompt: critic, plays: critic}

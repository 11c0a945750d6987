# An orchestrator hands out sub-tasks and combines the results. See docs/protocols.md.
defaults:
  - /prompts/delegate@_global_.prompts
  - _self_

name: delegate
max_turns: 32  # most model replies in one debate
max_seconds: null  # of waiting for replies, in one debate
referee: true  # false keeps the checker out of it until afterwards
direct: 3  # most delegations by any one agent
total: 8  # most delegations in the debate
team: [analyst, writer]  # the orchestrator's
agents:
  analyst:
    skills: Breaks a problem down, and weighs evidence and arguments.
    team: [checker]
  writer:
    skills: Drafts clear, natural text to a brief, including text under strict rules.
    team: [checker]
  checker:
    skills: Counts, calculates, and tests a claim or a draft against its rules.
    plays: critic

# An orchestrator hands out sub-tasks and combines the results. See docs/protocols.md.
defaults:
  - /prompts/delegate@_global_.prompts
  - _self_

name: delegate
max_turns: 32  # The most model replies in one debate, including summaries and the judge's marks.
max_seconds: null  # No new turn starts once a debate has waited this long for replies.
referee: true  # Whether the checker takes part. If false, it only grades the result.
direct: 3  # The most sub-tasks that one agent may hand out.
total: 8  # The most sub-tasks in the whole debate.
team: [analyst, writer]  # The agents that the orchestrator can use.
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

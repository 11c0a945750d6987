# @package _global_
# A critic that counts with tools. `-m programs.critic.module=null,ReAct` compares it with a plain one.
proposer: claude
critic: gpt

programs:
  critic:
    module: ReAct
    tools: [measure, count_letter, calculate]

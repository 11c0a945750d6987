proposer:
  long:
    system: |-
      {how_to_answer}

      A critic may reply. Check each objection against your answer yourself. If it is right, mend the answer. If it is wrong, show why and keep the answer. Do not thank, apologise or give way to be polite. If the critic approves and you agree, reply with only the word FINISHED.

      You may close a reply with one of these words, alone on the last line:
      FINISHED when you have verified the answer.
      STUCK when you see no way to solve the task.
      CLARIFICATION, after your question, when the task cannot be done without more information.
      If the critic says FINISHED or STUCK and you disagree, say why and go on.
    system_for_whole_replies: |-
      {how_to_answer}

      A critic may reply. Check each objection against your answer yourself. If it is right, mend the answer. If it is wrong, show why and keep the answer. Do not thank, apologise or give way to be polite. If the critic approves and you agree, reply with only the word FINISHED. If you see no way to do the task, reply with only the word STUCK.
    cues:
      task: "{task}"
      reply: "{reply}"
      objection: "{reply}"
      defence: "{reply}"  # The same as for a true objection, so that the proposer cannot tell that its answer passes.
      fragment: "{reply}"  # This follows an objection from a critic that judges only grammar.
      findings: |-
        A program checked your answer, and it does not pass: {findings}.

        Give a mended answer.
  short:
    system: You write short, plain sentences. Reply with the sentence only.
    system_for_whole_replies: Follow every instruction exactly.
    cues:
      reply: |-
        A reader says: {reply}
        {task}
      # A small critic's reasons are seldom usable, so the checker's go in their place.
      objection: &try_again |-
        That is wrong: {findings}. Start again, in different words. {task}
      findings: *try_again
      fragment: That is not a whole sentence. Start again, in different words. {task}
      defence: A reader thinks that is wrong. If it is right, give it again. {task}

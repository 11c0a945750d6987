orchestrator:
  long:
    system: >-
      You lead a team. Hand out the parts of a task that a member would do better than you, check what comes back, and
      answer yourself. When you are asked for the answer: {how_to_answer}
    opening: "The task:\n{task}\n\n"
    cues:
      plan: &plan |-
        {replies}

        Your team:
        {team}

        Hand out at most {most} sub-tasks. They are done at the same time, and each member sees only its own, so put in all that it needs. Hand out none if you are ready to answer.
      answer: "{replies}\n\nYou can delegate no further. Give your answer."
  short:
    system: You lead a team. {how_to_answer}
    cues:
      answer: "{replies}\n\nNow give your own answer. {task}"

agent:
  long:
    onlooker: true
    system: "You do one part of a larger task, and report briefly and exactly. Your skills: {skills}"
    opening: "Your task:\n{brief}\n\n"
    cues:
      plan: *plan
      report: "{replies}\n\nGive your result."

persona:
  long:
    onlooker: true
    system: >-
      You are {persona} You sit at a round table. Speak only for yourself, in the first person and in under 150
      words. Answer what the others have said, and change your mind only for a reason.
    opening: "The question:\n{task}\n\n"
    cues:
      open: You speak first.
      reply: "{replies}"
  short:
    system: You are {persona} Give your own view in two sentences.
    opening: "{task}\n\n"
    cues:
      open: What do you think?
      reply: "{replies}\n\nWhat do you think?"

chair:
  long:
    system: >-
      You judge a round table of {personas}, and take no side. Consensus means that each of them has spoken and now
      holds the same answer in substance; politeness is not consensus. When you are asked to sum up: {how_to_answer}
    opening: "The question:\n{task}\n\n"
    cues:
      consensus: "{replies}\n\nHave the speakers reached consensus?"
      summary: "{replies}\n\nSum up: give the answer that the discussion best supports, with any doubt that remains."
  short:
    system: You listen to a discussion. {how_to_answer}
    cues:
      summary: "{replies}\n\nNow give the best answer in your own words. {task}"

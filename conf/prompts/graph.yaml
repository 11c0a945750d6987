node:
  long:
    onlooker: true
    system: "{instruction}"
    opening: "{task}\n\n"
    cues:
      turn: "{replies}\n\nIt is your turn."

answering_node:
  long:
    system: "{instruction} {how_to_answer}"
    opening: "{task}\n\n"
    cues:
      turn: "{replies}\n\nIt is your turn."
  short:
    cues:
      turn: Give your reply.

manager:
  long:
    onlooker: true
    system: You choose who should speak next in a conversation. You do not take part in it.
    opening: "The conversation began with:\n{task}\n\n"
    cues:
      pick: "{replies}\n\nChoose one of these:\n{seats}"

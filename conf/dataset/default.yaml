# How transcripts become a dataset. No setting here costs a model call or changes a run's identity.
views: [all]  # the configs to build: all, some built-in ones, as [sft,dpo], and any FILE.py:FUNCTION of your own
system: none  # a row's system prompt: none, seat (the one its author had), or a text of your own
target: worked  # worked (the working, then the answer) or answer (the bare answer)
reject_disputed: false  # let a disputed answer be the rejected side of a dpo pair
format: null  # also write JSONL: openai, sharegpt, or a list of both
license: null  # the card's licence, as an id that the Hub lists, such as apache-2.0
hard_negatives: true  # in critic, add a passing answer of each seed with one small edit that makes it fail
license_name: null  # with `license: other`, its name in lower case with hyphens; null is `custom`

dialogues:
  seats: null  # one row for each of these seats, as the assistant; null takes the seat that answered
  unverified: false  # also keep debates that failed their checks or their marks, or had neither

review:  # the words that stand in for a critic's system prompt and its closing command, unless system is seat
  request: Check this answer to a task, and say whether it is right.
  approval: The answer meets every requirement.
  objection: The answer needs to be revised.

reasoning:
  format: auto  # plain, tags (<think>) or fields; auto suits the chat template of filters.tokenizer, and is else plain

splits:
  validation: 0.05  # share of seeds
  test: 0.05
  group_by: null  # a column of your seeds; seeds that share its value share a split
  hold_out: []  # constraint kinds whose seeds all go to test

filters:  # null turns a filter off
  models: null  # take targets only from these model ids; * is a wildcard, as in 'anthropic/*'
  outcomes: null  # keep only debates that ended in one of these ways
  pass_rate: null  # in prompts, keep only seeds whose first tries pass at a rate in this range, as in [0.2,0.8]
  approved: false  # keep only answers that a critic approved
  min_marks:  # the least of each mark that the run's judge_marks asked for, from 0 to 1
    coherence: 0.5
    quality: 0.7  # an answer with no checker needs this mark, so null leaves all those out
    resolution: 0.5
    diversity: 0.5
  evaluation_sets: []  # seed files or Hub datasets whose problems are neither paid for nor exported
  overlap: 0.8  # share of an evaluation prompt's own wording that counts as appearing
  tokenizer: null  # the student's, by Hub id or folder; the next three need it, and it shapes the reasoning view
  min_tokens: null  # of a target
  max_tokens: null
  max_length: null  # of a whole row, under the student's chat template
  near_duplicate: 0.8  # Jaccard similarity from which two texts count as one
  seeds_per_answer: 20  # most seeds that may share one answer of four words or more
  seeds_per_opening: null  # most seeds whose answers may open with the same three words
  rows_per_seed: null  # in each view, of each kind
  pairs_per_seed: 2  # in dpo, of each kind
  balance: false  # in critic and trainset, keep as many approvals as objections
  kind_quota: {}  # most rows of a kind in each view, as in +dataset.filters.kind_quota.critique=500
  constraint_quota: {}  # most rows of a constraint kind in each view
  custom: []  # your own filters, each FILE.py:FUNCTION. See docs/python.md

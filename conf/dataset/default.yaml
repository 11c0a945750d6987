# How transcripts become a dataset. No setting here costs a model call or changes a run's identity.
views: [all]  # Which views to build: all, a list such as [sft,dpo], and any of your own as FILE.py:FUNCTION.
system: none  # Each row's system prompt: none, seat (the one that its author had), or your own text.
target: worked  # What a row teaches: worked (the working and then the answer) or answer (the answer alone).
reject_disputed: false  # Whether a disputed answer may be the rejected side of a dpo pair.
format: null  # Also write JSONL in these formats: openai, sharegpt, or a list of both.
license: null  # The licence for the dataset card, as an id that the Hub lists, such as apache-2.0.
# Whether the critic view also gets, for each seed, a passing answer that is slightly edited so that it fails.
hard_negatives: true
license_name: null  # With `license: other`, the licence's name in lower case with hyphens. null writes `custom`.

dialogues:
  # Write one row for each of these seats, with that seat as the assistant. null uses the seat that answered.
  seats: null
  unverified: false  # Whether to keep debates whose answer failed or has no label.

review:  # In rows, these words replace the critic's system prompt and its closing command, unless `system` is seat.
  request: Check this answer to a task, and say whether it is right.
  approval: The answer meets every requirement.
  objection: The answer needs to be revised.

reasoning:
  # Where the thinking goes: plain, tags or fields. auto suits filters.tokenizer, and is plain without one.
  format: auto

splits:
  validation: 0.05  # The share of seeds in this split.
  test: 0.05
  group_by: null  # A column of your seeds. Seeds with the same value in it go in the same split.
  hold_out: []  # Seeds with these kinds of check all go in the test split.

filters:  # To turn off one that is on by default, set it to null.
  models: null  # Keep only targets written by these models. * is a wildcard, as in ['anthropic/*'].
  outcomes: null  # Keep only debates with one of these outcomes.
  pass_rate: null  # In the prompts view, keep only seeds whose first-try pass rate is in this range, such as [0.2,0.8].
  approved: false  # Whether to keep only answers that a critic approved.
  # The lowest acceptable marks from the judge, from 0 to 1. They apply only to marks in the run's judge_marks.
  min_marks:
    coherence: 0.5
    quality: 0.7  # An answer with no checker needs this mark, so null drops all such answers.
    resolution: 0.5
    diversity: 0.5
  evaluation_sets: []  # Seed files or Hub datasets whose problems must not be debated or exported.
  overlap: 0.8  # A seed overlaps an evaluation problem if it contains this share of the problem's word pairs.
  tokenizer: null  # The student's tokenizer, as a Hub id or a folder. The next three settings need it.
  min_tokens: null  # The fewest tokens in a target.
  max_tokens: null  # The most tokens in a target.
  max_length: null  # The most tokens in a whole row, under the student's chat template.
  near_duplicate: 0.8  # Two texts count as duplicates if their Jaccard similarity reaches this.
  seeds_per_answer: 20  # The most seeds that may share one answer of four words or more.
  seeds_per_opening: null  # The most seeds whose answers may start with the same three words.
  rows_per_seed: null  # The most rows of each kind that one seed may give to a view.
  pairs_per_seed: 2  # The most dpo pairs of each kind that one seed may give.
  balance: false  # Whether the critic and trainset views keep equal numbers of approvals and objections.
  kind_quota: {}  # The most rows of a kind in each view, as in dataset.filters.kind_quota.critique=500.
  constraint_quota: {}  # The most rows for a kind of check in each view.
  custom: []  # Your own filters, each as FILE.py:FUNCTION. See docs/python.md.

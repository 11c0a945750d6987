# See docs/finetune.md.
defaults:
  - _self_
  - command
  - task: null  # seeds to score on, as task=sentences; null is the dataset's test split

runs: []  # the folder of one run or export
student: HuggingFaceTB/SmolLM2-135M-Instruct  # a chat model on the Hub or in a folder, such as an earlier student's
out: null  # the student's folder; null names one under outputs/ from the data and these settings
seed: 0
kinds: null  # only rows of these kinds, such as [answer]; null is all
batch_size: 8  # rows a step
max_length: 4096  # in tokens; a longer row is left out and counted, never cut
lora_rank: 16

sft:
  view: sft  # or reasoning
  epochs: 2  # 0 skips this stage
  learning_rate: 5e-4

preference:  # a second stage, which also learns from the failures
  method: null  # dpo or kto
  epochs: 2
  learning_rate: 5e-4
  beta: 0.1
  sft_weight: 0.5  # with dpo, the weight of plain likelihood on the passing reply

score:
  count: 300  # most unseen seeds, and again most seeds of kinds held out; 0 skips scoring
  seed: 1000  # for a generated task
  max_tokens: 256  # of a reply; one that is cut off fails
  checker: null  # your own checker, if the run had one
  check_kinds: []  # your own kinds of check, if the run had any

# See docs/finetune.md.
defaults:
  - _self_
  - command
  - task: null  # The seeds to score on, as in task=sentences. null uses the dataset's test split.

runs: []  # The folder of one run or export.
# The chat model to train, as a Hub id or a folder. It can be an earlier student.
student: HuggingFaceTB/SmolLM2-135M-Instruct
out: null  # The student's folder. null names one under outputs/ after the data and these settings.
seed: 0  # The random seed for training.
kinds: null  # Train only on rows of these kinds, such as [answer]. null uses every kind.
batch_size: 8  # How many rows go into each training step.
max_length: 4096  # The most tokens in a row. A longer row is left out and counted, and is never cut.
lora_rank: 16  # LoRA is applied to every linear layer but the head, with alpha at twice this rank.

sft:
  view: sft  # The view to train on: sft or reasoning.
  epochs: 2  # 0 skips this stage.
  learning_rate: 5e-4

preference:  # An optional second stage, which also learns from wrong answers.
  method: null  # dpo or kto. null skips this stage.
  epochs: 2
  learning_rate: 5e-4
  beta: 0.1
  sft_weight: 0.5  # With dpo, the weight of an added SFT loss on the chosen reply.

score:
  count: 300  # The most unseen seeds to score, and also the most seeds of held-out kinds. 0 skips scoring.
  seed: 1000  # The random seed for a generated task.
  max_tokens: 256  # The longest reply. One that is cut off fails.
  checker: null  # Your own checker, if the run had one.
  check_kinds: []  # Your own kinds of check, if the run had any.

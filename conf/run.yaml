defaults:
  - _self_
  - command
  - task: sentences
  - protocol: critic_pair
  - models: default
  - dataset: default
  - prompts: common
  - experiment: null

proposer: small  # The model that writes answers: an alias from `models`, or provider/model.
# The model that reviews the answers. By default it is the proposer's, except that `small` and `tiny` review each other.
critic: null
judge: null  # The model that scores answers. By default it is the critic's.
seats: {}  # Gives one seat a model of its own, as in seats.antithesis=gemini.
programs: {}  # Puts a DSPy module in a seat, as in programs.proposer.module=ChainOfThought. See docs/programs.md.
playbooks: {}  # Gives a seat a file of lessons, as in playbooks.critic=lessons.txt.
# What the judge marks each answer for: any of coherence, quality, resolution and diversity. By default, only
# task=open_questions is marked.
judge_marks: null

samples: 1  # How many debates to run for each seed.
seed: 0  # The random seed for generated tasks and local models.
concurrency: 64  # The most model calls in flight at once, over all models.
budget:
  usd: 10  # The most that the run may ever spend, in US dollars. null removes the cap.
  sweep_usd: 50  # The most that all the jobs of a sweep may spend together.
target:
  verified: null  # Stop starting seeds once this many debates are verified.
prompts_file: null  # A file of tuned prompts from `sparring optimize`.
proposals: null  # An earlier run, whose first proposals are reused to open this run's debates.
executor: local  # Where debates run: local (in this process) or ray.
ray:
  address: null  # The address of a running cluster. null starts one on this machine.
  workers: null  # How many workers to start. null starts one for each CPU in the cluster.
pilot: 20  # How many debates `sparring plan` plays.
out: null  # The run's folder. null names one under outputs/ after the run's settings.

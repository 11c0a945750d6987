defaults:
  - _self_
  - command
  - task: sentences
  - protocol: critic_pair
  - models: default
  - dataset: default
  - prompts: common
  - experiment: null

proposer: small  # an alias from `models`, or provider/model
critic: null  # null is the other local model beside `small` or `tiny`, and otherwise the proposer's model
judge: null  # null is the critic's model
seats: {}  # a model for any one seat of the protocol, as seats.antithesis=gemini
programs: {}  # a DSPy module for any one seat, as programs.proposer.module=ChainOfThought. See docs/programs.md
playbooks: {}  # a file of lessons for any one seat, as playbooks.critic=lessons.txt
judge_marks: null  # of coherence, quality, resolution, diversity; null is the protocol's own on open questions

samples: 1  # debates a seed
seed: 0
concurrency: 64  # most model calls in flight
budget:
  usd: 10  # a hard cap over the run's whole life; null lifts it
  sweep_usd: 50  # the same, over all the jobs of a sweep together
target:
  verified: null  # start seeds in order until this many debates are verified
prompts_file: null  # tuned instructions and demonstrations, as `sparring optimize` writes them
proposals: null  # an earlier run, whose first proposals open this run's debates
executor: local  # or ray
ray:
  address: null  # of a running cluster; null starts a local one
  workers: null  # processes that debate; null is one for each CPU of the cluster
pilot: 20  # debates that `sparring plan` tries
out: null  # the run's folder; null names one under outputs/ from what defines the run

PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
SPARRING_COMMANDS := run plan check export report push optimize playbook finetune ask view
BENCHMARKS := bench-checks bench-export bench-seeds bench-report bench-view bench-images bench-cluster bench-budget bench-steering bench-local
# A hosted-only user can leave torch out: make run EXTRAS= ARGS="proposer=claude critic=gpt"
EXTRAS ?= local
comma := ,
installed = $(addprefix $(VENV)/.installed-,$(subst $(comma), ,$(1)))
INSTALLED := $(call installed,base$(comma)$(EXTRAS))
DEV_INSTALLED := $(call installed,dev)

.PHONY: help $(SPARRING_COMMANDS) sweep test test-slow test-live lint bench bench-lift $(BENCHMARKS) conformance lock
.DEFAULT_GOAL := help

help:
	@echo 'make COMMAND ARGS="key=value ..."   one of: $(SPARRING_COMMANDS)'
	@echo 'make sweep ARGS="key=a,b ..."       a run for each combination; with no ARGS, a sweep that needs no key'
	@echo 'make test | test-slow | lint        the checks that CI runs'
	@echo 'make test-live                      a few cents of real calls to each provider whose key is set'
	@echo 'make bench | bench-lift             measurements; see docs/measurements.md'

$(SPARRING_COMMANDS): $(INSTALLED)
	@$(BIN)/sparring $@ $(ARGS)

finetune: $(call installed,train)
view: $(call installed,ui)

sweep: $(INSTALLED)
	@$(BIN)/sparring run -m $(or $(ARGS),experiment=key_free)

test: $(DEV_INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadgroup $(ARGS)

test-slow: $(DEV_INSTALLED)
	$(BIN)/pytest -m slow $(ARGS)

test-live: $(call installed,base)
	@$(BIN)/python -m scripts.live $(ARGS)

lint: $(DEV_INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(DEV_INSTALLED)
	$(BIN)/python -m scripts.bench $(ARGS)

# spaCy's English model is on conda-forge and not on PyPI. PARSER may be any Python that has it.
PARSER ?= $(VENV)/parser/bin/python
bench-lift: $(DEV_INSTALLED) | $(PARSER)
	$(BIN)/python -m scripts.lift --parser $(PARSER) $(ARGS)

$(VENV)/parser/bin/python:
	micromamba create --yes --quiet --prefix $(abspath $(VENV))/parser --channel conda-forge python=3.11 spacy spacy-model-en_core_web_sm click

$(BENCHMARKS): $(DEV_INSTALLED)
	$(BIN)/python -m scripts.$(subst -,.,$@) $(ARGS)

ANSWERS ?= ../shared/answers
conformance: $(DEV_INSTALLED)
	$(BIN)/python -m scripts.conformance $(ANSWERS) $(ARGS)
	$(BIN)/python -m scripts.conformance_claims $(ANSWERS) --debates $(ANSWERS)/../rehearsal

lock: $(DEV_INSTALLED)
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 14) else "sparring needs Python 3.11 to 3.13. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing $* into $(VENV). The first time takes a few minutes."
	@$(BIN)/pip install --quiet --constraint constraints.txt --editable '.$(if $(filter-out base,$*),[$*])'
	@touch $@

PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
SPARRING_COMMANDS := run plan check export report push optimize playbook finetune ask view
# A hosted-only user can leave torch out: make run EXTRAS= ARGS="proposer=claude critic=gpt"
EXTRAS ?= local
comma := ,
INSTALLED := $(VENV)/.installed-$(subst $(comma),-,$(EXTRAS))
DEV_INSTALLED := $(VENV)/.installed-dev

.PHONY: help $(SPARRING_COMMANDS) test test-slow lint bench bench-checks bench-export bench-seeds conformance lock
.DEFAULT_GOAL := help

help:
	@echo 'make run|plan|check|export|push ARGS="key=value ..."   the commands of the same names'
	@echo 'make test | test-slow | lint                           the checks that CI runs'
	@echo 'make bench | conformance                               measurements; see docs/development.md'

$(SPARRING_COMMANDS): $(INSTALLED)
	@$(BIN)/sparring $@ $(ARGS)

test: $(DEV_INSTALLED)
	$(BIN)/pytest -n 2 --dist loadgroup $(ARGS)

test-slow: $(DEV_INSTALLED)
	$(BIN)/pytest -m slow $(ARGS)

lint: $(DEV_INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(DEV_INSTALLED)
	$(BIN)/python -m scripts.bench $(ARGS)

bench-checks bench-export bench-seeds: $(DEV_INSTALLED)
	$(BIN)/python -m scripts.$(subst -,_,$@) $(ARGS)

ANSWERS ?= ../shared/answers
conformance: $(DEV_INSTALLED)
	$(BIN)/python -m scripts.conformance $(ANSWERS)

lock: $(DEV_INSTALLED)
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 14) else "sparring needs Python 3.11 to 3.13. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(DEV_INSTALLED): override EXTRAS = dev
$(sort $(INSTALLED) $(DEV_INSTALLED)): pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into $(VENV). The first time takes a few minutes."
	@$(BIN)/pip install --quiet --constraint constraints.txt --editable '.$(if $(EXTRAS),[$(EXTRAS)])'
	@touch $@

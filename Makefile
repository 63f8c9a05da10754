# Each target installs what it needs in .venv. Python 3.11 or later is all that must be there.
PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet --disable-pip-version-check
COMPILE := @echo "Compiling for this machine; this takes about half a minute." && $(BIN)/newsloom compile
FEEDS ?= services/newsloom/sample/articles.jsonl
BENCHMARKS ?= $(filter-out quality _%,$(basename $(notdir $(wildcard benchmarks/*.py))))
PEER_PYTHON ?= .venv-peers/bin/python

.PHONY: run quick test lint proto lock up down chaos quality fit fit-words fit-languages bench

run: .venv/.product
	$(BIN)/newsloom run $(FEEDS) $(ARGS)

# Three processes keep two cores busy, since these tests also wait on servers of their own.
quick: .venv/.tools
	$(BIN)/pytest --quick -q -rfE $(or $(ARGS),--numprocesses 3 --dist loadfile)

test: .venv/.tools
	$(BIN)/pytest $(or $(ARGS),--numprocesses 2 --dist loadfile)

lint: .venv/.tools
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/deptry services
	$(BIN)/buf lint proto
	$(BIN)/python scripts/generate_contracts.py --check

proto: .venv/.tools
	$(BIN)/python scripts/generate_contracts.py

# Needs uv. Pins stay as they are unless you pass ARGS=--upgrade.
lock:
	uv pip compile pyproject.toml --universal --all-extras --python-version 3.11 --quiet \
		--no-annotate --custom-compile-command "make lock" --output-file requirements.lock $(ARGS)

up down: .venv/.product
	$(BIN)/python -m scripts.cluster $@ $(ARGS)

chaos: .venv/.tools
	$(BIN)/python -m scripts.chaos $(ARGS)

quality: .venv/.product
	$(BIN)/python -m benchmarks.quality $(ARGS)

fit: .venv/.product
	$(BIN)/python -m scripts.fitting.model

# Downloads all-MiniLM-L6-v2. Run `make fit` afterwards, since the model rests on these.
fit-words: .venv-fit/.tools
	.venv-fit/bin/python -m scripts.fitting.word_table
	.venv-fit/bin/python -m scripts.fitting.genre

fit-languages: .venv/.tools
	$(BIN)/python -m scripts.fitting.piece_table
	$(BIN)/python -m scripts.fitting.languages

# One at a time, so that they do not share cores. One that fails does not stop the rest.
bench: .venv/.tools $(PEER_PYTHON)
	@status=0; for name in $(sort $(BENCHMARKS)); do \
		printf '\n== %s\n' $$name; \
		PEER_PYTHON=$(abspath $(PEER_PYTHON)) $(BIN)/python -m benchmarks.$$name || status=1; \
	done; exit $$status

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Newsloom needs Python 3.11 or later. Try: make PYTHON=python3.11"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml requirements.lock | $(BIN)/pip
	@echo "Installing Newsloom in .venv; this takes a minute or two."
	$(BIN)/python $(PIP) --constraint requirements.lock --editable .
	$(COMPILE)
	@touch $@

.venv/.tools: pyproject.toml requirements.lock | $(BIN)/pip
	@echo "Installing Newsloom and its development tools in .venv; this takes a minute or two."
	$(BIN)/python $(PIP) --constraint requirements.lock --editable '.[dev,japanese,languages]'
	$(COMPILE)
	@touch $@ .venv/.product

# Apart from .venv, because numba and NLTK import these if they find them, and start more slowly.
.venv-peers/bin/python: .venv-peers/.peers ;

.venv-fit/.tools: scripts/fitting/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv-fit
	.venv-fit/bin/python $(PIP) --requirement $< --editable .
	@touch $@

.venv-peers/.peers: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python $(PIP) --requirement $<
	@touch $@

PYTHON ?= python3
PORT ?= 8501
BIN := .venv/bin
DEMO := --project demo/project

.PHONY: install test quick lint demo demo-steps

install: .venv/.installed

test: .venv/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

# The tests that need no server or browser.
quick: .venv/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile -m 'not slow'

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The demo always has a server of its own, which stops with it.
demo demo-steps: export NEO4J_URI :=
demo: demo-steps
	trap '$(BIN)/cypher stop $(DEMO)' EXIT; trap exit INT TERM; $(BIN)/dashboard $(DEMO) --port $(PORT)

demo-steps: install
	$(BIN)/ingest generate demo/synthetic --users 1000 --tweets 20000 --seed 0
	$(BIN)/ingest load demo/synthetic/tweets.jsonl demo/synthetic/follows.csv $(DEMO)
	$(BIN)/ingest labels demo/synthetic/bot.csv --task bot --annotator generator $(DEMO)
	$(BIN)/ingest labels demo/synthetic/stance.csv --task stance --annotator generator $(DEMO)
	$(BIN)/cypher project $(DEMO)
	$(BIN)/analytics export demo/export $(DEMO)
	$(BIN)/analytics train --task bot $(DEMO)
	$(BIN)/analytics train --task stance $(DEMO)
	$(BIN)/analytics stories $(DEMO)
	$(BIN)/analytics signs $(DEMO)
	$(BIN)/analytics clusters $(DEMO)
	$(BIN)/analytics coordination $(DEMO)
	$(BIN)/analytics audit --task bot --size 100 --seed 0 $(DEMO)
	$(BIN)/ingest labels demo/synthetic/bot.csv --task bot --annotator generator $(DEMO)
	$(BIN)/analytics audit --task bot $(DEMO)
	$(BIN)/analytics report demo/report $(DEMO)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Flocklens needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable '.[dev]'
	touch .venv/.installed $@

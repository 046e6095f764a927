PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
PEER := .venv/peer

.PHONY: install demo test lint messages bench drill

install: $(INSTALLED)

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "ShopAgent needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	@touch $@

demo: install
	$(BIN)/shopagent demo $(if $(PORT),--port $(PORT))

test: install
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/django-admin makemigrations --check --dry-run --settings tests.settings

drill: install
	$(BIN)/python -m benchmarks.drill sqlite $(DRILL)
	$(BIN)/python -m benchmarks.drill postgresql $(DRILL)

messages: install
	$(BIN)/python -m tests.site.catalogue

bench: install $(PEER)/.installed
	$(BIN)/python -m benchmarks.side_by_side --peer $(PEER)/bin/python

$(PEER)/.installed: benchmarks/load/peer-requirements.txt
	$(PYTHON) -m venv $(PEER)
	$(PEER)/bin/pip install --quiet --requirement $<
	@touch $@

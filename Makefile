PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: install demo test test-long test-all tools lint docs

install: .venv/installed

demo: .venv/installed
	$(BIN)/countersign demo $(if $(PORT),--port $(PORT))

# The similarity model is fetched first, as the commands under test can't reach its hub.
test: .venv/installed-dev
	-@$(BIN)/python -c 'from bot import settings; from bot.store import embedding; embedding.load(settings.Config().similarity_model)'
	$(BIN)/pytest --numprocesses 4 --dist worksteal

test-long: .venv/installed-dev
	$(BIN)/pytest --numprocesses 3 --dist worksteal -m long

test-all: .venv/installed-dev tools
	.ci/with-stand-ins $(MAKE) test

tools:
	.ci/install-tools

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python -m evals conventions
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed
	$(BIN)/python -m evals.reference > docs/reference.md

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Countersign needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev]'
	@touch $@ .venv/installed

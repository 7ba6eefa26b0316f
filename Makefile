# Each target makes .venv if it has to. `make test PYTHON=/path/to/python` chooses the interpreter.
IS_RECENT := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$p $(IS_RECENT) 2>/dev/null && echo $$p && exit; done; echo python3)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint

demo: .venv/installed
	@$(BIN)/latewood demo

test: .venv/installed-dev
	$(BIN)/python -m pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# pip is the last thing that venv makes, so a failed attempt is tried again.
$(BIN)/pip:
	@$(PYTHON) $(IS_RECENT) 2>/dev/null || { \
		echo "Latewood needs Python 3.11 or newer. Install it, or name it: make PYTHON=/path/to/python" >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/installed

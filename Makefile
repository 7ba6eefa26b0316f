# Each target makes .venv if it has to. `make test PYTHON=/path/to/python` chooses the interpreter.
IS_RECENT := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$p $(IS_RECENT) 2>/dev/null && echo $$p && exit; done; echo python3)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test faults lint bench reader questions privacy

demo: .venv/installed
	@$(BIN)/latewood demo

test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

# Kills writers and workers, fills the disk and crashes PostgreSQL, then looks for anything lost.
SEED ?= 0
faults: .venv/installed-dev
	$(BIN)/python tests/faults.py sqlite --kills 200 --seed $(SEED)
	$(BIN)/python tests/faults.py postgresql --kills 200 --seed $(SEED)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Trains the reader and the linker from training/histories, and prints how they do on writers that they have not seen.
reader: .venv/installed-train
	mkdir -p build
	$(BIN)/python -m training.train build/first-stage.onnx
	$(BIN)/python -m training.train_linker build/first-stage.onnx
	$(BIN)/python -m training.measure test

# Trains the question encoder. It is fitted to the reader's sketches, so run it after `make reader`, and then benchmarks/fit.py.
questions: .venv/installed-train
	$(BIN)/python -m training.train_questions

# Trains the tagger of secrets and the finder of topics. Run it after `make questions`, on whose encoder the second rests.
privacy: .venv/installed-train
	$(BIN)/python -m training.train_tagger
	$(BIN)/python -m training.fit_topics

# DATA is the folder that holds suites/. PEERS may name a Python that already has what .venv-bench gets.
PEERS ?= .venv-bench/bin/python
STORES ?= build/bench
ifneq ($(filter bench,$(MAKECMDGOALS)),)
$(if $(DATA),,$(error Name the folder that holds suites/: make bench DATA=/path/to/data))
endif

bench: .venv/installed $(if $(filter .venv-bench/%,$(PEERS)),.venv-bench/installed)
	$(BIN)/python benchmarks/quality.py "$(DATA)" --stores "$(STORES)" --peers "$(PEERS)" $(QUALITY)
	$(BIN)/python benchmarks/speed.py "$(DATA)" --stores "$(STORES)" --peers "$(PEERS)" $(SPEED)

.venv-bench/installed: | $(BIN)/pip
	$(BIN)/python -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet 'mem0ai[nlp]==2.2.1' chromadb==1.5.9 fastembed matplotlib
	if command -v micromamba >/dev/null; then \
		micromamba create --yes --quiet --no-deps --prefix "$(CURDIR)/.venv-bench/model" \
			--override-channels --channel conda-forge spacy-model-en_core_web_sm && \
		cp -R $$(find .venv-bench/model -name 'en_core_web_sm*' -type d -prune) .venv-bench/lib/python*/site-packages; \
	else .venv-bench/bin/python -m spacy download en_core_web_sm; fi
	@touch $@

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

.venv/installed-train: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable '.[train]'
	@touch $@ .venv/installed

# With these, `make test` runs the LoRA tests too. pip finds a CPU build of torch where one is configured, and uv
# installs the rest minutes sooner.
.venv/installed-lora: pyproject.toml | $(BIN)/pip
	$(INSTALL) --no-compile torch==2.13.0 uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[dev,lora,train]'
	@touch $@ .venv/installed .venv/installed-dev .venv/installed-train

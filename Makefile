PYTHON ?= python3
BIN := .venv/bin
INSTALL ?= $(BIN)/pip install
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo test test-all lint

demo: .venv/installed
	$(BIN)/headsup view spacy_headsup/data/en/sample.txt --method small --labels --max-sentences 3

test: SELECT := -m "not slow"
test test-all: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal $(SELECT)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# On Linux, pip's usual torch brings gigabytes of CUDA. Without a GPU, take the CPU build:
# from pip's own sources if they have it, else through uv, which knows where PyTorch keeps it.
.venv/torch:
	$(PYTHON) -m venv .venv
	if [ "$$(uname)" = Linux ] && ! nvidia-smi >/dev/null 2>&1; then \
		$(BIN)/pip install --quiet 'torch==2.13.0+cpu' || { \
			$(BIN)/pip install --quiet uv && \
			$(BIN)/uv pip install --python $(BIN)/python --torch-backend cpu torch; }; \
	fi
	touch $@

.venv/installed: pyproject.toml | .venv/torch
	$(INSTALL) --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | .venv/torch
	$(INSTALL) --quiet --editable '.[dev]'
	touch $@ .venv/installed

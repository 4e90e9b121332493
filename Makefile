PYTHON ?= python3
BIN := .venv/bin
# An environment that uv made has no pip yet.
INSTALL ?= $(BIN)/python -m ensurepip >/dev/null && $(BIN)/python -m pip install
IS_RECENT := -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
BIOME := npx --yes @biomejs/biome@2.6.11
# Each core has a worker of its own, so further threads for linear algebra would only compete.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal
OUTSIDE_THE_CORE := labs plots experiments adapters test_cli.py test_docs.py test_notebooks.py

.PHONY: run test quick kernels lab docs lint lint-js format-js

run: .venv/app.stamp
	$(BIN)/museviz serve $(ARGS)

test: kernels
	$(PYTEST) $(ARGS)

quick: kernels
	MUSEVIZ_DATA= $(PYTEST) $(OUTSIDE_THE_CORE:%=--ignore=tests/%) $(ARGS)

kernels: .venv/dev.stamp
	$(BIN)/python -m tests.compile_kernels

lab: .venv/dev.stamp
	$(BIN)/jupyter lab notebooks $(ARGS)

docs: .venv/docs.stamp
	$(BIN)/sphinx-build --fail-on-warning --quiet docs build/manual
	@echo "The manual is at build/manual/index.html"

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Only these two need Node.
lint-js:
	$(BIOME) check --error-on-warnings

format-js:
	$(BIOME) check --write

# An environment whose Python is too old, or is gone, is made again.
ifneq ($(shell $(BIN)/python $(IS_RECENT) && echo yes),yes)
.PHONY: $(BIN)/python .venv/app.stamp .venv/dev.stamp .venv/docs.stamp
endif

$(BIN)/python:
	@$(PYTHON) $(IS_RECENT) || { \
		echo "museviz needs Python 3.11 or later, but '$(PYTHON) --version' says: $$($(PYTHON) --version 2>&1)"; \
		echo "Name a newer one, as in 'make run PYTHON=python3.13', or use uv as the README shows."; \
		exit 1; } >&2
	$(PYTHON) -m venv --clear .venv || { rm -rf .venv; exit 1; }

.venv/app.stamp: pyproject.toml | $(BIN)/python
	$(INSTALL) -e ".[files,figures]"
	touch $@

.venv/dev.stamp: pyproject.toml | $(BIN)/python
	$(INSTALL) -e ".[dev]"
	touch $@

.venv/docs.stamp: pyproject.toml | $(BIN)/python
	$(INSTALL) -e ".[docs,peers,figures]"
	touch $@

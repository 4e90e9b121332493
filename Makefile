PYTHON ?= python3
BIN := .venv/bin
INSTALL ?= $(BIN)/python -m pip install
BIOME := npx --yes @biomejs/biome@2.6.11
# Each core has a worker of its own, so further threads for linear algebra would only compete.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal
OUTSIDE_THE_CORE := labs plots experiments adapters test_cli.py test_docs.py test_notebooks.py

.PHONY: run test quick kernels lab lint lint-js format-js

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

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Only these two need Node.
lint-js:
	$(BIOME) check --error-on-warnings

format-js:
	$(BIOME) check --write

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/app.stamp: pyproject.toml | $(BIN)/python
	$(INSTALL) -e ".[files]"
	touch $@

.venv/dev.stamp: pyproject.toml | $(BIN)/python
	$(INSTALL) -e ".[dev]"
	touch $@

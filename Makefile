PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lab lint

run: .venv/app.stamp
	$(BIN)/museviz serve $(ARGS)

test: .venv/dev.stamp
	$(BIN)/pytest $(ARGS)

lab: .venv/dev.stamp
	$(BIN)/jupyter lab notebooks $(ARGS)

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/app.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e ".[files]"
	touch $@

.venv/dev.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e ".[dev]"
	touch $@

PYTHON ?= python3
BIN := .venv/bin
DATA ?= ../shared/data

.PHONY: run test lint benchmarks figures animation

run: .venv/installed
	$(BIN)/attentiond run $(ARGS)

test: .venv/installed
	$(BIN)/attentiond models
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmarks: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[benchmarks]"
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python -m benchmarks $(DATA) $(ARGS)

figures: .venv/installed
	$(BIN)/python -m benchmarks.page

animation: .venv/installed
	$(BIN)/python -m benchmarks.animation docs/room.webp $(ARGS)

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable ".[dev]"
	touch $@

PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint pytest format leaderboards

demo: .venv/installed
	$(BIN)/openbench run sync-al digits

test: .venv/installed
	$(MAKE) -j2 lint pytest

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

pytest: .venv/installed
	OMP_NUM_THREADS=1 OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest -q -n logical --maxprocesses 4 --dist worksteal

format: .venv/installed
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

leaderboards: .venv/installed
	$(BIN)/openbench submit --to leaderboards

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --editable '.[dev]'
	touch $@

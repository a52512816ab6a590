PYTHON ?= python3
BIN = .venv/bin

.PHONY: run example test test-all lint

run: .venv/ready
	$(BIN)/nerlab run --or-sample

example: .venv/ready
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/jupytext --to ipynb --set-kernel python3 --execute examples/beyond_the_assignment.py

test: .venv/ready
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

test-all:
	PYTEST_ADDOPTS="-m 'slow or not slow'" $(MAKE) test

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/ready: requirements.txt requirements-dev.txt pyproject.toml
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 14) or sys.exit("Python 3.11 to 3.13 is needed; choose one with: make PYTHON=python3.13 ...")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt -r requirements-dev.txt -e .
	touch $@

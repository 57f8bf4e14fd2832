PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint benchmark tables seal

demo: $(VENV)/.core
	$(BIN)/askhelp run --agent trust,confidence,always-ask --track frugal,misled,forks \
		--seeds 1 --out runs/demo
	$(BIN)/askhelp report runs/demo -o runs/demo/report.html
	@echo "Open runs/demo/report.html. For all twelve tracks: $(BIN)/askhelp board --track suite"

test: $(VENV)/.dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: $(VENV)/.dev
	$(BIN)/python benchmarks/everything.py

tables: $(VENV)/.core
	$(BIN)/python docs/refresh_tables.py

seal: $(VENV)/.dev
	$(BIN)/pytest --quiet tests/reference_agents/test_pinned.py
	$(BIN)/python -m reference_agents.seal

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[dev]"
	@# It has no wheel, and is built with the swig that it forgets to ask for.
	PATH="$(abspath $(BIN)):$$PATH" $(INSTALL) --no-build-isolation box2d-py
	touch $@ $(VENV)/.core

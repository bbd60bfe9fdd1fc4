PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: run test lint ui install

## Run the demo, or your own dumps with `make run DUMPS=path`.
run: .venv/.tools
	$(BIN)/reviews-dag $(if $(DUMPS),run "$(DUMPS)",demo)

test: .venv/.dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy reviews_dag assets resources

ui: .venv/.installed
	$(BIN)/reviews-dag ui

install: .venv/.installed

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv; the first time takes a few minutes."
	$(INSTALL) --editable .
	@touch $@

.venv/.dev: .venv/.installed
	$(INSTALL) --editable ".[dev]"
	@touch $@

# The parser and WordNet are optional: without a network this says so and goes on.
.venv/.tools: .venv/.installed
	$(BIN)/reviews-dag setup
	@touch $@

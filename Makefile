PYTHON ?= python3
BIN := .venv/bin
DEBIAN := On Debian or Ubuntu: sudo apt-get install
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt --editable

.PHONY: run test lint install params

run: .venv/.installed
	$(BIN)/sightcheck run

# Two processes, of one thread each. tests/conftest.py shares the tests out.
test: .venv/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/.installed

# Write params.yaml afresh from the defaults in src/sightcheck/core/sections.
params: .venv/.installed
	$(BIN)/python -m sightcheck.core.profiles

# pip comes last, so an environment that was left half made is made again.
$(BIN)/pip:
	@command -v $(PYTHON) > /dev/null || { echo "$(PYTHON) is not on the PATH. $(DEBIAN) python3 python3-venv" >&2; exit 1; }
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("sightcheck needs Python 3.11 or newer: make PYTHON=python3.11")'
	@$(PYTHON) -c 'import ensurepip' 2> /dev/null || { echo "$(PYTHON) cannot make environments. $(DEBIAN) $(notdir $(PYTHON))-venv" >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev]'
	@touch $@ .venv/.installed

# A Python that you name, as in `make PYTHON=python3.13`, is the one used. Otherwise uv finds one.
ifdef PYTHON
export UV_PYTHON := $(PYTHON)
endif
PYTHON ?= python3
READY := .venv/.ready-$(subst /,-,$(PYTHON))
LOWEST := .tools/lowest
UV := .tools/bin/uv
BIN := .venv/bin
WORKERS := -n auto --dist worksteal
SYSTEM := PYTHON="$(PYTHON)" sh scripts/system-packages.sh
# --inexact keeps what another target installed.
SYNC := $(UV) sync --quiet --frozen --inexact
# uv puts no pip in .venv, so after activation `pip install` would be another Python's.
ADD_PIP := $(UV) pip install --quiet --python .venv pip
# Where Python is told to write no bytecode, every start would otherwise compile the package again.
COMPILE := $(BIN)/python -m compileall -q assets models scenes shrinkage

.PHONY: lasso_path films test test-fast test-browsers test-lowest lint docs bench clean

lasso_path: $(READY)-base
	@$(COMPILE)
	$(BIN)/python render.py lasso_path

films: $(READY)-films
	@$(COMPILE)
	$(BIN)/python render.py films

test: lint
	@$(SYSTEM) tests
	@$(COMPILE)
	$(BIN)/python -m pytest -q $(WORKERS)

test-fast: $(READY)-all
	$(BIN)/ruff check
	@$(COMPILE)
	$(BIN)/python -m pytest -q $(WORKERS) tests/models tests/data tests/settings tests/kit tests/test_results.py tests/test_structure.py

# The players in Firefox and WebKit. `make test` runs them in Chromium.
test-browsers: $(READY)-all
	@$(SYSTEM) browsers
	@$(COMPILE)
	$(BIN)/python -m pytest -q tests/browsers

# The tests at the lowest versions that pyproject.toml declares. `ONLY=tests/markdown` runs some of them.
# The floors that Colab sets are pinned, so a conflict with one is an error. They have wheels up to Python 3.13.
test-lowest: | $(UV)
	@$(SYSTEM) films tests
	$(UV) venv --quiet --clear --python $(or $(UV_PYTHON),3.11) $(LOWEST)
	sed -nE 's/^ *"(numpy|pandas|scikit-learn)>=([0-9.]+)",.*/\1==\2/p' pyproject.toml > $(LOWEST)/floors.txt
	$(UV) pip compile --quiet --python $(LOWEST) --resolution lowest-direct --all-extras pyproject.toml \
		--constraints $(LOWEST)/floors.txt > $(LOWEST)/versions.txt
	$(UV) pip install --quiet --python $(LOWEST) -r $(LOWEST)/versions.txt --group test --editable .
	$(LOWEST)/bin/python -m pytest -q $(WORKERS) $(ONLY)

lint: $(READY)-all
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

docs: $(READY)-all
	@$(COMPILE)
	$(BIN)/mkdocs build --strict

# `make bench ONLY="sweep solvers"` runs some of them.
bench: $(READY)-all | .tools/adelie
	@$(SYSTEM) bench
	@$(COMPILE)
	$(BIN)/python -m benchmarks $(ONLY)

clean:
	rm -rf .venv .tools site

$(UV):
	@$(SYSTEM) pip
	$(PYTHON) -m pip install --quiet --root-user-action=ignore --target .tools uv

.tools/adelie: | $(UV)
	$(UV) venv --quiet $@
	$(UV) pip install --quiet --python $@ --only-binary adelie adelie scikit-learn || \
		{ rm -rf $@; echo "adelie did not install, so the benchmark leaves it out."; }

$(READY)-base: pyproject.toml uv.lock | $(UV)
	$(SYNC)
	$(ADD_PIP)
	@touch $@

$(READY)-films: pyproject.toml uv.lock | $(UV)
	@$(SYSTEM) films
	$(SYNC) --extra manim
	$(ADD_PIP)
	@touch $@

$(READY)-all: $(READY)-films
	$(SYNC) --all-extras --group test
	@touch $@

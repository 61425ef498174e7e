PYTHON ?= python3
BIN := .venv/bin
LAYERS := engine protocol bots referee
SOURCES := $(shell find $(LAYERS) library -type f -not -name '*.pyc') pyproject.toml setup.py
UNCOMPILED := PYTHONPATH=$(CURDIR)/build/source
BOTS ?= planner greedy random
PYTEST := $(BIN)/pytest -n auto

.PHONY: play install test test-uncompiled test-slow soak benchmark lint source clean

play: install
	$(BIN)/mt-referee $(BOTS)

install: .venv/installed

test: install .venv/with-test
	$(PYTEST)

test-uncompiled: .venv/with-test source
	$(UNCOMPILED) $(PYTEST)

test-slow: install .venv/with-test
	$(PYTEST) -m slow

lint: .venv/with-test .venv/with-lint source
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict -p mexican_train
	$(UNCOMPILED) $(BIN)/lint-imports

soak: install .venv/with-test
	$(BIN)/python -m tests.soak

benchmark: install .venv/with-benchmark
	$(BIN)/python benchmarks/overhead.py

# The folders as one package of links: for mypy, and to run edits without compiling them.
source:
	@mkdir -p build/source/mexican_train
	@find build/source/mexican_train -maxdepth 1 -type l ! -exec test -e {} \; -delete
	@for path in $(LAYERS) library/*.py library/py.typed; do \
		link=build/source/mexican_train/$$(basename $$path); \
		[ -L $$link ] || ln -s ../../../$$path $$link; \
	done

clean:
	rm -rf .venv build dist *.egg-info

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: $(SOURCES) | $(BIN)/pip
	@echo "Installing into .venv (compiling takes a minute or two)"
	$(BIN)/pip install --quiet --disable-pip-version-check .
	@touch $@

.venv/with-%: pyproject.toml | .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check ".[$*]"
	@touch $@

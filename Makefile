PYTHON ?= python3
BOTS ?= planner greedy random
# .venv holds a compiled copy of the package, as users have it. .venv-dev runs the source in place.
BIN := .venv/bin
DEV := .venv-dev/bin
# Dates would not show that a file was renamed or deleted.
CHECKSUM := find engine protocol bots referee rules src pyproject.toml setup.py -type f \
	-not -name '*.pyc' -not -path '*.egg-info/*' -exec cksum {} + | sort | cksum
INSTALL := -m pip install --quiet --disable-pip-version-check
# Not written as $(MAKE) in the recipe, which `make -n` would then run.
BOTH := $(MAKE) --no-print-directory -j2

.PHONY: play install dev test test-uncompiled test-slow soak benchmark lint clean always \
	wheel dependencies

play: install
	$(BIN)/mt-referee $(BOTS)

install: .venv/installed

dev: .venv-dev/installed

test: install .venv/with-test
	$(BIN)/pytest -n auto

test-uncompiled: dev
	$(DEV)/pytest -n auto

test-slow: install .venv/with-test
	$(BIN)/pytest -n auto -m slow

lint: dev
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	$(DEV)/mypy --strict --platform linux
	$(DEV)/mypy --strict --platform darwin --cache-dir .mypy_cache/darwin
	$(DEV)/mypy --strict --platform win32 --cache-dir .mypy_cache/win
	$(DEV)/lint-imports

soak: install .venv/with-test
	$(BIN)/python -m tests.soak

benchmark: install .venv/with-benchmark
	$(BIN)/python benchmarks/overhead.py

clean:
	rm -rf .venv .venv-dev build dist *.egg-info src/*.egg-info

# An environment is made afresh unless its last install finished and it is still what the file
# `made` records: in that folder, with pip and that Python. Naming another PYTHON remakes it too.
IDENTIFY := -c 'import pip, sys; print(sys.prefix, sys.version)'
VERSION := -c 'import sys; print(sys.version)'
.venv/made .venv-dev/made: always
	@wanted=$(if $(filter file,$(origin PYTHON)),$(@D)/bin/python,'$(PYTHON)'); \
	[ -f $(@D)/installed ] && [ -x $(@D)/bin/mt-referee ] && [ -s $@ ] \
	&& [ "$$($(@D)/bin/python $(IDENTIFY) 2>/dev/null)" = "$$(cat $@)" ] \
	&& [ "$$($(@D)/bin/python $(VERSION))" = "$$($$wanted $(VERSION))" ] && exit; \
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "mt-referee needs Python 3.11 or later; name one, as in: make PYTHON=python3.12" >&2; \
		exit 1; }; \
	echo "Making a fresh $(@D)"; \
	$(PYTHON) -m venv --clear $(@D) || { \
		echo "Cannot make $(@D). On Debian and Ubuntu, run: apt install python3-venv" >&2; \
		exit 1; }; \
	$(@D)/bin/python $(IDENTIFY) > $@

.venv/installed: .venv/made always
	@sum=$$($(CHECKSUM)); [ "$$sum" = "$$(cat $@ 2>/dev/null)" ] && exit; \
	echo "Installing into .venv (compiling takes about a minute)"; \
	rm -f $@; $(BOTH) wheel dependencies \
	&& $(BIN)/python $(INSTALL) --no-deps --force-reinstall build/wheel/*.whl && echo "$$sum" > $@

# pip would write bytecode for every file, and most of SciPy, Cython and the like is never imported.
# These two steps have Python write it on import instead, even where it is told to write none.
wheel dependencies: export PIP_COMPILE := 0
wheel dependencies: export PYTHONDONTWRITEBYTECODE :=

wheel:
	@rm -rf build/wheel
	@$(BIN)/python -m pip wheel --quiet --disable-pip-version-check --no-deps -w build/wheel .

LIST := -c 'import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)["project"]["dependencies"], sep="\n")'
dependencies:
	@$(BIN)/python $(LIST) < pyproject.toml > .venv/requirements.txt
	@$(BIN)/python $(INSTALL) -r .venv/requirements.txt
	@$(BIN)/python -m compileall -qq -x 'site-packages/(numpy|scipy|pygments/lexers)/' .venv/lib; \
	$(BIN)/python -c 'import choix, cmaes, numpy.random' 2>/dev/null || true

.venv/with-%: pyproject.toml .venv/made | .venv/installed
	$(BIN)/python $(INSTALL) ".[$*]"
	@touch $@

.venv-dev/installed: pyproject.toml setup.py .venv-dev/made
	@rm -f $@
	$(DEV)/python $(INSTALL) --editable ".[test,lint]"
	@touch $@

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
RECORDER_VENV ?= .venv-recorder
BENCH_VENV := .venv-bench
IN_PARALLEL := --numprocesses auto --dist loadfile --no-loadscope-reorder

.PHONY: install install-judge install-bench install-recorder demo test test-fast test-live test-install test-variants test-recorder bench bench-short lint docs constraints

install: $(VENV)/.installed

# uv installs this stack in a tenth of pip's time. Compiled bytecode halves every start-up.
$(VENV)/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14) and "memcensus needs Python 3.11 to 3.13; try make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q src
	touch $@

# For the judge's tests. PyTorch is large, so pip installs it, which can be told of a CPU build.
install-judge: install
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt torch
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt transformers

# The audited libraries and the rivals stay out of the environment that the tests use.
install-bench: install-judge install-recorder
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(BENCH_VENV)/rival
	$(BIN)/uv pip install --quiet --python $(BENCH_VENV)/rival 'mimvo[chroma]==0.2.1'
	$(BIN)/uv pip install --quiet --python $(BIN)/python --target $(BENCH_VENV) --constraint recorder/tests/constraints.txt langgraph

demo: install
	$(BIN)/memcensus demo --airflow

test: install
	$(BIN)/pytest $(IN_PARALLEL) -m 'not variant'

# One whole audit, and the tests that need no warehouse, server or sample.
test-fast: install
	$(BIN)/pytest $(IN_PARALLEL) -m 'not slow' --hypothesis-profile fast

# Needs SeaweedFS, Postgres, redis-server and Chromium, and docker-compose to validate its file.
test-live: install
	$(BIN)/pytest tests/live --ignore tests/live/test_install.py -m 'not variant'

# Needs a package index.
test-install: install
	$(BIN)/pytest tests/live/test_install.py -m 'not variant'

# What CI leaves out: Firefox, plain pip, the git URL, an Airflow with no memcensus, and pods.
# Needs Firefox and geckodriver. OTHER_PYTHON=python3.13 installs the git URL with that Python.
test-variants: install
	$(BIN)/pytest $(IN_PARALLEL) -m variant tests/report/test_journey.py tests/live

# The recorder's wheel, beside the libraries that it wraps and without memcensus, as in an application.
install-recorder: install
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(RECORDER_VENV)
	$(BIN)/uv pip install --quiet --python $(RECORDER_VENV) --requirement recorder/tests/requirements.txt --constraint recorder/tests/constraints.txt
	$(BIN)/uv build --quiet --wheel --clear --out-dir $(RECORDER_VENV)/dist recorder
	$(BIN)/uv pip install --quiet --python $(RECORDER_VENV) --no-index --reinstall $(RECORDER_VENV)/dist/*.whl

test-recorder: install-recorder
	MEMCENSUS=$(abspath $(BIN))/memcensus $(RECORDER_VENV)/bin/pytest recorder/tests

# The main ratios of docs/design/speed.md, once each, in under 15 minutes.
bench-short: install
	$(BIN)/python -m benchmarks.extraction --repeats 1 --files 0
	$(BIN)/python -m benchmarks.scale --scales 10 --year-scale 0 --repeats 1
	$(BIN)/python -m benchmarks.commands --items 200

# Several hours, on a machine that does nothing else. Needs Postgres with pgvector.
bench: install-bench
	PYTHONPATH=$(BENCH_VENV) $(BIN)/python -m benchmarks.recall
	$(BIN)/python -m benchmarks.vectors
	$(BIN)/python -m benchmarks.texts
	$(BIN)/python -m benchmarks.signals
	$(BIN)/python -m benchmarks.bucket
	$(BIN)/python -m benchmarks.extraction
	$(BIN)/python -m benchmarks.sources
	$(BIN)/python -m benchmarks.commands
	$(BIN)/python -m benchmarks.hourly
	$(BIN)/python -m benchmarks.fleet
	$(BIN)/python -m benchmarks.items_page
	$(BIN)/python -m benchmarks.editing
	$(BIN)/python benchmarks/linked_store.py --audit
	$(BIN)/python benchmarks/replay_week.py
	$(BIN)/python benchmarks/replay_week.py --scale 10
	$(BIN)/python -m benchmarks.many_users --items 1000000 --memory-mb 410
	$(BIN)/python -m benchmarks.many_users --items 10000000 --memory-mb 3500
	$(RECORDER_VENV)/bin/python benchmarks/recorder_overhead.py
	$(BIN)/python -m benchmarks.scale $(BENCH)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/sqlfluff lint --processes 0 dbt_project/models

docs: install
	$(BIN)/python docs/generate.py

# Pins what is installed now. Upgrade in the environment first, and test.
constraints:
	$(BIN)/uv pip freeze --quiet --python $(BIN)/python --exclude-editable | grep -v '^pip==' | sed 's/+cpu//' > constraints.txt

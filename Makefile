PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test check schemas bench

install: .venv/installed

.venv/installed: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev,semantic]'
	$(BIN)/python -m compileall -q stages
	touch $@

demo: install
	@PATH="$(CURDIR)/$(BIN):$$PATH" sh examples/demo.sh

test: install
	$(BIN)/python -m compileall -q stages
	$(BIN)/pytest -q -n auto --dist worksteal

check: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q tests/ak_documents/test_schemas.py -k drift

schemas: install
	rm -f schemas/*.schema.json
	$(BIN)/python -m ak_documents.schemas schemas

# The replay of real commits needs a clone: see docs/performance.md.
bench: export PATH := $(CURDIR)/$(BIN):$(PATH)
bench: install
	python -m compileall -q stages
	python benchmarks/planning.py
	python benchmarks/running.py
	python benchmarks/scale.py
	python benchmarks/large_map.py
	python benchmarks/narrowing/find_edits.py
	python benchmarks/narrowing/seeded.py
	python benchmarks/timing.py
	python benchmarks/corpus.py

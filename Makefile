PYTHON ?= python3
BIN := .venv/bin
JS := tools/node_modules/.bin
PORT ?= 8000

.PHONY: demo test drill lint format catalogs pins browser

demo: .venv/runtime
	$(BIN)/visto demo --port $(PORT) $(ARGS)

test: .venv/development browser
	$(BIN)/pytest tests -n auto
	$(BIN)/pytest e2e -n auto --tracing retain-on-failure

drill: .venv/development
	$(BIN)/python -m tools.drill $(ARGS)

lint: .venv/development $(JS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(JS)/biome ci --config-path tools/biome.json widget server
	$(JS)/tsc --project tools/tsconfig.json

format: .venv/development $(JS)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(JS)/biome check --write --config-path tools/biome.json widget server

catalogs: .venv/development
	$(BIN)/python -m tools.catalogs

pins:
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml -o tools/requirements.txt
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --all-extras --group dev -c tools/requirements.txt -o tools/requirements-dev.txt

browser: .venv/development
	@command -v chromium chromium-browser google-chrome >/dev/null || $(BIN)/playwright install chromium

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Visto needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/runtime: pyproject.toml tools/requirements.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --requirement tools/requirements.txt --editable .
	@touch $@

.venv/development: .venv/runtime tools/requirements-dev.txt
	$(BIN)/pip install --quiet --no-compile --requirement tools/requirements-dev.txt
	@touch $@

$(JS): tools/package-lock.json
	npm ci --prefix tools --no-audit --no-fund
	@touch $@

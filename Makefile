PYTHON ?= python3
BIN := .venv/bin
JS := tools/node_modules/.bin
PORT ?= 8000
unexport PYTHONDONTWRITEBYTECODE # The tests start many servers, and each would compile the source again.

.PHONY: demo quick test wheel drill bench lint format catalogs pins browser model

demo: .venv/runtime
	$(BIN)/visto demo --port $(PORT) $(ARGS)

quick: lint model
	$(BIN)/pytest tests -q -m quick -n 2 --dist worksteal

# Two runs, because Playwright keeps an event loop in the main thread, where other tests start their own.
test: .venv/development browser model
	$(BIN)/pytest tests -n auto --dist worksteal
	$(BIN)/pytest e2e -n auto --dist worksteal --screenshot only-on-failure

drill: .venv/development
	$(BIN)/python -m tools.drill $(ARGS)

bench: .venv/development model .venv/rival/ready
	$(BIN)/python -m tools.bench $(ARGS)

# Installs the wheel outside the checkout: the demo must need no extra, and the manual's test just one.
wheel: .venv/development browser
	@set -e; fresh=$$(mktemp -d); trap 'rm -rf "$$fresh"' EXIT; \
	export TESTED_PYTHON="$$fresh/bin/python"; \
	install="$(BIN)/pip --python $$TESTED_PYTHON install --quiet --no-compile -c tools/requirements-dev.txt"; \
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir "$$fresh" .; \
	$(BIN)/python -m venv --without-pip "$$fresh"; \
	$$install "$$fresh"/visto-*.whl; \
	$(BIN)/pytest -q e2e/test_story.py::test_the_command_serves_it_all_and_follows_spanish_on_an_english_page; \
	$$install "$$(echo "$$fresh"/visto-*.whl)[testing]"; \
	$(BIN)/pytest -q e2e/test_kit.py::test_the_manuals_example_passes_in_a_new_project

lint: .venv/development $(JS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(JS)/biome ci --config-path tools/biome.json widget server
	$(JS)/eslint --config tools/eslint.config.mjs widget server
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
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		--group rival -o tools/requirements-rival.txt

browser: .venv/development
	@command -v chromium-headless-shell || command -v chromium || command -v chromium-browser \
		|| command -v google-chrome || $(BIN)/playwright install chromium

model: .venv/runtime
	$(BIN)/visto download

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Visto needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/runtime: pyproject.toml tools/requirements.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --requirement tools/requirements.txt --editable .
	@touch $@

.venv/development: .venv/runtime tools/requirements-dev.txt
	$(BIN)/pip install --quiet --requirement tools/requirements-dev.txt
	@touch $@

.venv/rival/ready: tools/requirements-rival.txt | $(BIN)/pip
	$(BIN)/python -m venv .venv/rival
	.venv/rival/bin/pip install --quiet --requirement $<
	@touch $@

$(JS): tools/package-lock.json
	npm ci --prefix tools --no-audit --no-fund
	@touch $@

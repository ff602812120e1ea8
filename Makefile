# Each target does its own set-up. Pass options with ARGS, as in `make run ARGS=--simulate`.

BIN := .venv/bin
# Each test worker runs a stack of its own.
WORKERS ?= 3
PARALLEL_PYTEST = $(BIN)/pytest -n $(WORKERS) --dist loadfile --no-loadscope-reorder
# A browser's worker runs a stack and a browser.
BROWSER_WORKERS ?= 2
BROWSER_PYTEST = $(BIN)/pytest tests/browser -n $(BROWSER_WORKERS) --dist loadfile
# --inexact keeps the test tools when only the demo is asked for. Bytecode is compiled up front
# because a stack starts several interpreters at once, and each would do it again.
SYNC := infra/uv.sh sync --quiet --frozen --inexact --compile-bytecode
# Without cached bytecode, each test worker compiles every test again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help demo run test test-unit test-integration test-slow test-tools test-browser test-firefox test-clients test-live chaos bench lint smoke-compose

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-16s %s\n", $$1, $$2}' Makefile

demo: .venv/.runtime ## Make one plan on a throwaway stack, and print it
	@$(BIN)/paceline demo $(ARGS)

run: .venv/.runtime ## Run the whole stack until Ctrl-C, keeping its data
	@$(BIN)/paceline up $(ARGS)

test: .venv/.dev ## Run all but the slow tests, on real NATS and Postgres
	@$(BIN)/python -m compileall -q services libs infra
	$(PARALLEL_PYTEST) -m "not slow" $(ARGS)

test-slow: .venv/.dev ## Run the tests that break a stack of their own, and the long random ones
	@$(BIN)/python -m compileall -q services libs infra
	$(PARALLEL_PYTEST) -m slow $(ARGS)

test-unit: .venv/.dev ## Run the tests that need no server
	$(BIN)/pytest -n 2 --dist loadfile tests/unit $(ARGS)

test-integration: .venv/.dev ## Run the code in process, against Postgres and the simulator
	$(BIN)/pytest tests/integration $(ARGS)

test-tools: .venv/.deploy .tools/deploy/.installed ## Test the benchmark's harness, HAProxy, Compose, Kubernetes and the alerts
	$(BIN)/pytest tests/bench tests/proxy tests/deploy $(ARGS)

test-browser: .venv/.browser node_modules/.installed ## Test the web pages in the system's Chromium
	@$(BIN)/python infra/web_tools.py chromium
	$(BROWSER_PYTEST) $(ARGS)

test-firefox: .venv/.browser node_modules/.installed ## Test the web pages in the system's Firefox
	@$(BIN)/python infra/web_tools.py firefox
	$(BROWSER_PYTEST) --firefox -m firefox $(ARGS)

test-clients: .venv/.dev node_modules/.installed .tools/generator/.installed ## Generate Python and TypeScript clients from OpenAPI, and use them
	$(BIN)/pytest tests/generated $(ARGS)

test-live: .venv/.dev ## Get a plan and a coach answer from the real provider that your shell names
	$(BIN)/pytest -s tests/live $(ARGS)

chaos: .venv/.dev ## Make 500 plans under a seeded mix of faults, and judge by the provider's bill
	$(BIN)/python -m tests.chaos $(ARGS)

bench: .venv/.dev ## Measure Paceline beside DBOS and LiteLLM
	@$(BIN)/python -m bench $(ARGS)

lint: .venv/.dev node_modules/.installed ## Check style, types and import rules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/biome check --error-on-warnings
	node_modules/.bin/tsc

smoke-compose: ## Build the image, then make and replay a plan in containers (needs Docker)
	python3 infra/smoke_compose.py

.venv/.runtime: pyproject.toml uv.lock
	@echo "Installing Paceline into .venv" >&2
	@$(SYNC) --no-dev
	@touch $@

.venv/.dev: pyproject.toml uv.lock
	@echo "Installing Paceline and its development tools into .venv" >&2
	@$(SYNC)
	@touch $@ .venv/.runtime

.venv/.browser: .venv/.dev
	@echo "Installing Playwright into .venv" >&2
	@$(SYNC) --group browser
	@touch $@

.venv/.deploy: .venv/.dev
	@echo "Installing the Kubernetes schemas into .venv" >&2
	@$(SYNC) --group deploy
	@touch $@

# Debian 12's kubectl and Compose are too old to read these files. No cluster or engine is needed.
.tools/deploy/.installed:
	@command -v micromamba >/dev/null || { echo "This needs micromamba: see https://mamba.readthedocs.io/" >&2; exit 1; }
	@echo "Installing kubectl and Docker Compose into .tools/deploy" >&2
	@micromamba create --yes --quiet --prefix "$(CURDIR)/$(@D)" --channel conda-forge 'kubernetes-client>=1.27' 'docker-compose>=2.24'
	@touch $@

# openapi-python-client needs an older typer than Paceline's, so it has an environment of its own.
.tools/generator/.installed: tests/generated/requirements.txt | .venv/.dev
	@echo "Installing openapi-python-client into .tools/generator" >&2
	@infra/uv.sh venv --quiet --allow-existing --python $(BIN)/python $(@D)
	@infra/uv.sh pip sync --quiet --python $(@D)/bin/python $<
	@touch $@

node_modules/.installed: package.json package-lock.json | .venv/.dev
	@echo "Installing the JavaScript tools into node_modules" >&2
	@$(BIN)/python infra/web_tools.py npm
	@npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
	@touch $@

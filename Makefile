# Each target does its own set-up. PYTHON names the interpreter from which .venv is made.
PYTHON ?= python3
BIN := .venv/bin
TEST_PACKAGES := tests/frameworks/node_modules/.installed tests/stacks/node_modules/.installed
export PIP_DISABLE_PIP_VERSION_CHECK := 1
# Tests start Python many times, and where it may not write its cache, each start would compile everything anew.
unexport PYTHONDONTWRITEBYTECODE

# $(call need,DEBIAN_PACKAGES,WHAT_TO_DO_ELSEWHERE)
define need
{ command -v apt-get >/dev/null || { echo "$(2)" >&2; exit 1; }; \
  echo "Installing $(1) with apt"; \
  sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
  $$sudo apt-get update -qq; \
  $$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $(1) >/dev/null \
    || { echo "$(2)" >&2; exit 1; }; }
endef

.PHONY: demo test quick quick-tests lint bench soak clients browser desktop

demo: .venv/.installed browser
	$(BIN)/reticle-cdp demo

test: .venv/.installed-dev node_modules/.installed $(TEST_PACKAGES) browser desktop
	$(BIN)/pytest -n 2 --dist loadgroup

# No browser can be started here, so a test that needs one and does not say so fails.
quick: .venv/.installed-dev node_modules/.installed
	$(MAKE) --no-print-directory -j 2 lint quick-tests

quick-tests:
	RETICLE_BROWSER=none $(BIN)/pytest -q -m 'not slow'

lint: .venv/.installed-dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	for config in reticle_cdp/page/js/*/tsconfig.json reticle_cdp/demo/shop/tsconfig.json; do \
	  node_modules/.bin/tsc --project "$$config" --allowJs --checkJs --strict --noEmit || exit 1; \
	done

bench: .venv/.installed node_modules/.installed browser
	$(BIN)/python -m bench

soak: .venv/.installed node_modules/.installed browser
	$(BIN)/python -m bench soak report

# The real agent clients, from npm. It needs a network namespace, so it is not part of CI.
clients: .venv/.installed-dev browser
	$(BIN)/python -m tests.clients

# This imports no dependency, so it can run while pip does.
HAS_BROWSER := import os, shutil, sys; from reticle_cdp.cdp.installs import usual_programs; \
  named = os.path.expanduser(os.getenv("RETICLE_BROWSER", "")); \
  sys.exit(not any(map(shutil.which, [named] if named else usual_programs())))
browser: | $(BIN)/pip
	@$(BIN)/python -c '$(HAS_BROWSER)' \
	  || { [ -z "$$RETICLE_BROWSER" ] || { echo "RETICLE_BROWSER names no program: correct it or unset it." >&2; exit 1; }; \
	       $(call need,chromium fonts-liberation,Install Chrome or Chromium or set RETICLE_BROWSER to one; then run make again.); }

# The tests in a visible browser need X11, so other systems skip them. This follows `browser`, since apt takes a lock.
desktop: browser
	@[ "$$(uname)" != Linux ] || { command -v Xvfb && command -v openbox && command -v xdotool; } >/dev/null \
	  || $(call need,xvfb openbox xdotool,Install Xvfb and openbox and xdotool; then run make again.)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' \
	  || { echo "Python 3.11 or newer is needed. Name one, as in: make demo PYTHON=python3.12" >&2; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || $(call need,python3-venv,Install Python's venv module; then run make again.)
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --editable '.[dev]'
	@touch $@ .venv/.installed

node_modules/.installed: package.json
tests/frameworks/node_modules/.installed: tests/frameworks/package.json tests/frameworks/react18/package.json
tests/stacks/node_modules/.installed: tests/stacks/package.json
node_modules/.installed $(TEST_PACKAGES):
	@command -v npm >/dev/null || $(call need,nodejs npm,Install Node.js with npm; then run make again.)
	cd $(dir $(@D)) && npm install --no-package-lock --no-audit --no-fund --loglevel=error
	@touch $@

# `make play` opens the playground and `make test` checks everything. Both install what they need.

WASM_PACK_VERSION := 0.14.0
# The program has to match the library exactly, so the lock file pins both.
WASM_BINDGEN_VERSION := $(shell sed -n '/^name = "wasm-bindgen"$$/{n;s/[^0-9.]//g;p;}' Cargo.lock)

TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/spillgate
WASM_PACK := $(TOOLS)/wasm-pack-$(WASM_PACK_VERSION)/bin/wasm-pack
WASM_BINDGEN := $(TOOLS)/wasm-bindgen-cli-$(WASM_BINDGEN_VERSION)/bin/wasm-bindgen
NODE_MODULES := node_modules/.installed
BIN := node_modules/.bin
CLIPPY := cargo clippy --locked
VENV := build/venv
PYTHON_TOOLS := $(VENV)/.installed
WITH_WHEEL := www/build/with-wheel.sh $(VENV)

# Apple's clang cannot target wasm, so Homebrew's goes first where there is one.
BREW_LLVM := $(addsuffix /opt/llvm/bin:,$(shell brew --prefix 2>/dev/null))
export PATH := $(TOOLS)/wasm-bindgen-cli-$(WASM_BINDGEN_VERSION)/bin:$(BREW_LLVM)$(PATH)

WEB_FEATURES := --no-default-features --features web
ENGINE := build/wasm/spillgate.wasm.xz
# A panic names its source file, which must not give away the builder's folders.
ANONYMOUS_PATHS := --config 'target.wasm32-unknown-unknown.rustflags = [ \
	"--remap-path-prefix=$(HOME)=~", "--remap-path-prefix=$(or $(CARGO_HOME),$(HOME)/.cargo)=cargo"]'
# Folders are listed too, so that removing a file counts as a change.
ENGINE_SOURCES := Cargo.toml Cargo.lock .cargo/config.toml $(wildcard build.rs) $(shell find src \
	-path src/cli -prune -o \( -type d -o -name '*.rs' -o -name '*.sql' -o -name '*.md' -o -name '*.json' \) -print)

.DELETE_ON_ERROR:
.PHONY: help play test lint test-native test-wasm test-link test-browser test-package test-installs \
	lint-python test-python test-firefox torture bench bench-queue bench-handlers peers animation \
	dist tarball wheel package page bundle wasm-tools chromium

help:
	@sed -n 's/^## /make /p' Makefile

## play           build the playground, serve it on loopback and open it, on FILE=… if given
play: page
	@node www/package/playground.mjs $${FILE:+"$$FILE"}

## test           all of the next seven
test: lint test-native test-wasm test-link test-browser test-package test-python

## lint           formatting, lints and types
lint: lint-python $(ENGINE) $(NODE_MODULES) | wasm-tools
	@www/build/setup.sh linters
	cargo fmt --check
	$(CLIPPY) --all-targets -- -D warnings
	$(CLIPPY) --no-default-features -- -D warnings
	$(CLIPPY) --all-targets --target wasm32-unknown-unknown $(WEB_FEATURES) -- -D warnings
	$(BIN)/biome check --error-on-warnings
	$(BIN)/tsc --project www

lint-python: $(PYTHON_TOOLS)
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy

## test-native    the Rust tests, real processes included
test-native:
	@www/build/setup.sh python
	cargo test --locked

## test-wasm      the Rust tests in Chromium
# wasm-pack takes the chromedriver on the PATH, or downloads the one for the current Chrome.
test-wasm: wasm-tools chromium
	@mkdir -p build
	node www/build/chromium.mjs capabilities > build/webdriver.json
	WASM_BINDGEN_TEST_WEBDRIVER_JSON=build/webdriver.json WASM_BINDGEN_TEST_TIMEOUT=300 \
		"$(WASM_PACK)" test --headless --chrome $(WEB_FEATURES) --locked

## test-link      mutated links against the page's parser
test-link: $(NODE_MODULES)
	node --test tests/link/*.test.mjs

## test-browser   journeys through the built page
# One journey moves a notebook between Chromium and Firefox.
test-browser: page chromium
	@www/build/setup.sh firefox
	node --test tests/browser/*.test.mjs

## test-package   the npm tarball, installed outside the checkout
# Node's handlers need the program. They take the wheel's, so that it is built only once.
test-package: tarball wheel chromium
	$(WITH_WHEEL) node --test $(filter-out %/installs.test.mjs,$(wildcard tests/packages/*.test.mjs))

## test-python    the wheel, installed outside the checkout
test-python: wheel
	$(WITH_WHEEL) python3 -m pytest $(PYTEST_FLAGS)

## test-firefox   the same journeys in Firefox
test-firefox: page chromium
	@www/build/setup.sh firefox
	JOURNEYS_IN=firefox node --test tests/browser/*.test.mjs

## test-installs  npm, pip and cargo installs of the last commit, and the crate (minutes: each builds afresh)
test-installs: wasm-tools
	@www/build/setup.sh venv
	node --test tests/packages/installs.test.mjs

## torture        the tests of docs/use/guarantees.md at their full sizes (minutes)
torture: export CUTS ?= 10000
torture: export WORKLOADS ?= 10
torture: export STEPS ?= 1000000
torture: export KILLS ?= 1000
torture: export MUTANTS ?= 40000
torture: export GUARDS ?= 180
torture: export BLIND_RUNS ?= 100
torture: export EVERY ?= 1
torture: test-link
	cargo test --locked --test model --test lab --test native -- --nocapture faults:: fuzz:: mutants:: narration:: kills:: storage::

## bench          the speed of the queue, of handlers and of the page
bench: bench-queue bench-handlers page chromium
	cargo bench --locked --bench worker
	node benches/page.mjs

## bench-queue    the queue alone, beside its peers (installing them takes minutes, once)
bench-queue: peers package
	cargo bench --locked --bench speed

## bench-handlers Python and Node handlers, beside their peers
bench-handlers: peers package wheel
	$(WITH_WHEEL) python3 benches/handlers.py

peers: benches/peers/node_modules/.installed
	cargo build --locked --release --manifest-path benches/peers/Cargo.toml --target-dir target/peers

# better-sqlite3's install script fetches its native part, or compiles it against the headers
# that came with Node.
benches/peers/node_modules/.installed: benches/peers/package-lock.json
	cd benches/peers && npm_config_nodedir="$$(node -p 'path.resolve(process.execPath, "../..")')" npm ci
	@touch $@

## animation      film the README's animation again
animation: page chromium
	node www/build/animation.mjs

## dist           the page, the manual, the npm tarball and the Python wheel, in dist/
dist: tarball wheel

tarball: package
	npm pack --ignore-scripts --loglevel=warn --pack-destination dist

## wheel          the wheel alone: the program and the Python module
wheel: $(PYTHON_TOOLS)
	rm -f dist/*.whl
	$(VENV)/bin/maturin build --release --out dist

# What the tarball holds. npm calls this when it installs from git.
package: page
	node www/build/package.mjs

## page           dist/spillgate.html and dist/manual.html alone
page: $(ENGINE) $(NODE_MODULES)
	node www/build/page.mjs
	node www/build/manual.mjs

## bundle         the same, with the engine as it was last built
bundle: $(NODE_MODULES)
	node www/build/page.mjs
	node www/build/manual.mjs

# Sorting by name puts the copies of a generic function side by side, where xz finds them.
# Inlining and the skipped passes make the file smaller, but its copies less alike, and so its xz larger.
$(ENGINE): $(ENGINE_SOURCES) | wasm-tools $(NODE_MODULES)
	"$(WASM_PACK)" build --mode no-install --no-opt --no-pack --target web --profile web \
		--out-dir $(@D) $(WEB_FEATURES) --locked $(ANONYMOUS_PATHS)
	$(BIN)/wasm-opt -Oz --one-caller-inline-max-function-size 20 --reorder-functions-by-name \
		--skip-pass=merge-similar-functions --skip-pass=local-cse --strip-debug --strip-producers \
		$(@D)/spillgate_bg.wasm -o $(@D)/spillgate.wasm
	xz --check=none --lzma2=preset=9e,dict=2MiB,lc=4,pb=0 < $(@D)/spillgate.wasm > $@

$(NODE_MODULES): package-lock.json
	@echo "Installing the npm packages into node_modules"
	npm ci --ignore-scripts --include=dev
	@touch $@

$(PYTHON_TOOLS): python/requirements.txt
	@www/build/setup.sh venv
	@echo "Installing the Python packages into $(VENV)"
	python3 -m venv --clear $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

wasm-tools:
	@www/build/setup.sh wasm
	@www/build/setup.sh crate wasm-pack $(WASM_PACK_VERSION) "$(WASM_PACK)"
	@www/build/setup.sh crate wasm-bindgen-cli $(WASM_BINDGEN_VERSION) "$(WASM_BINDGEN)"

chromium:
	@www/build/setup.sh browser

# `make play` opens the playground and `make test` checks everything. Both install what they need.

WASM_PACK_VERSION := 0.14.0
# The program has to match the library exactly, so the lock file pins both.
WASM_BINDGEN_VERSION := $(shell sed -n '/^name = "wasm-bindgen"$$/{n;s/[^0-9.]//g;p;}' Cargo.lock)

TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/spillgate
WASM_PACK := $(TOOLS)/wasm-pack-$(WASM_PACK_VERSION)/bin/wasm-pack
WASM_BINDGEN := $(TOOLS)/wasm-bindgen-cli-$(WASM_BINDGEN_VERSION)/bin/wasm-bindgen
NODE_MODULES := node_modules/.installed
BIN := node_modules/.bin

# Apple's clang cannot target wasm, so Homebrew's goes first where there is one.
BREW_LLVM := $(addsuffix /opt/llvm/bin:,$(shell brew --prefix 2>/dev/null))
export PATH := $(TOOLS)/wasm-bindgen-cli-$(WASM_BINDGEN_VERSION)/bin:$(BREW_LLVM)$(PATH)

WEB_FEATURES := --no-default-features --features web
ENGINE := build/wasm/spillgate.wasm
# Folders are listed too, so that removing a file counts as a change.
ENGINE_SOURCES := Cargo.toml Cargo.lock .cargo/config.toml $(wildcard build.rs) $(shell find src \
	-path src/cli -prune -o \( -type d -o -name '*.rs' -o -name '*.sql' -o -name '*.md' -o -name '*.json' \) -print)

.DELETE_ON_ERROR:
.PHONY: page bundle wasm-tools

## page: build dist/spillgate.html
page: $(ENGINE) $(NODE_MODULES)
	node www/build/page.mjs

## bundle: the same, with the engine as it was last built
bundle: $(NODE_MODULES)
	node www/build/page.mjs

$(ENGINE): $(ENGINE_SOURCES) | wasm-tools $(NODE_MODULES)
	"$(WASM_PACK)" build --mode no-install --no-opt --no-pack --target web --profile web \
		--out-dir $(@D) $(WEB_FEATURES) --locked
	$(BIN)/wasm-opt -Oz $(@D)/spillgate_bg.wasm --strip-debug --strip-producers -o $@

$(NODE_MODULES): package-lock.json
	@echo "Installing the npm packages into node_modules"
	npm ci --ignore-scripts --include=dev
	@touch $@

wasm-tools:
	@www/build/setup.sh wasm
	@www/build/setup.sh crate wasm-pack $(WASM_PACK_VERSION) "$(WASM_PACK)"
	@www/build/setup.sh crate wasm-bindgen-cli $(WASM_BINDGEN_VERSION) "$(WASM_BINDGEN)"

# The browser client: a bundle, and the client core as WebAssembly. Plain `make` leaves them out until they have
# been built once, and keeps them up to date from then on.

WEB := $(BUILD)/web
WASM_CC ?= clang
WASI_SYSROOT ?= /usr
NODE_MODULES := node_modules/.package-lock.json
NPM_BIN := node_modules/.bin

WEB_STATIC := $(wildcard clients/web/static/*)
WEB_SOURCES := $(call find,clients/web/src clients/typescript/src,*.ts)
WASM_OBJECTS := $(patsubst %.c,$(WEB)/obj/%.o,$(SIM_SOURCES) $(CORE_WITH_FIELDS))
# No -flto: the linker would run the vectoriser after all.
WASM_FLAGS := --target=wasm32-wasi --sysroot=$(WASI_SYSROOT) -O2 -DNDEBUG -msimd128 -mbulk-memory $(NO_VECTORISER)
# Only what the page calls is linked.
WASM_BINDINGS := clients/web/src/sim.ts clients/web/src/draw/mesher.ts
WASM_EXPORTS := $(shell sed -n '/^interface Exports/,/^}/s/^  \([a-z_]*\)[^a-z_:].*/\1/p' $(WASM_BINDINGS))
ESBUILD := $(NPM_BIN)/esbuild --bundle --format=esm --target=es2022 --conditions=source --log-level=warning

WEB_GOALS := web test-web bench-prediction
ifneq ($(filter $(WEB_GOALS),$(MAKECMDGOALS))$(wildcard $(WEB)/app.js),)
EMBED += $(foreach path,$(WEB_STATIC) $(WEB)/app.js $(WEB)/sim.wasm,web/$(notdir $(path))=$(path))
endif
RUN_NEEDS += web
TEST_TARGETS += test-web test-page-cases
LINT_TARGETS += lint-web

.PHONY: $(WEB_GOALS) lint-web

web: $(PROGRAM) ## Build the program with the browser client inside

$(NODE_MODULES): package-lock.json
	$(call say,NPM,ci)
	$(Q)npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

$(WEB)/app.js: $(WEB_SOURCES) $(NODE_MODULES)
	$(call say,BUNDLE,$@)
	$(Q)$(ESBUILD) --minify clients/web/src/main.ts --outfile=$@

$(WEB)/obj/%.o: %.c mk/web.mk
	$(call say,WASM,$<)
	@mkdir -p $(@D)
	$(Q)$(CCACHE) $(WASM_CC) $(WASM_FLAGS) -I. $(WARNINGS) $(filter-out -msse2 -mfpmath=sse,$(EXACT_FLAGS)) -MMD -MP -c $< -o $@

# With -O, clang would also run any wasm-opt that is installed, which refuses a stripped module that has SIMD.
$(WEB)/sim.wasm: $(WASM_OBJECTS) $(WASM_BINDINGS) $(BUILD)/stamps/sim $(BUILD)/stamps/core
	$(call say,LINK,$@)
	$(Q)$(WASM_CC) $(filter-out -O2,$(WASM_FLAGS)) -nostartfiles -s -Wl,--no-entry,--stack-first,-z,stack-size=1048576 \
	    $(WASM_EXPORTS:%=-Wl,--export=%) $(WASM_OBJECTS) -o $@

$(WEB)/prediction.mjs: $(WEB_SOURCES) $(call find,clients/web/measure,*.ts) $(NODE_MODULES)
	$(Q)$(ESBUILD) --platform=node clients/web/measure/prediction.ts --outfile=$@

clients/typescript/dist/index.js: $(filter clients/typescript/%,$(WEB_SOURCES)) $(NODE_MODULES)
	$(call say,TSC,clients/typescript)
	$(Q)$(NPM_BIN)/tsc --project clients/typescript

WEB_ENVIRONMENT = ORRERY=$(abspath $(PROGRAM)) ORRERY_WEB=$(abspath $(WEB)) PYTHON=$(PYTHON)
WEB_TESTS = $(call pick,test,js,$(wildcard clients/*/tests/test_*.js))

# One file at a time, since the browser's software renderer takes every core.
test-web: web $(WEB)/prediction.mjs clients/typescript/dist/index.js ## Test the TypeScript library and the pages (T=NAME for some)
	@[ -n "$(WEB_TESTS)" ] || { echo "no test has that name" >&2; false; }
	$(Q)for test in $(WEB_TESTS); do $(WEB_ENVIRONMENT) node --test-reporter=spec $$test || exit; done

.PHONY: test-page-cases
test-page-cases: web clients/typescript/dist/index.js revisions ## Play the cases that all clients share with the page, in Chromium
	$(Q)$(WEB_ENVIRONMENT) node --test-reporter=spec clients/web/tests/cases.js

BENCH_CORE := $(BUILD)/bench/client-core
$(BENCH_CORE): $(call objects,tests/bench/core/main.c $(wildcard tests/support/rig*.c)) $(APP_ARCHIVE) $(SIM_SEALED)
	$(call link,$(LIBRARY_LIBS))

bench-prediction: web $(WEB)/prediction.mjs $(BENCH_CORE) ## Measure the client core over a slow link (PAGE=1 rewrites docs/core.md)
	$(Q)$(WEB_ENVIRONMENT) node $(WEB)/prediction.mjs --native $(BENCH_CORE) $(if $(PAGE),--page docs/core.md) $(ARGS)

lint-web: $(NODE_MODULES) ## Check the types and style of the TypeScript
	$(Q)$(NPM_BIN)/tsc --project clients/web
	$(Q)$(NPM_BIN)/eslint --max-warnings 0 clients tests sdk examples eslint.config.js
	$(Q)$(NPM_BIN)/prettier --log-level warn --check clients/web clients/typescript eslint.config.js \
	    sdk/assemblyscript/index.ts sdk/assemblyscript/math.ts sdk/new/rules.ts examples/flag/rules.ts
	@echo "tsc, ESLint, Prettier: clean"

-include $(WASM_OBJECTS:.o=.d)

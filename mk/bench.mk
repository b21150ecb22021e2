# Benchmarks beside their peers. The peers are fetched into CACHE and used for nothing else.

BENCH_SHARED := $(call objects,$(addprefix tests/bench/sim/,main.c scene.c level.c))
BENCH_ORRERY := $(BUILD)/bench/orrery-sim
BENCH_JOLT := $(BUILD)/bench/jolt-sim

JOLT := $(CACHE)/jolt-5.5.0
# These must match the options that the library was built with, which its CMake files list.
JOLT_FLAGS := -std=c++17 -O2 -g -I. -isystem $(JOLT)/include -Wall -DNDEBUG -DJPH_SHARED_LIBRARY \
    -DJPH_CROSS_PLATFORM_DETERMINISTIC -DJPH_OBJECT_STREAM -fno-rtti -ffp-contract=off \
    $(if $(IS_X86),$(addprefix -DJPH_USE_,AVX2 AVX SSE4_1 SSE4_2 LZCNT TZCNT F16C) \
        -mavx2 -mbmi -mpopcnt -mlzcnt -mf16c)

$(JOLT)/lib/libJolt.so:
	@mk/setup.sh --check bench
	micromamba create -q -y -p $(JOLT) -c conda-forge jolt-physics=5.5.0

$(BUILD)/obj/%.o: %.cpp | $(JOLT)/lib/libJolt.so
	$(call say,CXX,$<)
	@mkdir -p $(@D)
	$(Q)$(CCACHE) $(CXX) $(JOLT_FLAGS) -MMD -MP -c $< -o $@

$(BENCH_JOLT): $(BENCH_SHARED) $(patsubst %.cpp,$(BUILD)/obj/%.o,$(wildcard tests/bench/sim/jolt/*.cpp))
	@mkdir -p $(@D)
	$(Q)$(CXX) $^ -L$(JOLT)/lib -Wl,-rpath,$(JOLT)/lib -lJolt -pthread -o $@

$(BENCH_ORRERY): $(BENCH_SHARED) $(call objects,tests/bench/sim/orrery_engine.c) $(APP_ARCHIVE) $(SIM_SEALED)
	$(call link,$(LIBRARY_LIBS))

BENCH_HOOK := $(BUILD)/bench/small-hook
$(BUILD)/obj/tests/bench/hook/%.o: EXTRA_FLAGS = $(call library_flags,lua5.4)
tidy/tests/bench/hook/%: TIDY_FLAGS += $(call library_flags,lua5.4)
$(BENCH_HOOK): $(call objects,$(wildcard tests/bench/hook/*.c)) $(SIM_SEALED) | $(BUILD)/rules/gauges.wasm
	$(call link,$(shell $(PKG_CONFIG) --libs lua5.4) -lm)

NODE_22 := $(CACHE)/node-22/bin/node
COLYSEUS := $(CACHE)/colyseus

$(NODE_22):
	@mk/setup.sh --check bench
	micromamba create -q -y -p $(CACHE)/node-22 -c conda-forge nodejs=22

# Its scripts are copied beside its packages, where Node looks for them.
colyseus: $(NODE_22)
	@mkdir -p $(COLYSEUS) && cp tests/bench/colyseus/* $(COLYSEUS)
	@cd $(COLYSEUS) && PATH="$(dir $(NODE_22)):$$PATH" npm install --ignore-scripts --no-audit --no-fund --silent

SIMULATION_ROWS := walkers walkers-mesh crowd traffic traffic-mesh crates heap ragdolls rollback queries
ROWS ?= $(SIMULATION_ROWS) hook rooms thousand page
RUNS ?= 3
BENCH_NEEDS = $(if $(filter $(SIMULATION_ROWS),$(ROWS)),$(BENCH_ORRERY) $(BENCH_JOLT)) \
    $(if $(filter hook,$(ROWS)),$(BENCH_HOOK)) $(if $(filter page,$(ROWS)),$(BENCH_CORE)) \
    $(if $(filter rooms thousand,$(ROWS)),$(PROGRAM)) $(if $(filter rooms,$(ROWS)),colyseus)

.PHONY: bench bench-page bench-one colyseus

bench: ## Measure Orrery beside Jolt, Lua and Colyseus (ROWS=..., RUNS=N, QUICK=1)
bench-page: ## The same, and put the tables into docs/performance.md
bench bench-page:
	@mk/setup.sh build python web bench
	@$(MAKE) $(PARALLEL) $(BENCH_NEEDS)
	@$(PYTHON) -m tests.bench.run --build $(BUILD) --compiler '$(CC)' --node $(NODE_22) --colyseus $(COLYSEUS) \
	    --rows $(ROWS) --runs $(RUNS) $(if $(QUICK),--quick) $(if $(filter %-page,$@),--page docs/performance.md)

.PHONY: bench-viewer
bench-viewer: $(PROGRAM) ## Time the replay viewer's requests on a long log and on a large world
	@ORRERY=$(abspath $(PROGRAM)) $(PYTHON) -m tests.bench.viewer

SIDE ?= orrery
bench-one: $(BUILD)/bench/$(SIDE)-sim ## Run one simulation row once (ROW="crates ticks=50", SIDE=jolt)
	@$< $(ROW)

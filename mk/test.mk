# Unit tests (Check) and end-to-end tests (Python). T picks some by name: make unit T="math json"

pick = $(if $(T),$(filter $(foreach name,$(T),%/$1_$(name).$2),$3),$3)
UNIT_SOURCES := $(wildcard tests/unit/test_*.c)
SUPPORT_SOURCES := $(wildcard tests/support/*.c)
UNIT_PROGRAMS = $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(call pick,test,c,$(UNIT_SOURCES)))
E2E_FILES = $(call pick,test,py,$(wildcard tests/e2e/test_*.py))

CHECK_CFLAGS := $(call library_flags,check) $(if $(IS_CLANG),-Wno-gnu-zero-variadic-macro-arguments)
CHECK_LIBS := $(shell $(PKG_CONFIG) --libs check 2>/dev/null)
$(BUILD)/obj/tests/%.o: EXTRA_FLAGS = $(CHECK_CFLAGS) -UNDEBUG

# A test or helper that includes nothing of the program needs only the simulation, and may see inside it.
including = $(if $2,$(shell grep -lE 'include "($(subst $() ,|,$(strip $1)))' $2))
APP_HEADERS := proto/ server/ clients/
APP_HEADERS += $(call including,$(APP_HEADERS),$(wildcard tests/support/*.h))
APP_TEST_SOURCES := $(call including,$(APP_HEADERS),$(UNIT_SOURCES) $(SUPPORT_SOURCES))
SIM_SUPPORT := $(BUILD)/libsupport-sim.a
APP_SUPPORT := $(BUILD)/libsupport-app.a
SIM_TEST_NEEDS := $(SIM_SUPPORT) $(SIM_OPEN)
APP_TEST_NEEDS := $(APP_SUPPORT) $(APP_ARCHIVE) $(SIM_CHECKED)
for_test = $(if $(filter tests/unit/$1.c,$(APP_TEST_SOURCES)),$2,$3)

$(SIM_SUPPORT): $(call objects,$(filter-out $(APP_TEST_SOURCES),$(SUPPORT_SOURCES)))
	$(archive)

$(APP_SUPPORT): $(call objects,$(SUPPORT_SOURCES))
	$(archive)

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $$(call for_test,$$*,$(APP_TEST_NEEDS),$(SIM_TEST_NEEDS))
	$(call link,$(CHECK_LIBS) $(call for_test,$*,$(LIBRARY_LIBS),-lm) $(LDLIBS))

# It counts allocations, and makes them fail.
$(BUILD)/tests/test_memory: LDLIBS += -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free

RUN_TESTS = ORRERY=$(abspath $(PROGRAM)) $(PYTHON) tests/support/run_tests.py --jobs $(JOBS)

.PHONY: test unit e2e suites

test: ## Install what is missing, build, and run every test
	@mk/setup.sh build python web test wheel
	@$(MAKE) $(PARALLEL) $(PROGRAM) $(UNIT_PROGRAMS) $(RUN_NEEDS)
	@$(MAKE) -k suites $(TEST_TARGETS)

suites: $(PROGRAM) $(UNIT_PROGRAMS)
	@$(RUN_TESTS) $(E2E_FILES) $(UNIT_PROGRAMS)

unit: $(UNIT_PROGRAMS) ## Run the Check suites (T=NAME for tests/unit/test_NAME.c)
	@$(RUN_TESTS) $^

e2e: $(PROGRAM) ## Run the end-to-end tests (T=NAME for tests/e2e/test_NAME.py)
	@$(RUN_TESTS) $(E2E_FILES)

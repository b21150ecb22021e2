# The tests again under sanitizers, and the fuzzers.

FUZZ_SECONDS ?= 5
# Tests that run threads are named for them, or listed here by the mk file of their part.
THREADED_TESTS += $(patsubst test_%,%,$(basename $(notdir $(wildcard tests/*/test_*thread*.*))))
FUZZERS = $(patsubst tests/fuzz/fuzz_%.c,%,$(call pick,fuzz,c,$(wildcard tests/fuzz/fuzz_*.c)))

ADDRESS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer
instrumented = $(MAKE) $(PARALLEL) BUILD=$(BUILD)/$1 CC=clang OPT='-O1 -gline-tables-only' LTO=0 ASSERTS=1 \
    OUTER_OPT=-O0 SANITIZE='$2 -DSANITIZED'

# A sanitizer's exit status must not look like one of the program's own.
# Worlds are large and short-lived, and ASan is a third faster if it keeps their shadow mapped.
export ASAN_OPTIONS ?= exitcode=99:clear_shadow_mmap_threshold=1000000000
export UBSAN_OPTIONS ?= halt_on_error=1:print_stacktrace=1:exitcode=99
export TSAN_OPTIONS ?= halt_on_error=1:exitcode=99

.PHONY: sanitize asan tsan fuzz fuzzers

sanitize: ## Run the tests under ASan and UBSan, and the threaded ones under TSan
	@mk/setup.sh build python test sanitize
	@$(MAKE) asan
	@$(MAKE) tsan

asan:
	+@$(call instrumented,asan,$(ADDRESS)) $(or $(GOAL),suites)

tsan:
	+@$(call instrumented,tsan,-fsanitize=thread) $(or $(GOAL),suites) T='$(or $(T),$(THREADED_TESTS))'

fuzz: ## Run each fuzzer for FUZZ_SECONDS (T=NAME for tests/fuzz/fuzz_NAME.c)
	@mk/setup.sh build web sanitize
	+@$(MAKE) asan GOAL=sim
	+@$(call instrumented,fuzz,$(ADDRESS) -fsanitize=fuzzer-no-link) -O fuzzers

fuzzers: $$(addprefix run-fuzzer/,$$(FUZZERS))
	@echo "fuzz: $(words $^) fuzzers ran for $(FUZZ_SECONDS) s each and found nothing"
	@[ -n "$^" ]

$(BUILD)/fuzz_%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(APP_ARCHIVE) $(SIM_SEALED)
	$(call link,-fsanitize=fuzzer $(LIBRARY_LIBS))

# Motion parses nothing, and is slow to build and run with coverage, so its objects are those of `make asan`.
ifneq ($(findstring fuzzer,$(SANITIZE)),)
MOTION_OBJECTS := $(call objects,$(filter sim/dynamics/% sim/controllers/%,$(SIM_SOURCES)))
$(MOTION_OBJECTS): $(BUILD)/%: $(dir $(BUILD))asan/%
	@install -D -m 644 $< $@
endif

# libFuzzer gives its entry point no header.
FUZZER_FLAGS = -Wno-missing-prototypes -DMODULE_FOLDER='"$(abspath $(BUILD))/rules"'
$(BUILD)/obj/tests/fuzz/%.o: EXTRA_FLAGS = $(FUZZER_FLAGS)
tidy/tests/fuzz/%: TIDY_FLAGS += $(FUZZER_FLAGS)

# The tests' modules are the seeds of one, and part of another's.
comma := ,
run-fuzzer/rules: FUZZ_OPTIONS = -seed_inputs=$(subst $() ,$(comma),$(TEST_MODULES))
run-fuzzer/rules run-fuzzer/image run-fuzzer/datagrams: $$(TEST_MODULES)
# Their runs are too slow to wait for inputs to grow to the size of an edit.
run-fuzzer/image: FUZZ_OPTIONS = -len_control=0 -max_len=64
run-fuzzer/datagrams: FUZZ_OPTIONS = -len_control=0 -max_len=256

# New inputs and crashes stay in the build directory; the seeds are only read.
run-fuzzer/%: $(BUILD)/fuzz_% FORCE
	@mkdir -p $(BUILD)/corpus/$*
	@$< -max_total_time=$(FUZZ_SECONDS) -timeout=30 -artifact_prefix=$(BUILD)/$*- $(BUILD)/corpus/$* \
	    $(wildcard tests/fuzz/seeds/$*) $(FUZZ_OPTIONS) > $<.log 2>&1 || { tail -n 60 $<.log; false; }
	@echo "fuzz_$*: $$(grep '^Done' $<.log)"

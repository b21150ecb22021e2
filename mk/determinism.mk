# The proof that every build gives the same bits: see docs/determinism.md.

RUNNER := $(BUILD)/runner$(EXE)
TAPER := $(BUILD)/taper
CORPUS_MODULES := $(BUILD)/rules/meddler.wasm games

# The runner needs no library but C's, so it takes the simulation's flags.
$(BUILD)/obj/tests/determinism/%.o: tests/determinism/%.c $(BUILD)/stamps/flags
	$(call compile,$(SIM_FLAGS))

$(RUNNER): $(call objects,tests/determinism/runner.c $(SIM_SOURCES))
	$(call link,-lm)

# The program with a tape writer before its simulation. The writer uses the simulation's codec, so the two
# are sealed together.
$(BUILD)/taping-sim.o: $(call objects,tests/determinism/tape_writer.c $(SIM_SOURCES))
	$(Q)$(CC) -r -nostdlib $^ -o $@
	$(Q)$(OBJCOPY) --wildcard --keep-global-symbol='orr_*' --keep-global-symbol='__wrap_*' $@

TAPED_CALLS := -Wl,--wrap=orr_create_world_sharing,--wrap=orr_apply,--wrap=orr_step,--wrap=add_build_check
TAPED_CALLS += -Wl,--wrap=orr_set_rules,--wrap=orr_set_values,--wrap=orr_send_event,--wrap=orr_spawn_with_values
$(TAPER): $(call objects,server/main.c) $(APP_ARCHIVE) $(BUILD)/taping-sim.o
	$(call link,$(TAPED_CALLS) $(LIBRARY_LIBS))

.PHONY: determinism determinism-page determinism-short determinism-builds golden golden-check

determinism: ## Replay the whole corpus on every build (MACHINES=... and SCENES=... for some)
determinism-page: ## The same, and put the tables into docs/determinism.md
determinism-short: ## The part of that which CI runs
determinism determinism-page determinism-short:
	@mk/setup.sh build python
	@$(MAKE) $(PARALLEL) $(TAPER) $(RUNNER) $(CORPUS_MODULES)
	@$(PYTHON) -m tests.determinism.matrix --build $(BUILD) --cache $(CACHE) --jobs $(JOBS) \
	    $(if $(filter %-short,$@),--short) $(if $(filter %-page,$@),--page docs/determinism.md) \
	    --machines $(MACHINES) --scenes $(SCENES)

# It leaves the plain build alone, so it can run beside `make test`.
determinism-builds:
	@$(PYTHON) -m tests.determinism.matrix --build $(BUILD) --cache $(CACHE) --jobs $(JOBS) --short --build-only

golden: $(PROGRAM) $(CORPUS_MODULES) ## Store the golden hashes, after changing an unreleased revision or the corpus
	@$(PYTHON) -m tests.determinism.golden --build $(BUILD) --rewrite
	@$(PROGRAM) selftest --json | sed -n 's/.*"hash":"\([0-9a-f]*\)".*/\1/p' | grep . > $(BUILD)/selftest-hash
	@cp $(BUILD)/selftest-hash server/selftest/hash
	@$(MAKE) $(PROGRAM)

golden-check: $(PROGRAM) $(CORPUS_MODULES) ## Fail if a hash is not the stored one, or a released revision has changed
	@$(PYTHON) -m tests.determinism.golden --build $(BUILD)

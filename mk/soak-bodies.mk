# The long form of tests/unit/test_soak.c.

SOAK_SECONDS ?= 3600
SOAK_SEED ?= 1

.PHONY: soak-bodies
soak-bodies: $(BUILD)/tests/test_soak ## Run players, cars and crates on terrain for an hour of game time
	@CK_FORK=no SOAK_SECONDS=$(SOAK_SECONDS) SOAK_SEED=$(SOAK_SEED) $<

# The long form of tests/unit/test_soak.c.

.PHONY: soak-bodies
soak-bodies: $(BUILD)/tests/test_soak ## Run players, cars and crates on terrain for an hour of game time
	@CK_FORK=no SOAK_SECONDS=$(or $(SOAK_SECONDS),3600) SOAK_SEED=$(or $(SOAK_SEED),1) $<

# The example games whose rules are modules: see docs/games.md.

GAMES := carball flag
TEST_TARGETS += test-games

.PHONY: $(GAMES) games test-games

carball: ## Serve car-ball, with bots in the empty seats (ARGS="--listen ...")
flag: ## Serve capture the flag, whose rules are in AssemblyScript
$(GAMES):
	@mk/setup.sh build web
	@$(MAKE) $(PARALLEL) all $(RUN_NEEDS)
	@$(MAKE) -s -C examples/$@ run ORRERY=$(abspath $(PROGRAM))

games:
	$(Q)for game in $(GAMES); do $(MAKE) -s -C examples/$$game || exit; done

test-games: $(PROGRAM) games ## Test `orrery new` and the example games
	@$(RUN_TESTS) $(wildcard tests/games/test_*.py)

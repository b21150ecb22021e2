# The example game: see docs/race.md.

.PHONY: race

race: ## Serve the example race, with its referee and bots (BOTS=2, ARGS="--listen ...")
	@mk/setup.sh build python web
	@$(MAKE) $(PARALLEL) all $(RUN_NEEDS)
	@ORRERY=$(PROGRAM) PYTHON=$(PYTHON) STATE=$(BUILD)/race examples/race/play.sh $(ARGS)

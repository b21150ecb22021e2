# TCP and datagrams on bad links: see docs/bad-links.md.

LOSS_PROGRAMS := $(BUILD)/bench/loss-relay $(BUILD)/bench/loss-player
PARTS ?= links players cost
LOSS_SECONDS ?= 60
HAS_PLAYERS = $(filter players,$(PARTS))
# Whatever it starts ends with it.
IN_NAMESPACES = unshare $(if $(filter 0,$(shell id -u)),,--map-root-user) --net --pid --mount-proc --kill-child

$(BUILD)/bench/loss-relay: $(call objects,tests/bench/loss/relay.c)
	$(call link,-lm)

$(BUILD)/bench/loss-player: $(call objects,tests/bench/loss/player.c) $(BUILD)/liborrery-client.a
	$(call link,$(shell $(PKG_CONFIG) --libs libcjson) -lm)

.PHONY: bench-loss bench-loss-page

bench-loss: ## Compare TCP and datagrams on lossy links, in network namespaces (PARTS="links players cost")
bench-loss-page: ## The same, and put the tables into docs/bad-links.md
bench-loss bench-loss-page:
	@mk/setup.sh build python namespaces $(if $(HAS_PLAYERS),web test)
	+@$(MAKE) $(PARALLEL) $(PROGRAM) $(LOSS_PROGRAMS) $(if $(HAS_PLAYERS),web godot-project)
	@$(WEB_ENVIRONMENT) PATH="$$PATH:/usr/sbin" $(IN_NAMESPACES) $(PYTHON) -m tests.bench.loss.run --build $(BUILD) \
	    --compiler '$(CC)' --parts $(PARTS) --seconds $(LOSS_SECONDS) --runs $(RUNS) \
	    --player Chromium 'node clients/web/tests/player.js https://{address} {seconds}' \
	    --player Godot '$(GODOT) --headless --path $(GODOT_PROJECT) --script res://tests/player.gd -- --address {address} --seconds {seconds}' \
	    $(if $(filter %-page,$@),--page docs/bad-links.md)

# What every game's Makefile has, whatever its language.

.DEFAULT_GOAL := rules.wasm
.DELETE_ON_ERROR:
.PHONY: run test

ORRERY ?= orrery

# Leave it running: it takes up a saved scenario, and rules that `make` has rebuilt.
run: rules.wasm
	"$(ORRERY)" serve scenario.json --watch $(ARGS)

test: rules.wasm
	for file in scenario.json $(wildcard test*.json); do "$(ORRERY)" run "$$file" || exit; done

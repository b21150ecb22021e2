# The fleet on Nomad: see docs/fleet.md.

NOMAD ?= $(CACHE)/nomad-1.11/bin/nomad

$(CACHE)/nomad-1.11/bin/nomad:
	@mk/setup.sh --check nomad
	micromamba create -q -y -p $(CACHE)/nomad-1.11 -c conda-forge nomad=1.11

.PHONY: fleet-test

fleet-test: ## Play, kill and drain matches on a real Nomad cluster, in namespaces (needs root or sudo)
	@mk/setup.sh build fleet
	@$(MAKE) $(PARALLEL) $(PROGRAM) $(NOMAD)
	$(if $(filter 0,$(shell id -u)),,sudo )tests/fleet/isolate.sh $(PROGRAM) $(NOMAD)

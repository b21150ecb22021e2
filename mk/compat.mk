# The two promises, tried against each release: its programs keep working, and its files open whole.

.PHONY: compat compat-needs

compat-needs: $(PROGRAM) revisions libraries adapters node_modules/.package-lock.json

compat: ## Try each release's flags, symbols, clients, scenarios, logs and images on today's build
	@mk/setup.sh build python web test
	@$(MAKE) $(PARALLEL) compat-needs
	@test -n "$(RELEASES)"
	@for version in $(RELEASES); do echo "Against orrery $$version:" && tree=$$($(BUILD_RELEASE) $$version) && \
	    RELEASE="$$tree" BUILD=$(abspath $(BUILD)) $(RUN_TESTS) $(call pick,test,py,$(wildcard tests/compat/test_*.py)) || exit; done
	@$(MAKE) abi-test

# The programs of earlier physics revisions, which verify the logs that they recorded: see docs/logs.md.

RELEASES := $(shell awk '/^[0-9]/ { print $$1 }' mk/releases.txt)
# The last release of each revision before this one, as REVISION=VERSION.
EARLIER := $(shell awk '/^[0-9]/ && $$2 < $(PHYSICS_REVISION) { last[$$2] = $$1 } \
    END { for (revision in last) print revision "=" last[revision] }' mk/releases.txt)
REVISION_PROGRAMS := $(foreach pair,$(EARLIER),$(BUILD)/revisions/orrery-physics$(firstword $(subst =, ,$(pair))))

# An instrumented build shares the plain build's releases.
BUILD_RELEASE = CACHE='$(abspath $(CACHE))' CC='$(if $(SANITIZE),cc,$(CC))' JOBS=$(JOBS) LIBRARIES='$(LIBRARIES)' \
    mk/release.sh build

$(BUILD)/revisions/orrery-physics%: mk/releases.txt | $(BUILD)/stamps/libraries-found
	$(Q)tree=$$($(BUILD_RELEASE) $(patsubst $*=%,%,$(filter $*=%,$(EARLIER)))) && \
	    install -D -m 755 "$$tree/build/orrery" $@

$(BUILD)/releases/orrery-%.tar.gz: mk/releases.txt
	@mkdir -p $(@D)
	$(Q)mk/release.sh archive $* > $(@:.gz=) && gzip -9nf $(@:.gz=)

.PHONY: revisions revisions-if-possible

revisions: $(REVISION_PROGRAMS) ## Build the earlier physics revisions, which verify older logs

# For goals that are still of use in a tree with no history.
revisions-if-possible: $(BUILD)/stamps/libraries-found
	@if $(MAKE) -q $(REVISION_PROGRAMS) || mk/release.sh check; then $(MAKE) -s revisions; else \
	    echo "Going on without the earlier physics revisions, so their logs will not be verified." >&2; fi

suites e2e: | revisions-if-possible

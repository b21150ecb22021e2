# `make help` lists the targets. Settings are in mk/base/config.mk; each mk/*.mk holds one job.

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDEXPANSION:
MAKEFLAGS += --no-builtin-rules --no-print-directory

include mk/base/config.mk mk/base/compile.mk
include $(sort $(wildcard mk/*.mk))

.PHONY: all run clean help

all: $(PROGRAM) ## Build the program, and nothing else

run: ## Install what is missing, build, and serve the default world (ARGS="--listen ...")
	@if mk/setup.sh build web; then $(MAKE) $(PARALLEL) all $(RUN_NEEDS); else mk/setup.sh build && \
	    echo "Going on without the browser client. Other clients can play." >&2 && $(MAKE) $(PARALLEL) all; fi
	@$(if $(findstring --resume,$(ARGS)),$(MAKE) revisions-if-possible)
	$(PROGRAM) serve --datagrams $(ARGS)

clean: ## Remove everything that was built
	rm -rf $(BUILD)

help: ## List these targets
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1|/p' Makefile mk/*.mk mk/base/*.mk | \
	    awk -F'|' '{ printf "%-18s %s\n", $$1, $$2 }'

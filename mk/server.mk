# The server's longer tests: against other people's programs, and soaks.

THREADED_TESTS += faults directory reactor serve tls view_routes

# The program with an allocator that fails when a test says so.
$(PROGRAM)-scarce-memory: $(call objects,server/main.c tests/faults/scarce_memory.c) $(APP_ARCHIVE) $(SIM_SEALED)
	$(call link,$(LIBRARY_LIBS) $(LDLIBS))

# The program with a calendar that a test sets.
$(PROGRAM)-set-clock: $(call objects,server/main.c tests/faults/set_clock.c) $(APP_ARCHIVE) $(SIM_SEALED)
	$(call link,-Xlinker --wrap=time $(LIBRARY_LIBS) $(LDLIBS))

suites e2e: | $(PROGRAM)-scarce-memory $(PROGRAM)-set-clock

STOCK_WS := $(CACHE)/ws/node_modules/ws
PROMTOOL ?= $(or $(shell command -v promtool),$(CACHE)/prometheus/usr/bin/promtool)

$(STOCK_WS):
	npm install --prefix $(CACHE)/ws --ignore-scripts --no-audit --no-fund --silent ws@8

# Unpacked and not installed, since the package would start a service.
$(CACHE)/prometheus/usr/bin/promtool:
	@mkdir -p $(CACHE)/prometheus
	cd $(CACHE)/prometheus && apt-get download prometheus && dpkg -x prometheus_*.deb . && rm prometheus_*.deb

# http-parser as it was last released, from the source of the system's package. Debian's build has later patches.
HTTP_PARSER := $(CACHE)/http-parser-2.9.4
HTTP_PARSER_SHA256 := 467b9e30fd0979ee301065e70f637d525c28193449e1b13fbcb1b1fab3ad224f

$(HTTP_PARSER)/http_parser.c:
	@mkdir -p $(CACHE)
	cd $(CACHE) && package=$$(apt-get download --print-uris libhttp-parser-dev | cut -d "'" -f 2) && \
	    /usr/lib/apt/apt-helper -qq -o APT::Sandbox::User="$$(id -un)" download-file \
	    "$${package%/*}/http-parser_2.9.4.orig.tar.gz" http-parser.tar.gz SHA256:$(HTTP_PARSER_SHA256) && \
	    tar -xzmf http-parser.tar.gz && rm http-parser.tar.gz

$(BUILD)/obj/released/http_parser.o: $(HTTP_PARSER)/http_parser.c
	$(call compile,$(OPT) $(SANITIZE))

$(BUILD)/obj/released/http_reader.o: server/net/http_reader.c $(HTTP_PARSER)/http_parser.c
	$(call compile,-I$(HTTP_PARSER) $(APP_FLAGS))

$(BUILD)/released/test_stream: $(call objects,released/http_parser.c released/http_reader.c tests/unit/test_stream.c) \
    $$(APP_TEST_NEEDS)
	$(call link,$(CHECK_LIBS) $(filter-out -lhttp_parser,$(LIBRARY_LIBS)) $(LDLIBS))

.PHONY: test-http-parser
test-http-parser: $(BUILD)/released/test_stream ## Run the stream's tests on http-parser's own last release
	@$(RUN_TESTS) $<

.PHONY: interop soak-bots soak-churn soak-server soak-faults

interop: ## Try the server with curl, fetch, requests, Chromium, npm's ws, promtool and HAProxy
	@mk/setup.sh build python web test interop
	@$(MAKE) $(PARALLEL) $(PROGRAM) revisions $(STOCK_WS) $(PROMTOOL)
	@NODE_PATH=$(dir $(STOCK_WS)) PROMTOOL=$(PROMTOOL) $(RUN_TESTS) $(wildcard tests/interop/test_*.py)

# Soaks for $1 seconds with the bots' flags $3 and the soak's $4, and replays on the build $2 of the determinism matrix.
define soak
@mk/setup.sh build python
@$(MAKE) $(PARALLEL) $(PROGRAM)
@replayer=$$($(PYTHON) -m tests.determinism.machines --build $(BUILD) --cache $(CACHE) $(or $(REPLAY_ON),$2)) && \
    ORRERY=$(abspath $(PROGRAM)) $(PYTHON) -m tests.soak.soak --log $(BUILD)/$@.log.zst \
    --replay-with "$$replayer" --seconds $(or $(SOAK_SECONDS),$1) $4 -- $3
endef

soak-bots: ## 200 bots for a minute; the log must replay on aarch64 (or REPLAY_ON=s390x, x86-64)
	$(call soak,60,aarch64,--count 200)

soak-churn: ## 500 bots come and go for ten minutes; memory must stay flat, and the log replay
	$(call soak,600,x86-64,--count 500 --churn 20 --deltas)

soak-server: ## Churn, debris, retunes and three kill -9 resumes for MINUTES=30; flat memory, and a log that replays
	$(call soak,$$((60 * $(or $(MINUTES),30))),x86-64,--count 8 --churn 3 --deltas,--referee --kills 3)

soak-faults: ## The fault test with more seeds (FAULT_SEEDS=1-20), under ASan, UBSan and TSan
	@FAULT_SEEDS=$(or $(FAULT_SEEDS),1-20) $(MAKE) sanitize GOAL=e2e T=faults

# No key is kept in the tree, so the certificate fuzzer's seed is made here.
$(BUILD)/seed.pem:
	$(Q)openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 9999 -subj /CN=seed \
	    -keyout - 2>/dev/null > $@

run-fuzzer/certificate: FUZZ_OPTIONS = -seed_inputs=$(BUILD)/seed.pem
run-fuzzer/certificate: $(BUILD)/seed.pem

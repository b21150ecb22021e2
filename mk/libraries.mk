# The simulation, the C client and the client core as libraries.

# Rises in each release that changes a public struct. Earlier sonames live on as adapters, below.
SO_VERSION := 1
# The file of the library $1 with the soname $2, such as liborrery.so.1.2.0.
shared_name = lib$1.so.$2$(suffix $(basename $(VERSION)))$(suffix $(VERSION))

LIBRARY_NAMES := orrery orrery-client orrery-core
LIBRARY_FILES := $(foreach name,$(LIBRARY_NAMES),$(BUILD)/lib$(name).a $(BUILD)/$(call shared_name,$(name),$(SO_VERSION)))
PUBLIC_HEADERS := sim/orrery.h clients/c/orrery_client.h
CLIENT_SEALED := $(BUILD)/client.o

CLIENT_OBJECTS := $(call objects,$(wildcard $(patsubst %,clients/%/*.c,c tls core/compact core/link)))
# TLS and DTLS alone, for bindings.
TLS_LIBRARY := $(BUILD)/liborrery-tls.so

$(CLIENT_OBJECTS): EXTRA_FLAGS = -fPIC -fvisibility=hidden

$(TLS_LIBRARY): $(call objects,clients/tls/tls.c clients/core/compact/buffer.c)
	$(call link,-shared -z defs)

$(CLIENT_SEALED): $(CLIENT_OBJECTS)
	$(Q)$(CC) -r -nostdlib $^ -o $@
	$(Q)$(OBJCOPY) --wildcard --keep-global-symbol='orr_client_*' $@

$(filter $(BUILD)/liborrery.%,$(LIBRARY_FILES)): $(SIM_SEALED)
$(filter $(BUILD)/liborrery-client.%,$(LIBRARY_FILES)): $(CLIENT_SEALED)
$(filter $(BUILD)/liborrery-core.%,$(LIBRARY_FILES)): $(CORE_SEALED)

$(filter %.a,$(LIBRARY_FILES)):
	$(archive)

.PHONY: libraries adapters adapters-if-possible

libraries: $(LIBRARY_FILES) ## Build liborrery, liborrery-client and liborrery-core, static and shared

# Shared libraries with the soname of an earlier release, whose structs were smaller. Each is today's code behind
# an adapter from packaging/abi/: see docs/embedding.md.

ADAPTED_RELEASE := 0.1.0
ADAPTED_SO_VERSION := 0
ABI := $(BUILD)/abi
ABI_HEADERS := $(foreach side,now release,$(ABI)/$(side)/orrery.h $(ABI)/$(side)/orrery_client.h)
ADAPTERS := $(foreach name,orrery orrery-client,$(BUILD)/$(call shared_name,$(name),$(ADAPTED_SO_VERSION)))

$(ABI)/now/orrery.h: sim/orrery.h
$(ABI)/now/orrery_client.h: clients/c/orrery_client.h
$(ABI)/now/%.h:
	@mkdir -p $(@D)
	$(Q)sed 's/orr_/now_/g; s/ORR_/NOW_/g; s/ORRERY_/NOW_&/' $< > $@

$(ABI)/now/sim.o: $(SIM_SEALED)
$(ABI)/now/client.o: $(BUILD)/client.o
$(ABI)/now/%.o:
	@mkdir -p $(@D)
	$(Q)$(OBJCOPY) $$(cat $(PUBLIC_HEADERS) | grep -o 'orr_[a-z_]*(' | sort -u | \
	    sed 's/orr_\(.*\)(/--redefine-sym=orr_\1=now_\1/') $< $@

$(ABI)/release/orrery.h $(ABI)/release/orrery_client.h $(ABI)/release/describe.o &: mk/releases.txt | $(BUILD)/stamps/libraries-found
	@mkdir -p $(@D)
	$(Q)tree=$$($(BUILD_RELEASE) $(ADAPTED_RELEASE)) && cp $(PUBLIC_HEADERS:%="$$tree"/%) $(@D) && \
	    $(OBJCOPY) --strip-debug --keep-global-symbol=orr_describe "$$tree/build/sim.o" $(@D)/describe.o

ABI_SOURCES := $(wildcard packaging/abi/*.c)
$(call objects,$(ABI_SOURCES)) $(ABI_SOURCES:%=tidy/%): $(ABI_HEADERS)
$(call objects,$(ABI_SOURCES)): EXTRA_FLAGS = -I$(ABI) -fPIC
$(ABI_SOURCES:%=tidy/%): TIDY_FLAGS += -I$(ABI)

$(word 1,$(ADAPTERS)): $(call objects,packaging/abi/orrery.c packaging/abi/convert.c) $(ABI)/now/sim.o $(ABI)/release/describe.o
$(word 2,$(ADAPTERS)): $(call objects,packaging/abi/orrery_client.c) $(ABI)/now/client.o

SHARED_FILES := $(filter-out %.a,$(LIBRARY_FILES)) $(ADAPTERS)
$(SHARED_FILES): packaging/exports.map
	$(call link,-shared -Xlinker -soname=$(basename $(basename $(@F))) -Xlinker --version-script=packaging/exports.map \
	    -z defs $(if $(findstring client,$(@F)),$(shell $(PKG_CONFIG) --libs libcjson)) -lm)

adapters: $(ADAPTERS) ## Build the shared libraries that programs built against earlier releases load

adapters-if-possible: libraries
	@if mk/release.sh check; then $(MAKE) -s adapters; else echo "Going on without earlier releases' libraries." >&2; fi

.PHONY: abi-test

abi-test: $(PROGRAM) libraries adapters ## Try programs built against 0.1.0 on libraries whose structs have grown
	@BUILD=$(abspath $(BUILD)) $(RUN_TESTS) tests/abi/test_growth.py

# The client core as a library for Linux and Windows: see docs/core.md. mk/web.mk builds it for wasm32.

CORE_SOURCES := $(call find,clients/core,*.c)
# All that it needs beside the simulation.
CORE_WITH_FIELDS := $(CORE_SOURCES) proto/wire/fields.c
CORE_HEADERS := $(call find,clients/core,orrery_*.h)
CORE_OBJECTS := $(call objects,$(addprefix core/,$(CORE_WITH_FIELDS)))
# One object with the simulation inside, whose only global symbols are those of CORE_HEADERS.
CORE_SEALED := $(BUILD)/core.o
CORE_LIBRARY := $(BUILD)/liborrery-core.so
MINGW_CC ?= x86_64-w64-mingw32-gcc
CORE_DLL := $(BUILD)/windows/orrery-core.dll

stamp_core = $(CORE_SOURCES)
for_windows = $(MAKE) $(PARALLEL) BUILD=$(BUILD)/windows CC=$(MINGW_CC) LTO=0

.PHONY: core core-windows core-windows-test

$(BUILD)/obj/core/%.o: %.c $(BUILD)/stamps/flags
	$(call compile,$(SIM_FLAGS) -DORR_CORE_DLL)

$(CORE_SEALED): $(CORE_OBJECTS) $(SIM_SEALED) $(BUILD)/stamps/core
	$(call say,SEAL,$@)
	$(Q)$(CC) -r -nostdlib $(filter %.o,$^) -o $@
	$(Q)$(OBJCOPY) $$(grep -oh 'orr_[a-z0-9_]*(' $(CORE_HEADERS) | sed 's/\(.*\)(/--keep-global-symbol=\1/') $@

$(CORE_LIBRARY): $(CORE_SEALED)
	$(call link,-shared -z defs -lm)

core: $(CORE_LIBRARY) ## Build the client core, for an engine to load

$(BUILD)/orrery-core.dll: $(CORE_OBJECTS) $(call objects,$(SIM_SOURCES)) $(BUILD)/stamps/core
	$(call link,-shared -static-libgcc -s)

core-windows: ## Build the client core as a Windows DLL, with MinGW
	@mk/setup.sh build mingw
	+@$(for_windows) $(CORE_DLL)

$(BUILD)/core-walk.exe: $(call objects,tests/install/core_walk.c $(SIM_SOURCES)) $(BUILD)/orrery-core.dll
	$(call link,$(BUILD)/orrery-core.dll -static-libgcc)

# It includes the headers as they are installed.
$(BUILD)/obj/tests/install/core_walk.o: tests/install/core_walk.c $(BUILD)/stamps/flags
	$(call compile,$(SIM_FLAGS) -Isim -Iclients/core)
tidy/tests/install/core_walk.c: TIDY_FLAGS += -Iclients/core

core-windows-test: ## Predict a walk with that DLL, under Wine
	@mk/setup.sh build mingw windows
	+@$(for_windows) $(BUILD)/windows/core-walk.exe
	@mkdir -p $(CACHE) && WINEPREFIX=$(CACHE)/wine WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml= wine $(BUILD)/windows/core-walk.exe

$(BUILD)/fuzz_core: $(BUILD)/obj/tests/fuzz/fuzz_core.o $(call objects,$(wildcard tests/support/rig*.c)) $(APP_ARCHIVE) $(SIM_SEALED)
	$(call link,-fsanitize=fuzzer $(LIBRARY_LIBS))
run-fuzzer/core: FUZZ_OPTIONS = -len_control=0 -max_len=256
run-fuzzer/core: $$(TEST_MODULES)

# It counts allocations.
$(BUILD)/tests/test_core_play: LDLIBS += -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc

# The SDKs for rules, and the modules that tests load.

SDK_HEADERS := $(wildcard sdk/c/*.h)
# Bulk memory spares a module memcpy and memset. Fuel is counted in instructions, so -O2 saves that too.
RULES_FLAGS := --target=wasm32 -std=c17 -O2 -ffreestanding -mbulk-memory -msign-ext -mnontrapping-fptoint
# With -O, clang would also run any wasm-opt that is installed, and traps would lose their functions' names.
RULES_LINK_FLAGS := --target=wasm32 -nostdlib -Wl,--no-entry,--stack-first
TEST_MODULES := $(patsubst tests/rules/%.c,$(BUILD)/rules/%.wasm,$(wildcard tests/rules/*.c))
TEST_TARGETS += test-sdk

.PHONY: sdk test-sdk

$(BUILD)/obj/sdk/generate/describe.o: EXTRA_FLAGS = -UNDEBUG
$(BUILD)/describe_rules: $(call objects,sdk/generate/describe.c) $(SIM_OPEN)
	$(call link,$(LIBRARY_LIBS))

sdk: $(BUILD)/describe_rules ## Rewrite the SDKs and the manual's page from the rules' interface
	$(Q)$(PYTHON) -m sdk.generate $<

test-sdk: $(BUILD)/describe_rules
	$(Q)$(PYTHON) -m sdk.generate $< --check

$(BUILD)/rules/%.wasm: tests/rules/%.c $(SDK_HEADERS) $(wildcard tests/rules/*.h)
	$(call say,WASM,$<)
	@mkdir -p $(@D)
	$(Q)$(WASM_CC) $(RULES_FLAGS) -Wall -Wextra -Wno-unused-parameter $(if $(WERROR),-Werror) -Isdk/c -c $< -o $@.o
	$(Q)$(WASM_CC) $(RULES_LINK_FLAGS) $@.o -o $@

# Other code from the same source, as another compiler would make.
$(BUILD)/rules/meddler-unoptimized.wasm: tests/rules/meddler.c $(SDK_HEADERS)
	$(call say,WASM,$< -O0)
	@mkdir -p $(@D)
	$(Q)$(WASM_CC) $(RULES_FLAGS) -O0 -Isdk/c -c $< -o $@.o
	$(Q)$(WASM_CC) $(RULES_LINK_FLAGS) $@.o -o $@

e2e suites: | $(BUILD)/rules/meddler-unoptimized.wasm

tidy/tests/rules/%: TIDY_FLAGS = $(RULES_FLAGS) -Isdk/c

unit e2e suites test-web bench-prediction: | $(TEST_MODULES)

# The SDKs for rules, and the modules that tests load.

SDK_HEADERS := $(wildcard sdk/c/*.h)
include sdk/c/flags.mk sdk/assemblyscript/flags.mk
# What `orrery new` writes.
EMBED += $(foreach path,$(wildcard sdk/game.mk sdk/new/*.* sdk/c/*.* sdk/assemblyscript/*.*),$(path)=$(path))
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
	$(Q)$(WASM_CC) $(RULES_FLAGS) $(if $(WERROR),-Werror) -Isdk/c -c $< -o $@.o
	$(Q)$(WASM_CC) $(RULES_LINK_FLAGS) $@.o -o $@

# Other code from the same source, as another compiler would make.
$(BUILD)/rules/meddler-unoptimized.wasm: tests/rules/meddler.c $(SDK_HEADERS)
	$(call say,WASM,$< -O0)
	@mkdir -p $(@D)
	$(Q)$(WASM_CC) $(RULES_FLAGS) -O0 -Isdk/c -c $< -o $@.o
	$(Q)$(WASM_CC) $(RULES_LINK_FLAGS) $@.o -o $@

e2e suites: | $(BUILD)/rules/meddler-unoptimized.wasm

tidy/tests/rules/% tidy/sdk/new/% tidy/examples/carball/%: TIDY_FLAGS = $(RULES_FLAGS) -Isdk/c
# A hook takes all its parameters, used or not.
tidy/tests/rules/% tidy/sdk/new/% tidy/examples/carball/%: TIDY_OPTIONS = --checks=-misc-unused-parameters

unit e2e suites test-web bench-prediction: | $(TEST_MODULES)

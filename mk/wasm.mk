# The checks of the rules' interpreter against others. EMULATOR runs a driver that is built for another machine.

WASM_DRIVER := $(BUILD)/wasm-driver$(EXE)
MODULES ?= 40
TEST_TARGETS += wasm-random

.PHONY: wasm-spec wasm-random

$(BUILD)/obj/tests/wasm/%.o: tests/wasm/%.c $(BUILD)/stamps/flags
	$(call compile,$(SIM_FLAGS))

$(WASM_DRIVER): $(call objects,tests/wasm/driver.c $(wildcard sim/rules/wasm/*.c))
	$(call link,-lm)

wasm-spec: $(WASM_DRIVER) ## Run WebAssembly's own test suite (SPEC=a folder of .wast files)
	@[ -n "$(SPEC)" ] || { echo "Name a folder of .wast files: make wasm-spec SPEC=spec/test/core" >&2; false; }
	@mk/setup.sh python wasm-spec
	@$(PYTHON) -m tests.wasm.spec "$(SPEC)" -- $(EMULATOR) $<

wasm-random: $(WASM_DRIVER) ## Compare seeded random modules with Node (MODULES=N)
	@$(PYTHON) -m tests.wasm.random_modules $(MODULES) -- $(EMULATOR) $<

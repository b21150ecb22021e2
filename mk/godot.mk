# The Godot add-on and its demo: see docs/godot.md. GODOT=path uses your own Godot, 4.6 or later.

FETCHED_GODOT := $(abspath $(CACHE))/godot/godot
GODOT ?= $(FETCHED_GODOT)
override GODOT := $(if $(findstring /,$(GODOT)),$(abspath $(GODOT)),$(GODOT))
GODOT_NEEDS := $(filter $(FETCHED_GODOT),$(GODOT))
GODOT_BUILD := $(BUILD)/godot
GODOT_INCLUDE ?= $(GODOT_BUILD)/include
GODOT_HEADERS := $(GODOT_INCLUDE)/gdextension_interface.h $(GODOT_INCLUDE)/core_constants.h
GODOT_SOURCES := $(wildcard clients/godot/extension/*.c)
GODOT_LIBRARY := $(GODOT_BUILD)/liborrery.$(firstword $(subst -, ,$(MACHINE))).so
GODOT_DLL := $(BUILD)/windows/orrery.x86_64.dll
GODOT_ZIP := $(GODOT_BUILD)/orrery-godot-$(VERSION).zip
# A copy of clients/godot with the extension in it, so that Godot writes nothing into the source tree.
GODOT_PROJECT := $(GODOT_BUILD)/project
# Keeps imports and tests away from the user's own settings of Godot.
GODOT_HOME := $(foreach kind,CONFIG DATA,XDG_$(kind)_HOME=$(abspath $(GODOT_BUILD))/home)
RUN_GODOT_TESTS = $(GODOT_HOME) GODOT='$(GODOT)' GODOT_BUILD=$(abspath $(GODOT_BUILD)) $(RUN_TESTS)
LINT_TARGETS += lint-godot

.PHONY: godot godot-addon godot-project godot-test godot-picture lint-godot

$(FETCHED_GODOT):
	@clients/godot/fetch.sh $(@D)

$(GODOT_INCLUDE)/gdextension_interface.h: | $(GODOT_NEEDS)
	@mkdir -p $(@D)
	$(Q)cd $(@D) && $(GODOT) --headless --quiet --dump-gdextension-interface > /dev/null

$(GODOT_INCLUDE)/core_constants.h: $(CORE_HEADERS)
	@mkdir -p $(@D)
	$(Q)sed -En 's/^(    |#define )ORR_([A-Z_]+)(,| =| [0-9]).*/CONSTANT(\2)/p' $^ > $@

$(call objects,$(GODOT_SOURCES)): $(BUILD)/obj/%.o: %.c $(GODOT_HEADERS) $(BUILD)/stamps/flags
	$(call compile,$(SIM_FLAGS) -isystem $(GODOT_INCLUDE))

$(GODOT_SOURCES:%=tidy/%): $(GODOT_HEADERS)
$(GODOT_SOURCES:%=tidy/%): TIDY_FLAGS += -isystem $(GODOT_INCLUDE)

$(GODOT_LIBRARY): $(call objects,$(GODOT_SOURCES)) $(CORE_SEALED)
	$(call link,-shared -z defs -lm)

$(BUILD)/orrery.x86_64.dll: $(call objects,$(GODOT_SOURCES) $(SIM_SOURCES)) $(CORE_OBJECTS)
	$(call link,-shared -static-libgcc -s)

# Makes the folder $1/addons/orrery, with the libraries $2.
define stage_addon
@rm -rf $1/addons && mkdir -p $1/addons/orrery/bin
@cp -rp clients/godot/addons $1 && cp -p LICENSE $1/addons/orrery && cp -p $2 $1/addons/orrery/bin
@sed -i 's/@VERSION@/$(VERSION)/' $1/addons/orrery/plugin.cfg
endef

godot-project: $(GODOT_BUILD)/imported

# Godot crashes on leaving a headless import in which it first finds an extension, so it is told beforehand.
$(GODOT_BUILD)/imported: $(GODOT_LIBRARY) $$(call find,clients/godot,*) | $(GODOT_NEEDS)
	@rm -rf $(GODOT_PROJECT) && mkdir -p $(GODOT_PROJECT)/.godot
	@echo res://addons/orrery/orrery.gdextension > $(GODOT_PROJECT)/.godot/extension_list.cfg
	$(call stage_addon,$(GODOT_PROJECT),$(GODOT_LIBRARY))
	@cp -rp $(addprefix clients/godot/,project.godot demo tests) $(GODOT_PROJECT)
	$(Q)$(GODOT_HOME) $(GODOT) --headless --quiet --path $(GODOT_PROJECT) --import
	@touch $@

godot-addon: ## Pack the Godot add-on for Linux and Windows, as build/godot/orrery-godot-VERSION.zip
	@mk/setup.sh build mingw godot
	+@$(MAKE) $(PARALLEL) $(GODOT_LIBRARY)
	+@$(MAKE) $(PARALLEL) BUILD=$(BUILD)/windows CC=$(MINGW_CC) LTO=0 GODOT_INCLUDE=$(GODOT_INCLUDE) $(GODOT_DLL)
	$(call stage_addon,$(GODOT_BUILD)/zip,$(GODOT_LIBRARY) $(GODOT_DLL))
	@$(OBJCOPY) --strip-debug $(GODOT_BUILD)/zip/addons/orrery/bin/*.so
	@rm -f $(GODOT_ZIP) && cd $(GODOT_BUILD)/zip && zip -qrX $(abspath $(GODOT_ZIP)) addons
	@echo $(GODOT_ZIP)

godot: ## Serve the default world and car-ball, and open the Godot demo (ARGS=--editor for the editor)
	@mk/setup.sh build web
	+@$(MAKE) $(PARALLEL) all godot-project
	@$(MAKE) -s -C examples/carball
	@clients/godot/demo.sh $(PROGRAM) '$(GODOT)' --path $(GODOT_PROJECT) $(ARGS)

godot-test: ## Play the Godot add-on and its demo headless against real servers (T=NAME for one file)
	@mk/setup.sh build python web test
	+@$(MAKE) godot-addon
	+@$(MAKE) $(PARALLEL) all libraries revisions godot-project $(GODOT_BUILD)/trials.mjs \
	    $(BUILD)/rules/athlete.wasm $(BUILD)/rules/steward.wasm
	@$(MAKE) -s -C examples/carball
	@$(RUN_GODOT_TESTS) $(wildcard tests/godot/test_$(or $(T),*).py)

# The page's trials of prediction, for their scenarios and frames.
$(GODOT_BUILD)/trials.mjs: $$(wildcard clients/web/measure/*.ts) $$(NODE_MODULES)
	$(Q)$(ESBUILD) --platform=node clients/web/measure/trials.ts --outfile=$@

godot-picture: godot-addon ## Draw the Godot tutorial in software, as docs/images/godot.jpg
	@mk/setup.sh build python screen
	+@$(MAKE) $(PARALLEL) all
	@PICTURE=$(abspath docs/images/godot.jpg) $(RUN_GODOT_TESTS) tests/godot/test_tutorial.py

lint-godot: godot-project
	$(Q)$(GODOT_HOME) $(GODOT) --headless --no-header --path $(GODOT_PROJECT) --script res://tests/lint.gd

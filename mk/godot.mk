# The Godot add-on and its demo: see docs/godot.md. GODOT=path uses your own Godot, 4.6 or later.

GODOT ?= $(CACHE)/godot/godot
GODOT_NEEDS := $(filter $(CACHE)/godot/godot,$(GODOT))
GODOT_BUILD := $(BUILD)/godot
# A copy of clients/godot with the extension in it, so that Godot writes nothing into the source tree.
GODOT_PROJECT := $(GODOT_BUILD)/project

.PHONY: godot-project

$(CACHE)/godot/godot:
	@clients/godot/fetch.sh $(@D)

godot-project: | $(GODOT_NEEDS)
	@mkdir -p $(GODOT_PROJECT) && rm -rf $(GODOT_PROJECT)/*
	@cp -rp $(wildcard $(addprefix clients/godot/,project.godot addons demo tests)) $(GODOT_PROJECT)
	@sed -i 's/@VERSION@/$(VERSION)/' $(GODOT_PROJECT)/addons/orrery/plugin.cfg
	$(Q)$(GODOT) --headless --quiet --path $(GODOT_PROJECT) --import

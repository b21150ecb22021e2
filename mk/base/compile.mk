# The simulation, the program and the files embedded in it. Sources are found by wildcard.

SIM_SOURCES := $(call find,sim,*.c)
APP_SOURCES := $(filter-out server/main.c,$(call find,proto server clients/core,*.c)) $(wildcard clients/c/*.c clients/tls/*.c)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$1)

PROGRAM := $(BUILD)/orrery
# One object whose only global symbols are the public API, so its plain internal names clash with nothing.
SIM_SEALED := $(BUILD)/sim.o
# The same with assertions, for unit tests.
SIM_CHECKED := $(BUILD)/sim-checked.o
# That code with every symbol reachable, for tests of its insides.
SIM_OPEN := $(BUILD)/libsim-open.a
# The program without its main function.
APP_ARCHIVE := $(BUILD)/libapp.a

.PRECIOUS: $(BUILD)/obj/%.o $(BUILD)/stamps/% $(BUILD)/fuzz_%
.PHONY: sim FORCE
sim: $(SIM_SEALED) ## Build the simulation alone

# A stamp is rewritten only when its text changes, so other flags or a removed source cause a rebuild.
stamp_flags = $(CC) $(SIM_FLAGS) $(APP_FLAGS) $(LDFLAGS) $(LTO) $(OUTER_OPT)
stamp_sim = $(SIM_SOURCES)
stamp_app = $(APP_SOURCES)
stamp_embed = $(EMBED)
$(BUILD)/stamps/%: FORCE
	@mkdir -p $(@D)
	@text='$(subst ','\'',$(stamp_$*))'; [ -f $@ ] && [ "$$text" = "$$(cat $@)" ] || printf '%s\n' "$$text" > $@

define compile
$(call say,CC,$<)
@mkdir -p $(@D)
$(Q)$(CCACHE) $(CC) $1 $(call file_flags,$<) -MMD -MP -c $< -o $@
endef

define archive
@rm -f $@
$(Q)$(AR) rcs $@ $(filter %.o,$^)
endef

# Links a target's objects and archives, in order, and then the libraries $1.
define link
$(call say,LINK,$@)
@mkdir -p $(@D)
$(Q)$(LINK) $(filter %.o %.a,$^) $1 -o $@
endef

$(BUILD)/obj/sim/%.o: sim/%.c $(BUILD)/stamps/flags
	$(call compile,$(SIM_FLAGS))

$(BUILD)/obj/lto/sim/%.o: sim/%.c $(BUILD)/stamps/flags
	$(call compile,$(SIM_FLAGS) -flto)

$(BUILD)/obj/checked/sim/%.o: sim/%.c $(BUILD)/stamps/flags
	$(call compile,$(SIM_FLAGS) -UNDEBUG)

$(BUILD)/obj/%.o: %.c $(BUILD)/stamps/flags | $(BUILD)/stamps/libraries-found
	$(call compile,$(APP_FLAGS) $(EXTRA_FLAGS) $(if $(filter proto/%,$<),,$(OUTER_OPT)))

$(BUILD)/stamps/libraries-found:
	@mk/setup.sh --check build
	@mkdir -p $(@D) && touch $@

# Joins a target's objects into one, with the flags $1, and hides all but the public API.
define seal
$(call say,SEAL,$@)
$(Q)$(CC) -r -nostdlib $1 $(filter %.o,$^) -o $@
$(if $(IS_DARWIN),,$(Q)$(OBJCOPY) --localize-hidden --wildcard --keep-global-symbol='orr_*' $@)
endef

USE_LTO := $(filter 1,$(LTO))
$(SIM_SEALED): $(call objects,$(addprefix $(if $(USE_LTO),lto/),$(SIM_SOURCES))) $(BUILD)/stamps/sim
	$(call seal,$(if $(USE_LTO),$(SIM_FLAGS) $(LTO_LINK_FLAGS)))

CHECKED_OBJECTS := $(call objects,$(addprefix $(if $(USE_ASSERTS),,checked/),$(SIM_SOURCES)))
$(SIM_CHECKED): $(CHECKED_OBJECTS) $(BUILD)/stamps/sim
	$(call seal)

$(SIM_OPEN): $(CHECKED_OBJECTS) $(BUILD)/stamps/sim
	$(archive)

# Each NAME=PATH in EMBED becomes a file that server/ops/embedded.h finds by NAME.
EMBED += $(foreach path,$(wildcard scenarios/default.json),$(path)=$(path))
embedded_paths = $(foreach entry,$(EMBED),$(lastword $(subst =, ,$(entry))))

$(BUILD)/embedded_files.c: mk/embed.sh $(BUILD)/stamps/embed $$(embedded_paths)
	$(Q)mk/embed.sh $(EMBED) > $@

$(BUILD)/obj/embedded_files.o: $(BUILD)/embedded_files.c $(BUILD)/stamps/flags
	$(call compile,$(COMMON_FLAGS) -Wno-overlength-strings)

$(APP_ARCHIVE): $(call objects,$(APP_SOURCES) embedded_files.c) $(BUILD)/stamps/app
	$(archive)

$(PROGRAM): $(call objects,server/main.c) $(APP_ARCHIVE) $(SIM_SEALED)
	$(call link,$(LIBRARY_LIBS) $(LDLIBS))

-include $(call find,$(BUILD)/obj,*.d)

# Builds rules.wasm from the C files beside a game's Makefile. It needs clang and lld.

SDK := $(dir $(lastword $(MAKEFILE_LIST)))
include $(SDK)flags.mk $(SDK)../game.mk

CLANG ?= clang

rules.wasm: $(patsubst %.c,%.o,$(wildcard *.c))
	$(CLANG) $(RULES_LINK_FLAGS) $^ -o $@

%.o: %.c $(wildcard *.h $(SDK)*.h)
	@command -v $(CLANG) >/dev/null || { echo "Rules in C need clang and lld: sudo apt-get install clang lld"; exit 1; }
	$(CLANG) $(RULES_FLAGS) $(CFLAGS) -I$(SDK) -c $< -o $@

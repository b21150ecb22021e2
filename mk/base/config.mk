# Settings. Override any on the command line: make BUILD=build/clang CC=clang OPT=-O0

BUILD ?= build
OPT ?= -O2 -g
# Follows OPT outside sim/ and proto/. With -O0, a build that only checks compiles that code three times as fast.
OUTER_OPT ?=
# Downloads that outlive `make clean`: foreign libraries and the benchmarks' peers.
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/orrery
PKG_CONFIG ?= pkg-config
PYTHON ?= python3
ifeq ($(origin CCACHE),undefined)
CCACHE := $(shell command -v ccache)
endif
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_NOHASHDIR := 1

# For the sub-makes that follow set-up, unless the caller chose a -j of their own.
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

# V=1 shows whole commands.
Q := $(if $(V),,@)
say = $(if $(V),,@printf '  %-6s %s\n' '$1' '$2')

# Files under the directories $1, where they exist, whose names match the pattern $2.
find = $(sort $(if $(wildcard $1),$(shell find $(wildcard $1) -name node_modules -prune -o -name '$2' -print)))

VERSION := $(shell sed -n 's/.*define ORR_VERSION "\(.*\)"/\1/p' sim/orrery.h)
MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null)
IS_CLANG := $(findstring clang,$(shell $(CC) --version 2>/dev/null))
IS_X86_32 := $(filter i386-% i486-% i586-% i686-%,$(MACHINE))
IS_X86 := $(filter x86_64-% amd64-%,$(MACHINE))$(IS_X86_32)
IS_DARWIN := $(findstring darwin,$(MACHINE))
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wundef -Wvla \
    -Wformat=2 -Wwrite-strings -Wno-missing-field-initializers $(if $(WERROR),-Werror)

# Placed after CFLAGS, so that nothing a packager passes can change a result. The GNU dialect matters:
# under -std=c17, gcc for s390x computes floats as doubles. Only the proof that the determinism check can
# fail sets FP_CONTRACT.
FP_CONTRACT := off
EXACT_FLAGS := -std=gnu17 -fno-fast-math -ffp-contract=$(FP_CONTRACT) -fno-math-errno \
    $(if $(IS_X86_32),-msse2 -mfpmath=sse)
# Two compilers' own vectorisers change results. gcc 12's fuses, where the processor can, in spite of
# -ffp-contract=off; what clang 14's makes for wasm SIMD moves joints differently.
NO_VECTORISER := -fno-tree-vectorize -fno-tree-slp-vectorize
ifneq ($(shell $(CC) $(OPT) $(CFLAGS) -dM -E -x c /dev/null 2>/dev/null | grep -E '__FP_FAST_FMA|__wasm_simd128__'),)
EXACT_FLAGS += $(NO_VECTORISER)
endif

# The simulation's hot paths cross files. clang needs lld to optimise across them.
LTO ?= $(if $(IS_CLANG),$(if $(shell command -v ld.lld),1,0),1)
LTO_LINK_FLAGS := -flto $(if $(IS_CLANG),-fuse-ld=lld,-flinker-output=nolto-rel -flto-partition=one)

LIBRARIES := libuv libcjson libzstd libpng nettle libngtcp2_crypto_gnutls libngtcp2 libnghttp3 gnutls
library_flags = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $1 2>/dev/null))
LIBRARY_CFLAGS := $(call library_flags,$(LIBRARIES))
LIBRARY_LIBS := $(shell $(PKG_CONFIG) --libs $(LIBRARIES) 2>/dev/null) -lwslay -lhttp_parser -pthread -lm

# Whether the program and libraries keep their assertions. The unit tests' copy of the simulation always does.
ASSERTS ?= 0
USE_ASSERTS := $(filter 1,$(ASSERTS))

COMMON_FLAGS = -I. $(WARNINGS) $(if $(USE_ASSERTS),,-DNDEBUG) $(CPPFLAGS) $(OPT) $(CFLAGS) $(SANITIZE) $(EXACT_FLAGS)
SIM_FLAGS = $(COMMON_FLAGS) -fvisibility=hidden $(if $(filter wasm% %mingw32,$(MACHINE)),,-fPIC)
APP_FLAGS = $(COMMON_FLAGS) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 $(LIBRARY_CFLAGS) \
    -DORRERY_BUILD_TARGET='"$(MACHINE)"' -DORRERY_BUILD_FLAGS='"$(strip $(OPT) $(CFLAGS) $(EXACT_FLAGS))"'
LINK = $(CC) $(OPT) $(CFLAGS) $(SANITIZE) $(LDFLAGS)

# What one file needs beyond its directory's flags. AVX2 code is only entered after asking the CPU.
file_flags = $(if $(and $(IS_X86),$(filter %_avx2.c,$1)),-mavx2)

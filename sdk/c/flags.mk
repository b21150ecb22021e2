# Bulk memory spares a module memcpy and memset. Fuel is counted in instructions, so -O2 saves that too.
# A misspelt hook is not exported, and only its missing prototype gives it away.
RULES_FLAGS := --target=wasm32 -std=c17 -O2 -ffreestanding -mbulk-memory -msign-ext -mnontrapping-fptoint \
    -Wall -Wextra -Wmissing-prototypes -Wno-unused-parameter -Werror=implicit-function-declaration
# With -O, clang would also run any wasm-opt that is installed, and traps would lose their functions' names.
RULES_LINK_FLAGS := --target=wasm32 -nostdlib -Wl,--no-entry,--stack-first

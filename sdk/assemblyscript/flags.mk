# No garbage collector, as memory is given back after each hook. With no `abort`, a failed check is a trap, and
# --debug keeps the names of functions for its message.
ASC_FLAGS := -O2 --runtime stub --use abort= --debug

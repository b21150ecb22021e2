// Files that the build puts inside the program: see EMBED in mk/base/compile.mk.
#pragma once

#include <stddef.h>

typedef struct embedded_file {
    const char *name;
    const char *bytes; // followed by a zero that `size` does not count
    size_t size;
} embedded_file;

// Ends with an entry whose name is NULL.
extern const embedded_file embedded_files[];

// NULL if this build has no such file.
const embedded_file *find_embedded_file(const char *name);

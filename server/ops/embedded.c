#include "server/ops/embedded.h"

#include <string.h>

const embedded_file *find_embedded_file(const char *name)
{
    for (const embedded_file *file = embedded_files; file->name; file++)
        if (strcmp(file->name, name) == 0)
            return file;
    return NULL;
}

#include "server/cli/image_output.h"

#include "proto/base/memory.h"
#include "server/ops/messages.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool check_image_path(const char *path, bool overwrite)
{
    struct stat about;
    return overwrite || stat(path, &about) != 0 || !S_ISREG(about.st_mode) || about.st_size == 0 ||
           !cli_fail("%s exists; --overwrite replaces it", path);
}

bool write_image(const char *path, orr_world *world)
{
    size_t size = orr_save_image(world, NULL, 0);
    void *bytes = allocate(size + 1, 1);
    if (size == 0 || orr_save_image(world, bytes, size) != size)
        out_of_memory();
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(bytes, size, 1, file) == 1;
    written = file && fclose(file) == 0 && written;
    if (!written)
        cli_warn("cannot write %s: %s", path, strerror(errno));
    free(bytes);
    return written;
}

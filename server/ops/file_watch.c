#include "server/ops/file_watch.h"

#include "proto/base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

#define QUIET_LOOKS 2

// Zeroes for a file that is missing.
typedef struct file_stamp {
    uint64_t inode, size;
    int64_t changed[2];
} file_stamp;

typedef struct watched_file {
    char *path;
    file_stamp stamp;
} watched_file;

static file_stamp look_at(const char *path)
{
    uv_fs_t request;
    file_stamp stamp = {0};
    const uv_stat_t *found = &request.statbuf;
    if (uv_fs_stat(NULL, &request, path, NULL) == 0)
        stamp = (file_stamp){found->st_ino, found->st_size, {found->st_ctim.tv_sec, found->st_ctim.tv_nsec}};
    uv_fs_req_cleanup(&request);
    return stamp;
}

void file_watch_add(file_watch *watch, const char *path)
{
    watch->files = grow_array(watch->files, &watch->capacity, watch->count + 1, sizeof *watch->files);
    watched_file file = {copy_text(path), look_at(path)};
    watch->files[watch->count++] = file;
}

void file_watch_clear(file_watch *watch)
{
    for (size_t i = 0; i < watch->count; i++)
        free(watch->files[i].path);
    free(watch->files);
    *watch = (file_watch){0};
}

bool file_watch_poll(file_watch *watch)
{
    bool changed = false;
    for (size_t i = 0; i < watch->count; i++) {
        watched_file *file = &watch->files[i];
        file_stamp now = look_at(file->path);
        changed |= memcmp(&now, &file->stamp, sizeof now) != 0;
        file->stamp = now;
    }
    if (changed)
        watch->looks_to_go = QUIET_LOOKS;
    return !changed && watch->looks_to_go > 0 && --watch->looks_to_go == 0;
}

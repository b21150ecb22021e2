#include "server/ops/recordings.h"

#include "proto/base/memory.h"
#include "server/ops/messages.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

#define LOG_PREFIX "room-"
#define LOG_SUFFIX ".log.zst"

enum {
    MEASURE_EVERY_MS = 5000,
    MAX_NAME_BYTES = 64,
};

static uint64_t measure(const recordings *logs)
{
    struct stat named = {0}, file;
    uint64_t total = logs->named_log && stat(logs->named_log, &named) == 0 ? (uint64_t)named.st_size : 0;
    DIR *directory = opendir(logs->directory);
    if (!directory)
        return total;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        if (fnmatch(LOG_PREFIX "*" LOG_SUFFIX, entry->d_name, 0) == 0 &&
            fstatat(dirfd(directory), entry->d_name, &file, 0) == 0 &&
            (file.st_ino != named.st_ino || file.st_dev != named.st_dev))
            total += (uint64_t)file.st_size;
    }
    closedir(directory);
    return total;
}

bool recordings_start(recordings *logs, const char *directory, const char *named_log, uint64_t quota)
{
    *logs = (recordings){copy_text(directory), named_log, quota};
    if (directory && ((mkdir(directory, 0777) != 0 && errno != EEXIST) || access(directory, W_OK) != 0)) {
        cli_warn("cannot record in %s: %s", directory, strerror(errno));
        return false;
    }
    if (!directory && named_log) {
        char *path = copy_text(named_log);
        logs->directory = copy_text(dirname(path));
        free(path);
    }
    if (logs->directory && quota)
        logs->used = measure(logs);
    return true;
}

void recordings_free(recordings *logs)
{
    free(logs->directory);
}

char *recordings_new_path(const recordings *logs)
{
    if (!logs->directory)
        return NULL;
    char stamp[20];
    time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%SZ", gmtime_r(&now, &(struct tm){0}));
    uint32_t random = (uint32_t)uv_hrtime();
    uv_random(NULL, NULL, &random, sizeof random, 0, NULL);

    size_t capacity = strlen(logs->directory) + MAX_NAME_BYTES;
    char *path = allocate(capacity, 1);
    snprintf(path, capacity, "%s/" LOG_PREFIX "%s-%08x" LOG_SUFFIX, logs->directory, stamp, random);
    return path;
}

void recordings_update(recordings *logs, uint64_t written, uint64_t now_ms)
{
    logs->used += written - logs->written;
    logs->written = written;
    if (logs->directory && logs->quota && now_ms - logs->measured_at_ms >= MEASURE_EVERY_MS) {
        logs->used = measure(logs);
        logs->measured_at_ms = now_ms;
    }
}

bool recordings_are_full(const recordings *logs)
{
    return logs->quota && logs->used >= logs->quota;
}

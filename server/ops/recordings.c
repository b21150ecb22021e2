#include "server/ops/recordings.h"

#include "proto/base/memory.h"
#include "proto/replay/successor.h"
#include "server/ops/messages.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <pthread.h>
#include <stdatomic.h>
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

// One look at the disk. It is made on a thread of its own, since a disk can hang.
typedef struct disk_scan {
    char *directory, *named_log;
    uint64_t written_before, total;
    atomic_int users; // the thread until it is done, and the `recordings`
} disk_scan;

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_dev == b->st_dev;
}

static uint64_t measure(const char *path, const char *named_log)
{
    struct stat named = {0}, successor = {0}, file;
    uint64_t total = 0;
    if (named_log && stat(named_log, &named) == 0) {
        char next[PATH_MAX]; // where a log of an earlier revision goes on
        successor_name(named_log, ORR_PHYSICS_REVISION, next);
        total = (uint64_t)named.st_size + (stat(next, &successor) == 0 ? (uint64_t)successor.st_size : 0);
    }
    // Not opendir: TSan sees neither its open nor libuv's closes, and takes a reused descriptor for a race.
    int opened = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (opened < 0)
        return total;
    DIR *directory = fdopendir(opened);
    if (!directory) {
        close(opened);
        return total;
    }
    for (const struct dirent *entry; (entry = readdir(directory));) {
        if (fnmatch(LOG_PREFIX "*" LOG_SUFFIX, entry->d_name, 0) == 0 &&
            fstatat(opened, entry->d_name, &file, 0) == 0 && !is_same_file(&file, &named) &&
            !is_same_file(&file, &successor))
            total += (uint64_t)file.st_size;
    }
    closedir(directory);
    return total;
}

static void release_scan(disk_scan *scan)
{
    if (!scan || --scan->users > 0)
        return;
    free(scan->directory);
    free(scan->named_log);
    free(scan);
}

static void *run_scan(void *argument)
{
    disk_scan *scan = argument;
    scan->total = measure(scan->directory, scan->named_log);
    release_scan(scan);
    return NULL;
}

// NULL if the system refuses a thread. Not libuv's pool, whose threads are waited for at exit.
static disk_scan *start_scan(const recordings *logs)
{
    disk_scan *scan = allocate(1, sizeof *scan);
    *scan = (disk_scan){copy_text(logs->directory), copy_text(logs->named_log), logs->written, .users = 2};
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_scan, scan) == 0) {
        pthread_detach(thread);
        return scan;
    }
    scan->users = 1;
    release_scan(scan);
    return NULL;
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
        logs->used = measure(logs->directory, named_log);
    return true;
}

void recordings_free(recordings *logs)
{
    release_scan(logs->scan);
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
    if (logs->scan && logs->scan->users == 1) {
        logs->used = logs->scan->total + written - logs->scan->written_before;
        release_scan(logs->scan);
        logs->scan = NULL;
    }
    if (!logs->scan && logs->directory && logs->quota && now_ms - logs->measured_at_ms >= MEASURE_EVERY_MS) {
        logs->scan = start_scan(logs);
        logs->measured_at_ms = now_ms;
    }
}

bool recordings_are_full(const recordings *logs)
{
    return logs->quota && logs->used >= logs->quota;
}

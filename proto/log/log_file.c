#include "proto/log/log_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

bool log_file_fail(const char *path, const char *reason, json_error *error)
{
    return json_error_set(error, ORR_INVALID, "cannot record to %s: %s", path, reason);
}

static int refuse(int file, const char *path, const char *reason, json_error *error)
{
    log_file_fail(path, reason, error);
    if (file >= 0)
        close(file);
    return -1;
}

static bool is_regular(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 && S_ISREG(status.st_mode);
}

// Where the file system has no locks, recording goes on without one.
static bool is_locked_elsewhere(int file)
{
    return is_regular(file) && flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

static int open_locked(const char *path, int flags, json_error *error)
{
    int file = open(path, flags | O_CLOEXEC, 0666);
    if (file < 0)
        return refuse(file, path, errno == EEXIST ? "it exists (--overwrite replaces it)" : strerror(errno),
                      error);
    return is_locked_elsewhere(file) ? refuse(file, path, "another recording is writing to it", error) : file;
}

int log_file_create(const char *path, bool overwrite, json_error *error)
{
    if (strcmp(path, "-") == 0)
        return refuse(-1, path, "standard output carries results (name a file or a named pipe)", error);
    struct stat status;
    bool holds_nothing = stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode);
    int file = open_locked(path, O_WRONLY | O_CREAT | (overwrite || holds_nothing ? 0 : O_EXCL), error);
    // Only now that it is known not to be a live recording.
    if (file >= 0 && is_regular(file) && ftruncate(file, 0) != 0)
        return refuse(file, path, strerror(errno), error);
    return file;
}

int log_file_reopen(const char *path, json_error *error)
{
    return open_locked(path, O_RDWR, error);
}

size_t log_file_write(int file, const char *bytes, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t written = write(file, bytes + done, size - done);
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            break;
    }
    return done;
}

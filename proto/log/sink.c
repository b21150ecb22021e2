#include "proto/log/sink.h"

#include "proto/base/memory.h"
#include "proto/log/torn_frame.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

// Recording shares a core with the game.
#define COMPRESSION_LEVEL 1
#define CHUNK_BYTES (32u << 10)
// Binary logarithms of a window's size. A compressor's memory is about four windows.
#define SMALLEST_WINDOW 15
#define LARGEST_WINDOW 19

struct log_sink {
    char *path;
    int file;
    uint64_t bytes;
    bool failed;
    json_error failure;
    ZSTD_CCtx *zstd; // NULL for plain text
    bool frame_is_open;
    size_t tick_bytes; // of the last write that left its frame open
};

static bool refuse(const char *path, const char *reason, json_error *error)
{
    return json_error_set(error, ORR_INVALID, "cannot record to %s: %s", path, reason);
}

static bool fail(log_sink *sink, const char *reason)
{
    if (!sink->failed)
        refuse(sink->path, reason, &sink->failure);
    sink->failed = true;
    return false;
}

static void start_compressing(log_sink *sink)
{
    sink->zstd = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(sink->zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(sink->zstd, ZSTD_c_checksumFlag, 1);
    // So that repair_torn_frame can end a frame at any block.
    ZSTD_CCtx_setParameter(sink->zstd, ZSTD_c_contentSizeFlag, 0);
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

static log_sink *open_locked(const char *path, int flags, json_error *error)
{
    int file = open(path, flags | O_CLOEXEC, 0666);
    if (file < 0) {
        refuse(path, errno == EEXIST ? "it exists (--overwrite replaces it)" : strerror(errno), error);
        return NULL;
    }
    if (is_locked_elsewhere(file)) {
        close(file);
        refuse(path, "another recording is writing to it", error);
        return NULL;
    }
    log_sink *sink = allocate(1, sizeof *sink);
    sink->path = copy_text(path);
    sink->file = file;
    return sink;
}

log_sink *sink_create(const char *path, bool overwrite, json_error *error)
{
    if (strcmp(path, "-") == 0) {
        refuse(path, "standard output carries results (name a file or a named pipe)", error);
        return NULL;
    }
    struct stat status;
    bool holds_nothing = stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode);
    log_sink *sink = open_locked(path, O_WRONLY | O_CREAT | (overwrite || holds_nothing ? 0 : O_EXCL), error);
    if (!sink)
        return NULL;
    // Only now that it is known not to be a live recording.
    if (is_regular(sink->file) && ftruncate(sink->file, 0) != 0)
        fail(sink, strerror(errno));
    const char *extension = strrchr(path, '.');
    if (extension && strcmp(extension, ".zst") == 0)
        start_compressing(sink);
    return sink;
}

log_sink *sink_reopen(const char *path, json_error *error)
{
    return open_locked(path, O_RDWR, error);
}

static bool write_bytes(log_sink *sink, const char *bytes, size_t size)
{
    while (size) {
        ssize_t written = write(sink->file, bytes, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return fail(sink, strerror(errno));
        sink->bytes += (uint64_t)written;
        bytes += written;
        size -= (size_t)written;
    }
    return true;
}

// A tick's line is most like the one before it, so the window need hold little more than that.
static void choose_window(log_sink *sink)
{
    int window = SMALLEST_WINDOW;
    while (window < LARGEST_WINDOW && (size_t)1 << window < 4 * sink->tick_bytes)
        window++;
    ZSTD_CCtx_setParameter(sink->zstd, ZSTD_c_windowLog, window);
    ZSTD_CCtx_setParameter(sink->zstd, ZSTD_c_hashLog, window < 17 ? window - 3 : 14);
}

// Each call ends a block, so a file that is cut anywhere loses only the lines of one call.
static bool write_compressed(log_sink *sink, const char *bytes, size_t size, bool ends_frame)
{
    if (!ends_frame)
        sink->tick_bytes = size;
    if (!sink->frame_is_open)
        choose_window(sink);
    char chunk[CHUNK_BYTES];
    ZSTD_inBuffer in = {bytes, size, 0};
    size_t left;
    do {
        ZSTD_outBuffer out = {chunk, CHUNK_BYTES, 0};
        left = ZSTD_compressStream2(sink->zstd, &out, &in, ends_frame ? ZSTD_e_end : ZSTD_e_flush);
        if (ZSTD_isError(left))
            return fail(sink, ZSTD_getErrorName(left));
        if (!write_bytes(sink, chunk, out.pos))
            return false;
    } while (left);
    sink->frame_is_open = !ends_frame;
    return true;
}

bool sink_write(log_sink *sink, json_writer *lines, bool ends_frame)
{
    size_t size = lines->size;
    lines->size = 0;
    if (sink->failed)
        return false;
    return sink->zstd ? write_compressed(sink, lines->text, size, ends_frame)
                      : write_bytes(sink, lines->text, size);
}

// NULL, or why it can't be done.
static const char *cut_tail(log_sink *sink, const json_lines *read)
{
    if (!lines_are_torn(read))
        return NULL;
    if (source_is_compressed(read->source))
        return repair_torn_frame(sink->file, read->after);
    return ftruncate(sink->file, (off_t)read->after.offset) == 0 ? NULL : strerror(errno);
}

bool sink_continue(log_sink *sink, const json_lines *read, json_error *error)
{
    const char *problem = cut_tail(sink, read);
    if (problem)
        return refuse(sink->path, problem, error);
    sink->bytes = (uint64_t)lseek(sink->file, 0, SEEK_END);
    if (source_is_compressed(read->source))
        start_compressing(sink);
    if (!read->whole) {
        char newline = '\n';
        sink_write(sink, &(json_writer){&newline, 1, 1}, false);
    }
    return true;
}

const char *sink_failure(const log_sink *sink)
{
    return sink->failed ? sink->failure.message : NULL;
}

uint64_t sink_bytes(const log_sink *sink)
{
    return sink->bytes;
}

bool sink_close(log_sink *sink, json_error *error)
{
    if (sink->frame_is_open)
        sink_write(sink, &(json_writer){0}, true);
    if (close(sink->file) != 0)
        fail(sink, strerror(errno));
    bool ok = !sink->failed;
    if (!ok && error)
        *error = sink->failure;
    ZSTD_freeCCtx(sink->zstd);
    free(sink->path);
    free(sink);
    return ok;
}

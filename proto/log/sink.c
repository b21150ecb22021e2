#include "proto/log/sink.h"

#include "proto/base/memory.h"
#include "proto/log/log_file.h"
#include "proto/log/torn_frame.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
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
    write_queue *queue; // which has the file, if it is not NULL
    uint64_t bytes;
    bool failed;
    json_error failure;
    ZSTD_CCtx *zstd;     // NULL for plain text
    mesh_writer *meshes; // NULL if they stay where they are
    bool has_header;
    bool frame_is_open;
    size_t tick_bytes; // of the last write that left its frame open
};

static bool fail(log_sink *sink, const char *reason)
{
    if (!sink->failed)
        log_file_fail(sink->path, reason, &sink->failure);
    sink->failed = true;
    return false;
}

void sink_run_out_of_memory(log_sink *sink)
{
    fail(sink, strerror(ENOMEM));
}

static void start_compressing(log_sink *sink)
{
    sink->zstd = ZSTD_createCCtx();
    if (!sink->zstd) {
        sink_run_out_of_memory(sink);
        return;
    }
    ZSTD_CCtx_setParameter(sink->zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(sink->zstd, ZSTD_c_checksumFlag, 1);
    // So that repair_torn_frame can end a frame at any block.
    ZSTD_CCtx_setParameter(sink->zstd, ZSTD_c_contentSizeFlag, 0);
}

static log_sink *start(const char *path, int file)
{
    log_sink *sink = allocate(1, sizeof *sink);
    sink->path = copy_text(path);
    sink->file = file;
    sink->meshes = mesh_writer_create();
    return sink;
}

static log_sink *start_new(const char *path, int file)
{
    log_sink *sink = start(path, file);
    const char *extension = strrchr(path, '.');
    if (extension && strcmp(extension, ".zst") == 0)
        start_compressing(sink);
    return sink;
}

log_sink *sink_create(const char *path, bool overwrite, json_error *error)
{
    int file = log_file_create(path, overwrite, error);
    return file < 0 ? NULL : start_new(path, file);
}

log_sink *sink_create_queued(const char *path, bool overwrite, write_queue *queue)
{
    log_sink *sink = start_new(path, -1);
    sink->queue = queue;
    write_queue_start(queue, path, -1, overwrite);
    return sink;
}

log_sink *sink_reopen(const char *path, json_error *error)
{
    int file = log_file_reopen(path, error);
    return file < 0 ? NULL : start(path, file);
}

void sink_use_queue(log_sink *sink, write_queue *queue)
{
    sink->queue = queue;
    write_queue_start(queue, sink->path, sink->file, false);
}

static bool write_bytes(log_sink *sink, const char *bytes, size_t size)
{
    if (sink->queue)
        write_queue_add(sink->queue, bytes, size);
    size_t written = sink->queue ? size : log_file_write(sink->file, bytes, size);
    sink->bytes += written;
    return written == size || fail(sink, strerror(errno));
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

static bool write_text(log_sink *sink, const char *text, size_t size, bool ends_frame)
{
    const json_error *failure = sink->queue ? write_queue_failure(sink->queue) : NULL;
    if (failure && !sink->failed) {
        sink->failure = *failure;
        sink->failed = true;
    }
    if (sink->failed)
        return false;
    return sink->zstd ? write_compressed(sink, text, size, ends_frame) : write_bytes(sink, text, size);
}

static void fail_midway(void *sink)
{
    sink_run_out_of_memory(sink);
}

bool sink_write(log_sink *sink, json_writer *line, bool ends_frame)
{
    if (line->size > SOURCE_MAX_LINE_BYTES)
        fail(sink, "a line would be longer than 1 GiB, which no reader takes");
    json_writer mesh_lines = {0};
    FREE_ON_UNWIND(mesh_lines.text);
    ON_UNWIND(fail_midway, sink);
    if (sink->meshes && sink->has_header)
        mesh_writer_share(sink->meshes, line, &mesh_lines);
    else if (sink->meshes)
        mesh_writer_note_header(sink->meshes, json_text(line));
    sink->has_header = true;
    // One at a time, so that a file that is cut among them ends at a frame that can be repaired.
    for (size_t at = 0, size; at < mesh_lines.size; at += size) {
        size = strcspn(json_text(&mesh_lines) + at, "\n") + 1;
        write_text(sink, mesh_lines.text + at, size, true);
    }
    json_writer_free(&mesh_lines);
    size_t size = line->size;
    line->size = 0;
    return write_text(sink, line->text, size, ends_frame);
}

mesh_writer *sink_meshes(log_sink *sink)
{
    return sink->meshes;
}

void sink_keep_meshes_inline(log_sink *sink)
{
    mesh_writer_destroy(sink->meshes);
    sink->meshes = NULL;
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
        return log_file_fail(sink->path, problem, error);
    sink->has_header = true;
    lseek(sink->file, 0, SEEK_END);
    if (source_is_compressed(read->source))
        start_compressing(sink);
    if (!read->whole)
        write_text(sink, "\n", 1, false);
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
        write_text(sink, NULL, 0, true);
    if (sink->queue)
        write_queue_close(sink->queue);
    else if (close(sink->file) != 0)
        fail(sink, strerror(errno));
    bool ok = !sink->failed;
    if (!ok && error)
        *error = sink->failure;
    mesh_writer_destroy(sink->meshes);
    ZSTD_freeCCtx(sink->zstd);
    free(sink->path);
    free(sink);
    return ok;
}

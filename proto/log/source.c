#include "proto/log/source.h"

#include "proto/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#define CHUNK_BYTES (128u << 10)
#define MAGIC_BYTES 4
#define GZIP_MAGIC "\x1f\x8b"

struct line_source {
    char *name;
    int file;
    struct stat status;
    uint64_t file_offset; // of the next read

    unsigned char raw[CHUNK_BYTES];
    size_t raw_used, raw_size;

    char *start; // all that has been read from a pipe, until source_forget_start
    size_t start_capacity;
    bool keeps_start;

    ZSTD_DStream *zstd; // NULL for plain text
    size_t wanted;      // bytes that zstd asks for next; 0 between frames
    uint64_t frame_offset, frame_start;

    char *text; // `position` is at text[used]
    size_t used, size, capacity;
    uint64_t produced; // the offset of text[size]
    source_position position;
};

bool source_fail(const line_source *source, uint64_t line, json_error *error, const char *format, ...)
{
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    char place[512];
    snprintf(place, sizeof place, "%.400s, line %" PRIu64, source->name, line);
    json_error_set(error, ORR_INVALID, "%s", cause);
    json_error_name_file(error, place);
    return false;
}

static bool is_seekable(const line_source *source)
{
    return S_ISREG(source->status.st_mode);
}

// Adds to the raw bytes.
static read_result read_raw(line_source *source, json_error *error)
{
    if (source->raw_used == source->raw_size)
        source->raw_used = source->raw_size = 0;
    unsigned char *to = source->raw + source->raw_size;
    size_t room = CHUNK_BYTES - source->raw_size;
    ssize_t got;
    do {
        got = is_seekable(source) ? pread(source->file, to, room, (off_t)source->file_offset)
                                  : read(source->file, to, room);
    } while (got < 0 && errno == EINTR);
    if (got < 0) {
        json_error_set(error, ORR_INVALID, "cannot read %s: %s", source->name, strerror(errno));
        return READ_FAILED;
    }
    if (source->keeps_start && got) {
        size_t kept = (size_t)source->file_offset;
        source->start = grow_array(source->start, &source->start_capacity, kept + (size_t)got, 1);
        memcpy(source->start + kept, to, (size_t)got);
    }
    source->raw_size += (size_t)got;
    source->file_offset += (uint64_t)got;
    return got ? READ_OK : READ_END;
}

static bool starts_as_zstd(const unsigned char bytes[MAGIC_BYTES])
{
    uint32_t magic = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
    return magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static bool detect_compression(line_source *source, json_error *error)
{
    read_result result = READ_OK;
    while (result == READ_OK && source->raw_size < MAGIC_BYTES)
        result = read_raw(source, error);
    if (result == READ_OK && starts_as_zstd(source->raw))
        source->zstd = ZSTD_createDStream();
    if (result == READ_OK && memcmp(source->raw, GZIP_MAGIC, strlen(GZIP_MAGIC)) == 0)
        return json_error_set(error, ORR_INVALID, "%s is compressed with gzip; pipe it in through zcat, as -",
                              source->name);
    return result != READ_FAILED;
}

// Takes the descriptor, which is negative if it could not be had.
static line_source *adopt(int file, const char *name, json_error *error)
{
    if (file < 0) {
        json_error_set(error, ORR_INVALID, "cannot open %s: %s", name, strerror(errno));
        return NULL;
    }
    line_source *source = allocate(1, sizeof *source);
    source->name = copy_text(name);
    source->file = file;
    fstat(file, &source->status);
    source->keeps_start = !is_seekable(source);
    if (detect_compression(source, error))
        return source;
    source_close(source);
    return NULL;
}

line_source *source_open(const char *path, json_error *error)
{
    if (strcmp(path, "-") == 0)
        return adopt(dup(STDIN_FILENO), "standard input", error);
    return adopt(open(path, O_RDONLY | O_CLOEXEC), path, error);
}

line_source *source_fork(const line_source *source)
{
    json_error ignored;
    return is_seekable(source) ? adopt(dup(source->file), source->name, &ignored) : NULL;
}

void source_close(line_source *source)
{
    if (!source)
        return;
    close(source->file);
    ZSTD_freeDStream(source->zstd);
    free(source->start);
    free(source->text);
    free(source->name);
    free(source);
}

// Gives zstd one block at a time, so that every line before a damaged block is still delivered.
static read_result decompress(line_source *source, size_t *made, json_error *error)
{
    if (source->wanted == 0) {
        source->frame_offset = source->produced;
        source->frame_start = source->file_offset - (source->raw_size - source->raw_used);
    }
    size_t available = source->raw_size - source->raw_used, wanted = source->wanted ? source->wanted : 1;
    ZSTD_inBuffer in = {source->raw + source->raw_used, wanted < available ? wanted : available, 0};
    ZSTD_outBuffer out = {source->text + source->size, CHUNK_BYTES, 0};
    source->wanted = ZSTD_decompressStream(source->zstd, &out, &in);
    if (ZSTD_isError(source->wanted)) {
        source_fail(source, source->position.line + 1, error, "the compressed data is damaged by here (%s)",
                    ZSTD_getErrorName(source->wanted));
        return READ_FAILED;
    }
    source->raw_used += in.pos;
    *made = out.pos;
    return READ_OK;
}

static read_result copy_plain(line_source *source, size_t *made)
{
    *made = source->raw_size - source->raw_used;
    memcpy(source->text + source->size, source->raw + source->raw_used, *made);
    source->raw_used = source->raw_size;
    return READ_OK;
}

// Adds to the text, perhaps nothing, and never from two frames at once.
static read_result refill(line_source *source, json_error *error)
{
    read_result result = source->raw_used < source->raw_size ? READ_OK : read_raw(source, error);
    if (result != READ_OK)
        return result;
    if (source->used) {
        source->size -= source->used;
        memmove(source->text, source->text + source->used, source->size);
        source->used = 0;
    }
    source->text = grow_array(source->text, &source->capacity, source->size + CHUNK_BYTES, 1);
    size_t made = 0;
    result = source->zstd ? decompress(source, &made, error) : copy_plain(source, &made);
    source->size += made;
    source->produced += made;
    // After a seek, a frame is decompressed from its start.
    uint64_t text_offset = source->produced - source->size;
    if (text_offset < source->position.offset) {
        uint64_t early = source->position.offset - text_offset;
        source->used = early < source->size ? (size_t)early : source->size;
    }
    return result;
}

static read_result deliver(line_source *source, source_line *line, size_t size, bool whole)
{
    *line = (source_line){source->text + source->used, size, whole};
    source->used += size + whole;
    source->position.line++;
    source->position.offset += size + whole;
    source->position.frame_offset = source->frame_offset;
    source->position.frame_start = source->frame_start;
    return READ_OK;
}

// A binary file is refused at once, and not after a gigabyte with no newline.
static bool check_partial_line(const line_source *source, size_t size, json_error *error)
{
    if (source->position.line == 0 && size && source->text[source->used] == '\0')
        return source_fail(source, 1, error, "this is not text");
    return size <= SOURCE_MAX_LINE_BYTES || source_fail(source, source->position.line + 1, error,
                                                        "is longer than %u bytes", SOURCE_MAX_LINE_BYTES);
}

read_result source_next(line_source *source, source_line *line, json_error *error)
{
    for (size_t searched = 0;;) {
        size_t size = source->size - source->used;
        if (size > searched) {
            const char *start = source->text + source->used;
            const char *newline = memchr(start + searched, '\n', size - searched);
            if (newline)
                return deliver(source, line, (size_t)(newline - start), true);
        }
        searched = size;
        read_result result = check_partial_line(source, size, error) ? refill(source, error) : READ_FAILED;
        if (result == READ_END && size)
            return deliver(source, line, size, false);
        if (result != READ_OK)
            return result;
    }
}

source_position source_tell(const line_source *source)
{
    return source->position;
}

void source_seek(line_source *source, source_position position)
{
    source->position = position;
    source->raw_used = source->raw_size = source->used = source->size = source->wanted = 0;
    source->file_offset = source->zstd ? position.frame_start : position.offset;
    source->produced = source->zstd ? position.frame_offset : position.offset;
    if (source->zstd)
        ZSTD_DCtx_reset(source->zstd, ZSTD_reset_session_only);
}

pipe_start source_pipe_start(const line_source *source)
{
    return (pipe_start){source->file, source->start, source->keeps_start ? (size_t)source->file_offset : 0};
}

void source_forget_start(line_source *source)
{
    free(source->start);
    source->start = NULL;
    source->keeps_start = false;
}

const char *source_name(const line_source *source)
{
    return source->name;
}

bool source_is_compressed(const line_source *source)
{
    return source->zstd != NULL;
}

bool source_frame_is_open(const line_source *source)
{
    return source->wanted != 0;
}

double source_share(const line_source *source)
{
    if (!is_seekable(source))
        return -1;
    double done = (double)(source->file_offset - (source->raw_size - source->raw_used));
    return done < (double)source->status.st_size ? done / (double)source->status.st_size : 1;
}

bool source_is_file(const line_source *source, const char *path)
{
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == source->status.st_dev &&
           other.st_ino == source->status.st_ino;
}

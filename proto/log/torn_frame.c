// The layout of frames and blocks is that of RFC 8878, section 3.1.1.
#include "proto/log/torn_frame.h"

#include "proto/base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

enum {
    FRAME_HEADER_BYTES = 6, // as a recorder writes it: magic, descriptor, window
    DESCRIPTOR_AT = 4,
    DESCRIPTOR_CHECKSUM = 1 << 2,
    CHECKSUM_BYTES = 4,
    BLOCK_HEADER_BYTES = 3,
    BLOCK_LAST = 1 << 0,
    BLOCK_TYPE_RUN = 1,
};

typedef struct frame_walk {
    int file;
    ZSTD_DStream *zstd;
    off_t at;
    uint64_t produced;
    unsigned char descriptor;
    off_t block_at;
    unsigned char block_byte; // the first of the last block's header
    unsigned char in[ZSTD_BLOCKSIZE_MAX], out[ZSTD_BLOCKSIZE_MAX];
} frame_walk;

static bool feed(frame_walk *walk, size_t size)
{
    if (size > sizeof walk->in || pread(walk->file, walk->in, size, walk->at) != (ssize_t)size)
        return false;
    ZSTD_inBuffer in = {walk->in, size, 0};
    ZSTD_outBuffer out = {walk->out, sizeof walk->out, 0};
    bool ok = !ZSTD_isError(ZSTD_decompressStream(walk->zstd, &out, &in));
    walk->at += (off_t)size;
    walk->produced += out.pos;
    return ok;
}

static bool feed_block(frame_walk *walk)
{
    walk->block_at = walk->at;
    if (!feed(walk, BLOCK_HEADER_BYTES))
        return false;
    uint32_t header = walk->in[0] | (uint32_t)walk->in[1] << 8 | (uint32_t)walk->in[2] << 16;
    walk->block_byte = walk->in[0];
    return feed(walk, (header >> 1 & 3) == BLOCK_TYPE_RUN ? 1 : header >> 3);
}

// False unless a block ends after exactly `size` bytes of text.
static bool walk_to(frame_walk *walk, uint64_t size)
{
    if (!feed(walk, FRAME_HEADER_BYTES))
        return false;
    walk->descriptor = walk->in[DESCRIPTOR_AT];
    bool ok = (walk->descriptor & ~DESCRIPTOR_CHECKSUM) == 0;
    while (ok && walk->produced < size)
        ok = feed_block(walk);
    return ok && walk->produced == size;
}

static bool put_byte(int file, off_t at, unsigned char byte)
{
    return pwrite(file, &byte, 1, at) == 1;
}

static bool end_frame(frame_walk *walk, off_t frame_at)
{
    bool is_intact = walk->block_byte & BLOCK_LAST &&
                     (!(walk->descriptor & DESCRIPTOR_CHECKSUM) || feed(walk, CHECKSUM_BYTES));
    if (ftruncate(walk->file, walk->at) != 0)
        return false;
    return is_intact || (put_byte(walk->file, frame_at + DESCRIPTOR_AT, 0) &&
                         put_byte(walk->file, walk->block_at, walk->block_byte | BLOCK_LAST));
}

const char *repair_torn_frame(int file, source_position end)
{
    frame_walk *walk = allocate(1, sizeof *walk);
    walk->file = file;
    walk->zstd = ZSTD_createDStream();
    walk->at = (off_t)end.frame_start;
    const char *problem = NULL;
    if (!walk_to(walk, end.offset - end.frame_offset))
        problem = "another program compressed it and it was cut short (--record goes on in a new log)";
    else if (!end_frame(walk, (off_t)end.frame_start))
        problem = strerror(errno);
    ZSTD_freeDStream(walk->zstd);
    free(walk);
    return problem;
}

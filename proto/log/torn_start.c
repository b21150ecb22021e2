#include "proto/log/torn_start.h"

#include "proto/log/source.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <zstd.h>

#define HEADER_START "{\"type\":\"header\",\"format\":1,"
// How a recorder starts a compressed log (RFC 8878, section 3.1.1): the magic number, and a descriptor with
// only a checksum. The window's size follows, which is also the most that a block holds.
#define FRAME_START "\x28\xb5\x2f\xfd\x04"
enum {
    MAGIC_BYTES = 4,
    WINDOW_AT = 5,
    LARGEST_WINDOW = 5 << 3,
    FIRST_BLOCK_BYTES = (32 << 10) + 16,
};

// Whether one is a prefix of the other.
static bool could_start_with(const char *text, size_t size, const char *start)
{
    return memcmp(text, start, size < strlen(start) ? size : strlen(start)) == 0;
}

// A block that is cut short gives no text, so its frame's header is all there is to go by.
static bool is_torn_first_block(const char *path)
{
    char bytes[FIRST_BLOCK_BYTES];
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return size > 0 && size < sizeof bytes && could_start_with(bytes, size, FRAME_START) &&
           (size <= WINDOW_AT || (unsigned char)bytes[WINDOW_AT] <= LARGEST_WINDOW);
}

// The offset after the brace that closes a line's object, or 0 if the line stops before it.
static size_t object_end(source_line line)
{
    size_t depth = 0;
    bool in_string = false;
    for (size_t at = 0; at < line.size; at++) {
        char byte = line.text[at];
        if (in_string && byte == '\\')
            at++;
        else if (byte == '"')
            in_string = !in_string;
        else if (!in_string && byte == '{')
            depth++;
        else if (!in_string && byte == '}' && --depth == 0)
            return at + 1;
    }
    return 0;
}

// Only the last line may be unfinished, and a keyframe must be.
static bool belongs_to_torn_start(source_line line, uint64_t number, bool frame_is_open)
{
    size_t end = object_end(line);
    if (end ? end != line.size : line.whole)
        return false;
    if (number == 1)
        return could_start_with(line.text, line.size, HEADER_START);
    return could_start_with(line.text, line.size, "{\"type\":\"base\",") ||
           could_start_with(line.text, line.size, "{\"type\":\"mesh\",") ||
           (could_start_with(line.text, line.size, "{\"type\":\"keyframe\",") &&
            (!end || (!line.whole && frame_is_open)));
}

// A damaged block can claim to be longer than the file, and so hide the frames after it. A recorder gives
// each of the first lines a frame, so a torn start has at most one more of them than of whole lines.
static bool has_more_frames(const char *path, uint64_t most)
{
    FILE *file = fopen(path, "rbe");
    uint64_t count = 0;
    uint32_t last_bytes = 0;
    for (int byte; file && count <= most && (byte = getc_unlocked(file)) != EOF;) {
        last_bytes = last_bytes >> 8 | (uint32_t)byte << 24;
        count += last_bytes == ZSTD_MAGICNUMBER;
    }
    return !file || fclose(file) != 0 || count > most;
}

bool log_is_torn_start(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    if (status.st_size < MAGIC_BYTES && is_torn_first_block(path))
        return true;
    json_error ignored;
    line_source *source = source_open(path, &ignored);
    if (!source)
        return false;
    source_line line;
    read_result result;
    uint64_t whole_lines = 0;
    while ((result = source_next(source, &line, &ignored)) == READ_OK &&
           belongs_to_torn_start(line, source_tell(source).line, source_frame_is_open(source)))
        whole_lines += line.whole;
    bool has_text = source_tell(source).line > 0, frame_is_open = source_frame_is_open(source);
    source_close(source);
    if (result != READ_END || (frame_is_open && has_more_frames(path, whole_lines + 1)))
        return false;
    return has_text || !status.st_size || (frame_is_open && is_torn_first_block(path));
}

#include "proto/assets/file.h"

#include "proto/base/digest.h"
#include "proto/base/memory.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define READ_STEP 65536
#define LFS_POINTER "version https://git-lfs"

// By reading to the end, since a pipe has no size.
static bool read_stream(FILE *file, byte_buffer *contents, json_error *error)
{
    size_t capacity = 0, got;
    do {
        contents->bytes = grow_array(contents->bytes, &capacity, contents->size + READ_STEP + 1, 1);
        got = fread(contents->bytes + contents->size, 1, READ_STEP, file);
        contents->size += got;
    } while (got == READ_STEP && contents->size <= ASSET_MAX_BYTES);
    contents->bytes[contents->size] = '\0';
    if (ferror(file))
        return json_error_set(error, ORR_INVALID, "cannot read the file: %s", strerror(errno));
    if (!contents->size)
        return json_error_set(error, ORR_INVALID, "the file is empty");
    if (strncmp(contents->bytes, LFS_POINTER, strlen(LFS_POINTER)) == 0)
        return json_error_set(error, ORR_INVALID,
                              "the file is only a Git LFS pointer; `git lfs pull` fetches it");
    return contents->size <= ASSET_MAX_BYTES ||
           json_error_set(error, ORR_INVALID, "the file is larger than %u MiB", ASSET_MAX_BYTES >> 20);
}

static _Thread_local struct {
    void (*observe)(void *user, const char *path);
    void *user;
} observer;

void observe_reads(void (*observe)(void *user, const char *path), void *user)
{
    observer.observe = observe;
    observer.user = user;
}

bool read_file(const char *path, byte_buffer *contents, json_error *error)
{
    if (path && observer.observe)
        observer.observe(observer.user, path);
    *contents = (byte_buffer){0};
    FILE *file = path ? fopen(path, "rb") : stdin;
    if (!file)
        return json_error_set(error, ORR_INVALID, "cannot open the file: %s", strerror(errno));
    bool read = read_stream(file, contents, error);
    if (path)
        fclose(file);
    if (!read) {
        free(contents->bytes);
        *contents = (byte_buffer){0};
    }
    return read;
}

bool names_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

char *path_beside(const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    size_t prefix = slash && name[0] != '/' ? (size_t)(slash - path) + 1 : 0, length = strlen(name);
    char *joined = allocate(prefix + length + 1, 1);
    memcpy(joined, path, prefix);
    for (size_t i = 0; i < length; i++)
        joined[prefix + i] = (char)(name[i] == '\\' ? '/' : name[i]);
    return joined;
}

static void normalize_text(byte_buffer *text)
{
    size_t kept = 0;
    for (size_t i = strncmp(text->bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; i < text->size; i++) {
        char byte = text->bytes[i];
        if (byte != '\r' || text->bytes[i + 1] != '\n')
            text->bytes[kept++] = (char)(byte == '\r' ? '\n' : byte);
    }
    text->bytes[kept] = '\0';
    text->size = kept;
}

static uint32_t line_at(const char *text, const char *place)
{
    uint32_t line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

// A byte order mark, or else the zero byte of the first letter, shows UTF-16.
static const char *utf16_name(const unsigned char *bytes, size_t size)
{
    if (size >= 2 && ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] && !bytes[1])))
        return "UTF-16LE";
    return size >= 2 && ((bytes[0] == 0xfe && bytes[1] == 0xff) || (!bytes[0] && bytes[1])) ? "UTF-16BE"
                                                                                            : NULL;
}

static bool decode_utf16(const char *name, const char *bytes, size_t size, byte_buffer *text,
                         json_error *error)
{
    size_t room = size / 2 * 3;
    char *from = (char *)bytes, *to = text->bytes = allocate(room + 1, 1);
    size -= size % 2; // a shell's `echo >>` leaves a last byte
    iconv_t converter = iconv_open("UTF-8", name);
    if ((intptr_t)converter == -1)
        return json_error_set(error, ORR_INVALID, "this system's iconv cannot read %s", name);
    iconv(converter, &from, &size, &to, &room);
    iconv_close(converter);
    text->size = (size_t)(to - text->bytes);
    if (!size)
        return true;
    json_error_set(error, ORR_INVALID, "the text is not valid UTF-16");
    error->line = line_at(text->bytes, to);
    return false;
}

bool decode_text(const char *bytes, size_t size, byte_buffer *text, json_error *error)
{
    const char *utf16 = utf16_name((const unsigned char *)bytes, size);
    *text = (byte_buffer){utf16 ? NULL : allocate(size + 1, 1), size};
    if (!utf16 && size)
        memcpy(text->bytes, bytes, size);
    if (utf16 && !decode_utf16(utf16, bytes, size, text, error))
        return false;
    normalize_text(text);
    return true;
}

// The closing quote, or the last byte of the line if there is none.
static char *end_of_string(char *at, const char *end)
{
    while (at + 1 < end && at[1] != '\n' && *++at != '"')
        at += *at == '\\' && at + 1 < end;
    return at;
}

// Returns the comment's last byte, or NULL if it is never closed.
static char *blank_comment(char *at, char *end)
{
    bool block = at[1] == '*';
    size_t left = (size_t)(end - at) - 2;
    char *close = block ? memmem(at + 2, left, "*/", 2) : memchr(at + 2, '\n', left);
    if (block && !close)
        return NULL;
    for (const char *stop = block ? close + 2 : close ? close : end; at < stop; at++)
        *at = *at == '\n' ? '\n' : ' ';
    return at - 1;
}

static bool refuse_open_comment(const byte_buffer *text, const char *comment, json_error *error)
{
    json_error_set(error, ORR_INVALID, "a comment has no closing */");
    error->line = line_at(text->bytes, comment);
    return false;
}

bool blank_json_extras(byte_buffer *text, json_error *error)
{
    char *end = text->bytes + text->size, *comma = NULL, last = '[';
    for (char *at = text->bytes; at < end; at++) {
        if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
            const char *comment = at;
            if (!(at = blank_comment(at, end)))
                return refuse_open_comment(text, comment, error);
        } else if (at[0] == '\xc2' && at[1] == '\xa0') { // a no-break space, from a web page
            at[0] = at[1] = ' ';
        } else if (*at != ' ' && *at != '\n' && *at != '\t') {
            if (comma && (*at == ']' || *at == '}'))
                *comma = ' ';
            comma = *at == ',' && last != '[' && last != '{' ? at : NULL;
            last = *at;
            at = *at == '"' ? end_of_string(at, end) : at;
        }
    }
    return true;
}

bool decode_base64(const char *text, byte_buffer *decoded)
{
    size_t length = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
    size_t padding = strspn(text + length, "=");
    if (text[length + padding] || padding > 2 || (length + padding) % 4 || length > ASSET_MAX_BYTES)
        return false;
    decoded->bytes = allocate(length + padding + 1, 1);
    if (base64_read(decoded->bytes, &decoded->size, text, length + padding))
        return true;
    free(decoded->bytes);
    *decoded = (byte_buffer){0};
    return false;
}

byte_buffer encode_base64(const void *bytes, size_t size)
{
    byte_buffer text = {.bytes = allocate(size / 3 * 4 + 5, 1)};
    text.size = base64_write(text.bytes, bytes, size);
    return text;
}

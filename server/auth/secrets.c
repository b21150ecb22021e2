#include "server/auth/secrets.h"

#include "proto/assets/file.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// With a no-break space, a zero-width space and a byte order mark, which come with pasted text.
#define SPACES WORDS(" ", "\t", "\xC2\xA0", "\xE2\x80\x8B", "\xEF\xBB\xBF")

typedef struct span {
    const char *text;
    size_t length;
} span;

static size_t space_length(const char *text)
{
    for (const char *const *space = SPACES; *space; space++)
        if (strncmp(text, *space, strlen(*space)) == 0)
            return strlen(*space);
    return 0;
}

// Drops the spaces at both ends, and a "#" after a space with all that follows it.
static span trim(const char *line)
{
    for (size_t space; (space = space_length(line));)
        line += space;
    const char *end = line;
    for (const char *at = line; *at && !(*at == '#' && at > end);) {
        size_t space = space_length(at);
        at += space ? space : 1;
        end = space ? end : at;
    }
    return (span){line, (size_t)(end - line)};
}

// A key in base64 may start with two slashes, but has no space after them.
static bool is_comment(span line)
{
    return line.text[0] == '#' || strncmp(line.text, "// ", 3) == 0 || strncmp(line.text, "; ", 2) == 0;
}

// A generated password may start with "#". Prose has spaces, and a rule has no letters or digits.
static bool could_be_key(span comment)
{
    bool alphanumeric = false;
    for (size_t i = 0; i < comment.length; i++) {
        if (space_length(comment.text + i))
            return false;
        alphanumeric = alphanumeric || isalnum((unsigned char)comment.text[i]);
    }
    return alphanumeric && comment.length >= SECRET_MIN_BYTES;
}

static bool add_key(secrets *found, span key, const char *source, json_error *error)
{
    if (key.length < SECRET_MIN_BYTES || key.length > SECRET_MAX_BYTES)
        return json_error_set(
            error, ORR_INVALID,
            "%s: a secret must be %d to %d bytes long; `orrery token --new-secret` makes one", source,
            SECRET_MIN_BYTES, SECRET_MAX_BYTES);
    if (found->count == MAX_SECRETS)
        return json_error_set(error, ORR_INVALID, "%s: more than %d secrets", source, MAX_SECRETS);
    memcpy(found->keys[found->count++], key.text, key.length);
    return true;
}

static bool add_line(secrets *found, const char *line, const char *path, int number, json_error *error)
{
    char source[sizeof error->message / 2];
    snprintf(source, sizeof source, "%s, line %d", path, number);
    if (strstr(line, "\x1B["))
        return json_error_set(error, ORR_INVALID, "%s: remove the terminal's colour codes", source);
    span whole = {line, strlen(line)}, key = trim(line);
    if (key.length < SECRET_MIN_BYTES)
        return add_key(found, whole, source, error);
    if (!add_key(found, key, source, error))
        return false;
    if (key.length < whole.length && whole.length <= SECRET_MAX_BYTES)
        memcpy(found->untrimmed[found->count - 1], line, whole.length);
    return true;
}

// A line that is a "#" and a key has been commented out, unless the file has no other key.
static bool read_lines(secrets *found, byte_buffer text, const char *path, json_error *error)
{
    const char *doubtful = NULL;
    int number = 1, doubtful_number = 0;
    for (char *line = text.bytes, *end = line + text.size, *newline; line < end;
         line = newline + 1, number++) {
        newline = memchr(line, '\n', (size_t)(end - line));
        newline = newline ? newline : end;
        *newline = 0;
        span content = trim(line);
        if (content.length && !is_comment(content) && !add_line(found, line, path, number, error))
            return false;
        if (!doubtful && is_comment(content) && could_be_key(content)) {
            doubtful = line;
            doubtful_number = number;
        }
    }
    if (doubtful)
        snprintf(found->warning, sizeof found->warning,
                 "%.120s, line %d: it starts with #, and is taken as %s", path, doubtful_number,
                 found->count ? "a comment" : "the secret, # and all, since there is no other");
    if (doubtful && !found->count)
        return add_line(found, doubtful, path, doubtful_number, error);
    return found->count ||
           json_error_set(error, ORR_INVALID, "%s: holds no secret; a line that starts with # is a comment",
                          path);
}

static bool load_file(secrets *found, const char *path, json_error *error)
{
    FILE *file = fopen(path, "rb");
    char bytes[SECRET_FILE_MAX_BYTES + 1];
    size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    bool ok = (file && !ferror(file)) ||
              json_error_set(error, ORR_INVALID, "cannot read the secret file: %s", strerror(errno));
    if (file)
        fclose(file);
    if (size > SECRET_FILE_MAX_BYTES)
        return json_error_set(error, ORR_INVALID, "%s: is larger than %d KiB", path,
                              SECRET_FILE_MAX_BYTES >> 10);
    return ok && secrets_parse(found, bytes, size, path, error);
}

bool secrets_parse(secrets *found, const char *bytes, size_t size, const char *path, json_error *error)
{
    *found = (secrets){0};
    byte_buffer text;
    json_error cause;
    bool ok = decode_text(bytes, size, &text, &cause)
                  ? read_lines(found, text, path, error)
                  : json_error_set(error, ORR_INVALID, "%s: %s", path, cause.message);
    free(text.bytes);
    return ok;
}

static bool load_variable(secrets *found, const char *name, json_error *error)
{
    const char *value = getenv(name);
    span key = {value, value ? strcspn(value, "\r\n") : 0};
    return key.length == 0 || add_key(found, key, name, error);
}

bool secrets_load(secrets *loaded, const char *path, json_error *error)
{
    secrets found = {0};
    bool ok = path ? load_file(&found, path, error)
                   : load_variable(&found, "ORRERY_SECRET", error) &&
                         load_variable(&found, "ORRERY_OLD_SECRET", error);
    if (ok)
        *loaded = found;
    return ok;
}

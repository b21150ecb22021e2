#include "server/auth/secrets.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool add_key(secrets *found, const char *key, const char *source, json_error *error)
{
    size_t length = key ? strcspn(key, "\r\n") : 0;
    if (length == 0)
        return true;
    if (length < SECRET_MIN_BYTES || length > SECRET_MAX_BYTES)
        return json_error_set(
            error, ORR_INVALID,
            "%s: a secret must be %d to %d bytes long; `orrery token --new-secret` makes one", source,
            SECRET_MIN_BYTES, SECRET_MAX_BYTES);
    if (found->count == MAX_SECRETS)
        return json_error_set(error, ORR_INVALID, "%s: more than %d secrets", source, MAX_SECRETS);
    snprintf(found->keys[found->count++], sizeof found->keys[0], "%.*s", (int)length, key);
    return true;
}

static bool read_file(secrets *found, const char *path, json_error *error)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return json_error_set(error, ORR_INVALID, "cannot read the secret file: %s", strerror(errno));
    char line[SECRET_MAX_BYTES + 4];
    bool ok = true;
    for (int lines = 0; ok && lines < 100 * MAX_SECRETS && fgets(line, sizeof line, file); lines++) {
        bool has_bom = lines == 0 && strncmp(line, "\xEF\xBB\xBF", 3) == 0;
        ok = add_key(found, line + 3 * has_bom, path, error);
    }
    fclose(file);
    return ok && (found->count || json_error_set(error, ORR_INVALID, "%s: holds no secret", path));
}

bool secrets_load(secrets *loaded, const char *path, json_error *error)
{
    secrets found = {0};
    bool ok = path ? read_file(&found, path, error)
                   : add_key(&found, getenv("ORRERY_SECRET"), "ORRERY_SECRET", error) &&
                         add_key(&found, getenv("ORRERY_OLD_SECRET"), "ORRERY_OLD_SECRET", error);
    if (ok)
        *loaded = found;
    return ok;
}

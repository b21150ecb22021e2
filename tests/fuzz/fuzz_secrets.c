// The input is a secret file. No key may be short, or be prose behind a "#".
#include "server/auth/secrets.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    secrets found;
    if (!secrets_parse(&found, (const char *)data, size, "secret", &(json_error){0}))
        return 0;
    for (size_t i = 0; i < found.count; i++) {
        const char *key = found.keys[i];
        if (strlen(key) < SECRET_MIN_BYTES || strncmp(key, "# ", 2) == 0 ||
            (key[0] == '#' && found.count > 1))
            abort();
    }
    return 0;
}

// The input is the query of a request to the replay viewer.
#include "server/viewer/query.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size), value[8] = "";
    query asked = {text};
    uint64_t from = query_require(&asked, "from", 10, 1000), to = from;
    query_number(&asked, "to", from, 1000, &to);
    query_text(&asked, "text", value, sizeof value);
    if (from < 10 || to < from || to > 1000 || strlen(value) >= sizeof value ||
        asked.is_wrong != (asked.error.message[0] != '\0'))
        abort();
    free(text);
    return 0;
}

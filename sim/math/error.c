#include "sim/math/error.h"

#include <string.h>

static void append(char *path, size_t size, const char *text)
{
    size_t used = strlen(path);
    while (*text && used + 1 < size)
        path[used++] = *text++;
    path[used] = 0;
}

orr_status refuse(orr_error *error, orr_status status, const char *field, const char *reason)
{
    *error = (orr_error){.status = status, .reason = reason};
    if (field)
        append(error->field, sizeof error->field, field);
    return status;
}

orr_status out_of_memory(orr_error *error)
{
    return refuse(error, ORR_NO_MEMORY, NULL, "there is not enough memory");
}

orr_status blame(orr_error *error, const char *name, uint32_t index)
{
    char path[sizeof error->field] = "";
    append(path, sizeof path, name);
    if (index != NO_INDEX) {
        char digits[16] = {[14] = ']'};
        int at = 14;
        do
            digits[--at] = (char)('0' + index % 10);
        while ((index /= 10) > 0);
        digits[--at] = '[';
        append(path, sizeof path, digits + at);
    }
    if (error->field[0])
        append(path, sizeof path, ".");
    append(path, sizeof path, error->field);
    memcpy(error->field, path, sizeof path);
    return error->status;
}

#include "server/viewer/query.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// It ends at the next "&". NULL if there is none.
static const char *find_value(const query *from, const char *name)
{
    size_t length = strlen(name);
    for (const char *next = from->text; *next; next += strcspn(next, "&"), next += *next == '&')
        if (strncmp(next, name, length) == 0 && next[length] == '=')
            return next + length + 1;
    return NULL;
}

static void refuse_number(query *from, const char *name, uint64_t min, uint64_t max)
{
    if (!from->is_wrong)
        json_error_set(&from->error, ORR_INVALID, "%s must be a whole number from %" PRIu64 " to %" PRIu64,
                       name, min, max);
    from->is_wrong = true;
}

void query_number(query *from, const char *name, uint64_t min, uint64_t max, uint64_t *value)
{
    const char *digits = find_value(from, name);
    if (!digits)
        return;
    size_t length = strcspn(digits, "&");
    uint64_t number = strtoull(digits, NULL, 10);
    if (length && strspn(digits, "0123456789") == length && number >= min && number <= max)
        *value = number;
    else
        refuse_number(from, name, min, max);
}

uint64_t query_require(query *from, const char *name, uint64_t min, uint64_t max)
{
    uint64_t value = min;
    if (!find_value(from, name))
        refuse_number(from, name, min, max);
    query_number(from, name, min, max, &value);
    return value;
}

static char decode(const char **next)
{
    const char *at = (*next)++;
    if (*at != '%' || !isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2]))
        return (char)(*at == '+' ? ' ' : *at);
    *next += 2;
    return (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
}

void query_text(query *from, const char *name, char *value, size_t capacity)
{
    const char *next = find_value(from, name);
    if (!next)
        return;
    size_t size = 0;
    while (*next && *next != '&' && size + 1 < capacity)
        value[size++] = decode(&next);
    value[size] = '\0';
    if (*next && *next != '&' && !from->is_wrong)
        from->is_wrong =
            !json_error_set(&from->error, ORR_INVALID, "%s is at most %zu bytes long", name, capacity - 1);
}

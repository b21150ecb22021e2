#include "proto/base/memory.h"
#include "proto/json/syntax.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// Objects up to this size are checked for repeats pair by pair, and larger ones by sorting.
#define FEW_MEMBERS 24

// cJSON writes a global error position on every parse.
static pthread_mutex_t parser_lock = PTHREAD_MUTEX_INITIALIZER;

typedef struct ranked_member {
    const cJSON *member;
    size_t rank;
} ranked_member;

static int compare_members(const void *left, const void *right)
{
    const ranked_member *a = left, *b = right;
    int order = strcmp(a->member->string, b->member->string);
    return order ? order : (a->rank > b->rank) - (a->rank < b->rank);
}

static const cJSON *find_repeat_by_sorting(const cJSON *object, size_t count)
{
    ranked_member *sorted = allocate(count, sizeof *sorted);
    size_t rank = 0;
    for (const cJSON *member = object->child; member; member = member->next, rank++)
        sorted[rank] = (ranked_member){member, rank};
    qsort(sorted, count, sizeof *sorted, compare_members);
    const cJSON *repeat = NULL;
    for (size_t i = 1; i < count && !repeat; i++)
        if (strcmp(sorted[i - 1].member->string, sorted[i].member->string) == 0)
            repeat = sorted[i].member;
    free(sorted);
    return repeat;
}

static const cJSON *find_repeat(const cJSON *object)
{
    size_t count = (size_t)cJSON_GetArraySize(object);
    if (count > FEW_MEMBERS)
        return find_repeat_by_sorting(object, count);
    for (const cJSON *member = object->child; member; member = member->next)
        if (json_get(object, member->string) != member)
            return member;
    return NULL;
}

static bool is_large(const cJSON *number)
{
    return fabs(number->valuedouble) > (double)JSON_MAX_INTEGER;
}

static bool check_values(const json_reader *in, const cJSON *value, bool *has_large)
{
    if (cJSON_IsNumber(value)) {
        *has_large |= is_large(value);
        return isfinite(value->valuedouble) || json_fail(in, value, "the number is too large to be finite");
    }
    const cJSON *repeat = cJSON_IsObject(value) ? find_repeat(value) : NULL;
    if (repeat)
        return json_fail(in, repeat, "the key is repeated");
    for (const cJSON *child = value->child; child; child = child->next)
        if (!check_values(in, child, has_large))
            return false;
    return true;
}

// Meets the numbers of the tree and of its text in the same order. False if there is no memory.
static bool keep_digits(cJSON *value, const char **at, const char *end)
{
    for (cJSON *child = value->child; child; child = child->next)
        if (!keep_digits(child, at, end))
            return false;
    if (!cJSON_IsNumber(value))
        return true;
    bool is_whole;
    const char *first = json_next_number(at, end, &is_whole);
    if (!is_whole || !is_large(value))
        return true;
    size_t length = (size_t)(*at - first);
    if (!(value->valuestring = cJSON_malloc(length + 1)))
        return false;
    memcpy(value->valuestring, first, length);
    value->valuestring[length] = '\0';
    return true;
}

static cJSON *lack_memory(cJSON *root, json_error *error)
{
    cJSON_Delete(root);
    json_error_set(error, ORR_NO_MEMORY, "there is not enough memory to read the text");
    return NULL;
}

cJSON *json_parse_to_depth(const char *text, size_t size, int max_depth, json_error *error)
{
    if (!json_check_syntax(size ? text : "", size, max_depth, error))
        return NULL;
    pthread_mutex_lock(&parser_lock);
    cJSON *root = cJSON_ParseWithLength(text, size);
    pthread_mutex_unlock(&parser_lock);
    if (!root)
        return lack_memory(NULL, error);
    bool has_large = false;
    if (!check_values(&(json_reader){.root = root, .error = error, .text = text, .size = size}, root,
                      &has_large)) {
        cJSON_Delete(root);
        return NULL;
    }
    const char *at = text;
    return !has_large || keep_digits(root, &at, text + size) ? root : lack_memory(root, error);
}

cJSON *json_parse(const char *text, size_t size, json_error *error)
{
    return json_parse_to_depth(text, size, JSON_MAX_DEPTH, error);
}

#include "proto/log/keyframe_runs.h"

#include "proto/log/tree.h"

// Runs rise, so one pass over the base's rows serves them all and no row is taken twice.
typedef struct base_cursor {
    cJSON *row;
    uint32_t place;
} base_cursor;

static bool expand_run(const json_reader *in, const cJSON *run, base_cursor *base, cJSON *rows)
{
    uint32_t size, first = 0, count = 0;
    if (!json_read_array(in, run, 2, 2, &size) ||
        !json_read_u32(in, run->child, base->place, INT32_MAX, &first) ||
        !json_read_u32(in, run->child->next, 1, INT32_MAX, &count))
        return false;
    for (; base->place < first + count; base->place++, base->row = base->row->next) {
        if (!base->row)
            return json_fail(in, run, "goes past the rows of the base");
        if (base->place >= first)
            cJSON_AddItemReferenceToArray(rows, base->row);
    }
    return true;
}

static bool expand_list(const json_reader *in, cJSON *list, const cJSON *base_parent, cJSON *parent)
{
    base_cursor base = {first_item(json_get(base_parent, list->string)), 0};
    cJSON *rows = cJSON_AddArrayToObject(parent, list->string);
    for (cJSON *item = list->child; item; item = item->next) {
        if (!cJSON_IsArray(item))
            cJSON_AddItemReferenceToArray(rows, item);
        else if (!expand_run(in, item, &base, rows))
            return false;
    }
    return true;
}

// Lists of rows are members of the line or of its "tables".
static bool expand_members(const json_reader *in, cJSON *object, const cJSON *base, cJSON *expanded)
{
    for (cJSON *member = object->child; member; member = member->next) {
        bool ok = true;
        if (cJSON_IsArray(member) && json_get(base, member->string))
            ok = expand_list(in, member, base, expanded);
        else if (object == in->root && member == json_get(object, "tables"))
            ok = expand_members(in, member, json_get(base, "tables"),
                                cJSON_AddObjectToObject(expanded, "tables"));
        else
            cJSON_AddItemReferenceToObject(expanded, member->string, member);
        if (!ok)
            return false;
    }
    return true;
}

cJSON *keyframe_expand(cJSON *line, cJSON *base, json_error *error)
{
    json_reader in = {.root = line, .error = error};
    cJSON *expanded = cJSON_CreateObject();
    if (json_get(base, "scenario"))
        cJSON_AddItemReferenceToObject(expanded, "scenario", (cJSON *)json_get(base, "scenario"));
    if (json_require(&in, line, "tables") && json_read_object(&in, json_get(line, "tables")) &&
        expand_members(&in, line, base, expanded))
        return expanded;
    cJSON_Delete(expanded);
    return NULL;
}

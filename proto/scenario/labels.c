#include "proto/scenario/parts.h"

#include <string.h>

bool name_read(const part_reader *in, const cJSON *value, const char **name)
{
    const char *text = "";
    if (!value || !json_read_string(in->json, value, MATCH_MAX_NAME_BYTES, &text))
        return !value;
    *name = arena_text(in->memory, text);
    return *text || json_fail(in->json, value, "a name may not be empty");
}

static bool deeper_than(const cJSON *value, int depth)
{
    if (depth == 0)
        return cJSON_IsObject(value) || cJSON_IsArray(value);
    for (const cJSON *child = value->child; child; child = child->next)
        if (deeper_than(child, depth - 1))
            return true;
    return false;
}

bool data_read(const part_reader *in, const cJSON *value, const char **data)
{
    *data = NULL;
    if (!value || cJSON_IsNull(value))
        return true;
    if (deeper_than(value, DATA_MAX_DEPTH))
        return json_fail(in->json, value, "is nested more than %d deep", DATA_MAX_DEPTH);
    json_writer out = {0};
    json_tree(&out, NULL, value);
    bool fits = out.size <= MATCH_MAX_DATA_BYTES;
    *data = fits ? arena_text(in->memory, json_text(&out)) : NULL;
    json_writer_free(&out);
    return fits || json_fail(in->json, value, "is larger than %d bytes", MATCH_MAX_DATA_BYTES);
}

static bool is_color(const cJSON *value)
{
    if (!cJSON_IsString(value) || value->valuestring[0] != '#')
        return false;
    size_t digits = strspn(value->valuestring + 1, "0123456789abcdefABCDEF");
    return (digits == 3 || digits == 6) && !value->valuestring[digits + 1];
}

bool color_read(const part_reader *in, const cJSON *value, const char **color)
{
    if (!value || !is_color(value))
        return !value || json_fail(in->json, value, "must be a colour such as \"#e07a3f\"");
    const char *text = value->valuestring;
    char doubled[] = {'#', text[1], text[1], text[2], text[2], text[3], text[3], '\0'};
    *color = arena_text(in->memory, text[4] ? text : doubled);
    return true;
}

bool looks_read(const part_reader *in, const cJSON *object, const char **looks)
{
    const cJSON *appearance = json_get(object, "appearance");
    const char *color = NULL, *appearance_text = NULL;
    if (!color_read(in, json_get(object, "color"), &color) || !json_read_object(in->json, appearance) ||
        !data_read(in, appearance, &appearance_text))
        return false;
    json_writer out = {0};
    if (color)
        json_string(&out, "color", color);
    if (appearance_text)
        json_raw(&out, "appearance", appearance_text);
    *looks = out.size ? arena_text(in->memory, json_text(&out)) : NULL;
    json_writer_free(&out);
    return true;
}

void labels_write(json_writer *out, const char *name, const char *looks, const char *data)
{
    if (name)
        json_string(out, "name", name);
    if (looks)
        json_splice(out, looks, strlen(looks));
    if (data)
        json_raw(out, "data", data);
}

bool ref_read(const part_reader *in, const cJSON *value, entity_ref *ref)
{
    *ref = (entity_ref){0};
    if (cJSON_IsNumber(value))
        return json_read_u32(in->json, value, 1, UINT32_MAX, &ref->id);
    if (value && !cJSON_IsString(value))
        return json_fail(in->json, value, "must be an entity's name or id");
    return name_read(in, value, &ref->name);
}

void ref_write(json_writer *out, const char *key, entity_ref ref)
{
    if (ref.name)
        json_string(out, key, ref.name);
    else if (ref.id)
        json_uint(out, key, ref.id);
    else
        json_null(out, key);
}

bool ref_is_set(entity_ref ref)
{
    return ref.name || ref.id;
}

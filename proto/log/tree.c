#include "proto/log/tree.h"

#include "proto/json/writer.h"

char *tree_to_text(const cJSON *value, arena *memory)
{
    if (!value)
        return NULL;
    json_writer out = {0};
    json_tree(&out, NULL, value);
    char *text = arena_text(memory, json_text(&out));
    json_writer_free(&out);
    return text;
}

bool read_id(const json_reader *in, const cJSON *object, const char *key, orr_id min, orr_id *id)
{
    return json_require(in, object, key) && json_read_u32(in, json_get(object, key), min, UINT32_MAX, id);
}

bool read_tick_number(const json_reader *in, uint64_t *tick)
{
    return json_require(in, in->root, "tick") && json_read_u64(in, json_get(in->root, "tick"), tick);
}

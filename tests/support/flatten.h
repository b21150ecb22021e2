// A message as a client would read it.
#pragma once

#include "proto/base/shared_text.h"
#include "proto/json/writer.h"

static inline json_writer flatten(const char *text, size_t size, const splice_list *splices)
{
    json_writer out = {0};
    size_t copied = 0;
    for (size_t i = 0; i < splices->count; i++) {
        json_append(&out, text + copied, splices->items[i].at - copied);
        json_append(&out, splices->items[i].text.bytes, splices->items[i].text.size);
        copied = splices->items[i].at;
    }
    json_append(&out, text + copied, size - copied);
    return out;
}

#include "proto/wire/splice.h"

#include "proto/base/digest.h"
#include "proto/base/memory.h"

// Below this, a copy costs less than a reference.
#define MIN_SHARED_BYTES 512

void json_share(json_writer *out, splice_list *splices, shared_text text)
{
    size_t shared = text.size < MIN_SHARED_BYTES ? 0 : text.size - 1;
    if (shared > 0)
        splices_add(splices, out->size, shared_slice(text, 0, shared));
    if (text.size > 0)
        json_append(out, text.bytes + shared, text.size - shared);
}

shared_text json_take(json_writer *out)
{
    json_text(out);
    out->text = reallocate(out->text, out->size + 1, 1);
    out->capacity = out->size + 1;
    shared_text text = shared_adopt(out->text, out->size);
    *out = (json_writer){0};
    return text;
}

shared_text shared_base64(const void *bytes, size_t size)
{
    char *text = reallocate(NULL, BASE64_LENGTH(size) + 1, 1);
    return shared_adopt(text, base64_write(text, bytes, size));
}

// JSON that includes shared text by reference.
#pragma once

#include "proto/base/shared_text.h"
#include "proto/json/writer.h"

// As json_append. Short text is copied, and so is the last byte, from which the writer places commas.
void json_share(json_writer *out, splice_list *splices, shared_text text);
// Takes the writer's text, terminated, and leaves the writer empty.
shared_text json_take(json_writer *out);
// With no quotes.
shared_text shared_base64(const void *bytes, size_t size);

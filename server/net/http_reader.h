// Bytes to HTTP requests. Only http_reader.c knows which parser does it.
#pragma once

#include "server/net/byte_queue.h"
#include "server/net/http.h"

typedef struct http_reader http_reader;

http_reader *http_reader_create(void);
void http_reader_destroy(http_reader *reader);

// Takes bytes from `input` up to the end of one request, which lasts until the next call. Otherwise returns
// NULL, with `refusal` 0 if more bytes are needed or else the status to answer with.
const http_request *http_reader_next(http_reader *reader, byte_queue *input, int *refusal);

// While a request is incomplete: true, once, if its client waits for a 100 (Continue) to send the body.
bool http_reader_take_continue(http_reader *reader);

const char *http_status_phrase(int status);

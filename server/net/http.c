#include "server/net/http.h"

#include <string.h>
#include <strings.h>

const char *http_header(const http_request *request, const char *name)
{
    for (size_t i = 0; i < request->header_count; i++) {
        if (strcasecmp(request->headers[i].name, name) == 0)
            return request->headers[i].value;
    }
    return NULL;
}

bool http_list_next(http_list *list)
{
    while (!list->rest || !*(list->rest += strspn(list->rest, " \t,"))) {
        if (list->next_header == list->request->header_count)
            return false;
        const http_field *header = &list->request->headers[list->next_header++];
        list->rest = strcasecmp(header->name, list->name) == 0 ? header->value : NULL;
    }
    list->item = list->rest;
    list->length = strcspn(list->item, ",");
    list->rest += list->length;
    while (strchr(" \t", list->item[list->length - 1]))
        list->length--;
    return true;
}

bool http_list_item_is(const http_list *list, const char *word)
{
    return list->length == strlen(word) && strncasecmp(list->item, word, list->length) == 0;
}

void http_reply_text(http_response *response, int status, const char *text)
{
    response->status = status;
    response->content_type = "text/plain; charset=utf-8";
    response->body = text;
    response->body_size = strlen(text);
}

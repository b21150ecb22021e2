#include "server/page/page.h"

#include <string.h>

typedef struct page_file {
    const char *path, *content_type;
    const unsigned char *bytes;
    size_t size;
} page_file;

#define HTML_TYPE "text/html; charset=utf-8"

#ifdef PAGE_BUNDLE
// Defines page_files. Written by clients/web/bundle.js.
#include PAGE_BUNDLE
#else
static const unsigned char no_bundle[] =
    "<!doctype html><html lang=en><title>Orrery</title>"
    "<body style='font:18px/1.5 system-ui;max-width:36em;margin:4em auto'>"
    "<h1>Orrery is running</h1>"
    "<p>This build has no browser client. To add it, stop the program and run this in the source folder:"
    "<pre>make web &amp;&amp; make</pre>"
    "<p>That needs Node 18 or later, npm, clang, lld and wasi-libc; see <code>docs/playing.md</code>. "
    "Other clients can connect as it is.\n";

static const page_file page_files[] = {
    {"/play.html", HTML_TYPE, no_bundle, sizeof no_bundle - 1},
    {"/view.html", HTML_TYPE, no_bundle, sizeof no_bundle - 1},
};
#endif

// The policy makes the browser itself refuse other hosts, and any script that is not one of these files.
static const char page_headers[] =
    "Cache-Control: no-cache\r\n"
    "Referrer-Policy: no-referrer\r\n"
    "Content-Security-Policy: default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; "
    "style-src 'self' 'unsafe-inline'\r\n";

static bool serve_file(const char *index, const http_request *request, http_response *response)
{
    if (strcmp(request->method, "GET") != 0)
        return false;
    const char *path = strcmp(request->path, "/") == 0 ? index : request->path;
    for (size_t i = 0; i < sizeof page_files / sizeof *page_files; i++) {
        const page_file *file = &page_files[i];
        if (strcmp(path, file->path) != 0)
            continue;
        response->content_type = file->content_type;
        response->headers = page_headers;
        response->body = file->bytes;
        response->body_size = file->size;
        return true;
    }
    return false;
}

bool page_route(void *user, const http_request *request, http_response *response)
{
    (void)user;
    return serve_file("/play.html", request, response);
}

bool page_viewer_route(const http_request *request, http_response *response)
{
    return serve_file("/view.html", request, response);
}

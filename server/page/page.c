#include "server/page/page.h"

#include <string.h>

#include "server/ops/embedded.h"

#define HTML_TYPE "text/html; charset=utf-8"

typedef struct page_file {
    const char *path, *embedded_name, *content_type;
} page_file;

static const page_file assets[] = {
    {"/app.js", "web/app.js", "text/javascript; charset=utf-8"},
    {"/sim.wasm", "web/sim.wasm", "application/wasm"},
    {"/style.css", "web/style.css", "text/css; charset=utf-8"},
    {"/play.css", "web/play.css", "text/css; charset=utf-8"},
    {"/icon.svg", "web/icon.svg", "image/svg+xml"},
};

static const char no_bundle[] =
    "<!doctype html><html lang=en><title>Orrery</title>"
    "<body style='font:18px/1.5 system-ui;max-width:36em;margin:4em auto'>"
    "<h1>Orrery is running</h1>"
    "<p>This build has no browser client. To add it, run this in the source folder and start the program "
    "again:<pre>make web</pre>"
    "<p>That needs Node 18 or later, npm, clang, lld and wasi-libc; see <code>docs/playing.md</code>. "
    "Other clients can connect as it is.\n";

// The policy makes the browser itself refuse other hosts, and any script that is not one of these files.
static const char page_headers[] =
    "Cache-Control: no-cache\r\n"
    "Referrer-Policy: no-referrer\r\n"
    "Content-Security-Policy: default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; "
    "style-src 'self' 'unsafe-inline'; "
    "connect-src 'self' https:\r\n"; // an offer may name any host and port for WebTransport

static bool serve_file(const page_file *file, http_response *response)
{
    const embedded_file *embedded = find_embedded_file(file->embedded_name);
    if (!embedded && strcmp(file->path, "/") != 0)
        return false;
    response->content_type = file->content_type;
    response->headers = page_headers;
    response->body = embedded ? embedded->bytes : no_bundle;
    response->body_size = embedded ? embedded->size : strlen(no_bundle);
    return true;
}

static bool serve_site(const char *index_name, const http_request *request, http_response *response)
{
    if (strcmp(request->method, "GET") != 0)
        return false;
    if (strcmp(request->path, "/") == 0)
        return serve_file(&(page_file){"/", index_name, HTML_TYPE}, response);
    for (size_t i = 0; i < sizeof assets / sizeof *assets; i++)
        if (strcmp(request->path, assets[i].path) == 0)
            return serve_file(&assets[i], response);
    return false;
}

bool page_route(void *user, const http_request *request, http_response *response)
{
    (void)user;
    return serve_site("web/play.html", request, response);
}

bool page_viewer_route(const http_request *request, http_response *response)
{
    return serve_site("web/view.html", request, response);
}

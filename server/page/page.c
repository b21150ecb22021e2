#include "server/page/page.h"

#include <stdio.h>
#include <string.h>

#include "server/ops/embedded.h"

#define HTML_TYPE "text/html; charset=utf-8"

static const struct {
    const char *extension, *content_type;
} asset_types[] = {
    {".js", "text/javascript; charset=utf-8"},
    {".wasm", "application/wasm"},
    {".css", "text/css; charset=utf-8"},
    {".svg", "image/svg+xml"},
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
// WebTransport is the exception, since --datagram-address may name any host and port.
static const char page_headers[] =
    "Cache-Control: no-cache\r\n"
    "Referrer-Policy: no-referrer\r\n"
    "Content-Security-Policy: default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; "
    "style-src 'self' 'unsafe-inline'; connect-src 'self' https://*:*/datagrams\r\n";

static bool serve_file(const embedded_file *embedded, const char *content_type, http_response *response)
{
    response->content_type = content_type;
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
        return serve_file(find_embedded_file(index_name), HTML_TYPE, response);
    char name[64];
    bool fits = snprintf(name, sizeof name, "web%s", request->path) < (int)sizeof name;
    const embedded_file *asset = fits ? find_embedded_file(name) : NULL;
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; asset && extension && i < sizeof asset_types / sizeof *asset_types; i++)
        if (strcmp(extension, asset_types[i].extension) == 0)
            return serve_file(asset, asset_types[i].content_type, response);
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

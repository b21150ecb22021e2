#include "server/net/origin.h"

#include <string.h>
#include <strings.h>

static bool has_prefix(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

// Without a last slash or its scheme's own port, which browsers leave out.
static size_t plain_length(const char *origin)
{
    size_t length = strlen(origin);
    length -= length && origin[length - 1] == '/';
    const char *port = has_prefix(origin, "https://") ? ":443" : has_prefix(origin, "http://") ? ":80" : "";
    return length - (has_prefix(origin + length - strlen(port), port) ? strlen(port) : 0);
}

const char *origin_find_fault(const char *entry)
{
    if (strcmp(entry, "*") == 0 || strcmp(entry, "null") == 0)
        return NULL;
    if (strchr(entry, '*'))
        return "a * stands only by itself, so give each site";
    if (strpbrk(entry, ", "))
        return "give the option once for each site, with no commas or spaces";
    const char *host = strstr(entry, "://");
    if (!host || host == entry || has_prefix(entry, "ws://") || has_prefix(entry, "wss://"))
        return "it must start as the page's address does, such as with https://";
    const char *rest = host + 3 + strcspn(host + 3, "/?#@");
    if (*rest && strcmp(rest, "/") != 0)
        return "an origin is a scheme, a host and a port, with no path or user";
    for (; *host; host++)
        if ((unsigned char)*host >= 0x80)
            return "spell the host in ASCII, in its xn-- form";
    return NULL;
}

static bool is_listed(const origin_policy *policy, const char *origin)
{
    size_t length = plain_length(origin);
    for (size_t i = 0; i < policy->count; i++) {
        const char *entry = policy->allowed[i];
        if (strcmp(entry, "*") == 0 ||
            (plain_length(entry) == length && strncasecmp(entry, origin, length) == 0))
            return true;
    }
    return false;
}

bool origin_host_is_local(const http_request *request)
{
    const char *host = http_header(request, "Host");
    if (!host)
        return true;
    size_t length = strcspn(host, ":");
    bool localhost = length == 9 && strncasecmp(host, "localhost", length) == 0;
    return localhost || host[0] == '[' || strspn(host, "0123456789.") == length;
}

bool origin_is_allowed(const origin_policy *policy, const http_request *request)
{
    const char *origin = http_header(request, "Origin"), *host = http_header(request, "Host");
    if (!origin || is_listed(policy, origin))
        return true;
    const char *scheme_end = strstr(origin, "://");
    if (!host || !scheme_end || strcasecmp(scheme_end + 3, host) != 0)
        return false;
    return !policy->local || origin_host_is_local(request);
}

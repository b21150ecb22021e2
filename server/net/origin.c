#include "server/net/origin.h"

#include <string.h>
#include <strings.h>

static bool is_listed(const origin_policy *policy, const char *origin)
{
    size_t length = strlen(origin);
    for (size_t i = 0; i < policy->count; i++) {
        const char *entry = policy->allowed[i];
        if (strcmp(entry, "*") == 0 ||
            (strncasecmp(entry, origin, length) == 0 && (!entry[length] || strcmp(entry + length, "/") == 0)))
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

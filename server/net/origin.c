#include "server/net/origin.h"

#include <string.h>
#include <strings.h>

static bool is_listed(const char *list, const char *origin)
{
    while (list && *list) {
        size_t length = strcspn(list, ", ");
        size_t compared = length > 1 && list[length - 1] == '/' ? length - 1 : length;
        if ((length == 1 && *list == '*') ||
            (compared && compared == strlen(origin) && strncasecmp(list, origin, compared) == 0))
            return true;
        list += length + strspn(list + length, ", ");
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
    if (!origin || is_listed(policy->allowed, origin))
        return true;
    const char *scheme_end = strstr(origin, "://");
    if (!host || !scheme_end || strcasecmp(scheme_end + 3, host) != 0)
        return false;
    return !policy->local || origin_host_is_local(request);
}

#include "server/cli/progress.h"

#include <stdio.h>
#include <unistd.h>
#include <uv.h>

#define FIRST_DELAY_NS 500000000
#define REFRESH_NS 100000000

progress progress_start(const char *verb, bool streaming)
{
    uint64_t now = uv_hrtime();
    bool enabled = isatty(STDERR_FILENO) && !(streaming && isatty(STDOUT_FILENO));
    return (progress){.verb = verb, .enabled = enabled, .start_ns = now, .next_ns = now + FIRST_DELAY_NS};
}

void progress_update(progress *bar, uint64_t tick, double share)
{
    if (!bar->enabled)
        return;
    uint64_t now = uv_hrtime();
    if (now < bar->next_ns)
        return;
    bar->next_ns = now + REFRESH_NS;
    bar->shown = true;
    fprintf(stderr, "\r%s: tick %llu", bar->verb, (unsigned long long)tick);
    if (share > 0 && share <= 1) {
        double seconds_left = (double)(now - bar->start_ns) * 1e-9 * (1 - share) / share;
        fprintf(stderr, ", %.0f%%, %.0f s left", share * 100, seconds_left);
    }
    fputs("\033[K", stderr);
}

void progress_clear(progress *bar)
{
    if (bar->shown)
        fputs("\r\033[K", stderr);
    bar->shown = false;
}

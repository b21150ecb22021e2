// The client core's processor time in each picture, and the bytes that it is sent, for make bench-prediction.
// The room runs in this process, on made-up time.
#include "proto/base/memory.h"
#include "tests/support/rig.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define TURNS_A_SECOND 4
#define SETTLING_SECONDS 4

static double turn; // radians a second
static double spent, *times;
static uint32_t pictures, fewest_players = UINT32_MAX;

static void run_other(rig_host *host, uint32_t frame)
{
    double heading = 6.0 * (double)(host - host->rig->hosts) / host->rig->host_count - 3;
    char message[96];
    snprintf(message, sizeof message, "{'type':'input','move':[0,1],'look':[%f,0]}",
             frame == 0 ? heading : turn / TURNS_A_SECOND);
    if (frame % (RIG_PICTURE_RATE / TURNS_A_SECOND) == 0)
        rig_say(host, message);
}

static void run(rig_host *host, uint32_t frame)
{
    (void)frame;
    orr_session_control(host->session, ORR_CONTROL_FORWARD, 1);
    orr_session_turn(host->session, turn / 60, 0);
}

static void mark(rig_host *host, bool in_core)
{
    (void)host;
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    spent += (in_core ? -1 : 1) * (1e3 * (double)now.tv_sec + (double)now.tv_nsec / 1e6);
}

static void look(rig_host *host, uint32_t rows)
{
    const double *kinds = orr_session_picture(host->session) + orr_core_column("kind");
    uint32_t players = 0;
    for (size_t i = 0; i < rows; i++)
        players += kinds[i * orr_core_columns()] == 0;
    fewest_players = players < fewest_players ? players : fewest_players;
    times[pictures++] = spent;
    spent = 0;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int count, char **words)
{
    rig_require(count == 8,
                "usage: client-core SCENARIO deltas|compact|datagrams OTHERS TURN SECONDS DELAY JITTER");
    rig_form form = strcmp(words[2], "deltas") == 0    ? RIG_DELTAS
                    : strcmp(words[2], "compact") == 0 ? RIG_COMPACT
                                                       : RIG_DATAGRAMS;
    double seconds = strtod(words[5], NULL);
    turn = strtod(words[4], NULL);
    times = allocate((size_t)(seconds + 1) * RIG_PICTURE_RATE, sizeof *times);

    rig *r = rig_open("", words[1], room_default_options(), 1);
    for (long i = strtol(words[3], NULL, 10); i > 0; i--)
        rig_join_bare(r, "")->control = run_other;
    rig_host *host = rig_join(r, ",'exact':true,'cameras':false",
                              (rig_link){form, strtod(words[6], NULL), strtod(words[7], NULL)});
    host->control = run;
    rig_run(r, SETTLING_SECONDS);
    host->mark = mark;
    host->look = look;
    host->bytes_down = 0;
    rig_run(r, seconds);
    rig_require(orr_session_get(host->session, ORR_SESSION_PREDICTION) == ORR_PREDICTION_ON,
                "it did not predict");

    double total = 0;
    for (uint32_t i = 0; i < pictures; i++)
        total += times[i];
    qsort(times, pictures, sizeof *times, compare);
    printf("{\"players\":%u,\"mean\":%f,\"p99\":%f,\"down\":%f}\n", fewest_players, total / pictures,
           times[pictures * 99 / 100], (double)host->bytes_down / seconds);
    rig_close(r);
    return 0;
}

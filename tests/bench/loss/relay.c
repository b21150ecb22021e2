// A bad link between two network namespaces, for kernels with or without netem.
//
// Usage: relay DEVICE SEED DELAY JITTER LOSS BURST
// It makes the tun device DEVICE, moves into a new namespace and makes another there, prints a line, and then
// carries IP packets between them. Each takes DELAY seconds, give or take JITTER, and so may overtake
// another. The share LOSS is lost: at random, or in outages of BURST seconds on average. SIGUSR1 blocks UDP.
#include "tests/support/random.h"

#include <err.h>
#include <fcntl.h>
#include <linux/if.h>
#include <linux/if_tun.h>
#include <math.h>
#include <netinet/in.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/queue.h>
#include <time.h>
#include <unistd.h>

#define MTU 1500
#define IP_PROTOCOL_AT 9

typedef struct packet {
    TAILQ_ENTRY(packet) in_order;
    double due;
    int to;
    ssize_t size;
    uint8_t bytes[MTU];
} packet;

static TAILQ_HEAD(packet_list, packet) waiting = TAILQ_HEAD_INITIALIZER(waiting);
static test_random dice;
static double delay, jitter, loss, burst;
static double outage_from, outage_until;
static volatile sig_atomic_t blocks_udp;

static double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int make_device(const char *name)
{
    struct ifreq request = {.ifr_flags = IFF_TUN | IFF_NO_PI};
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", name);
    int device = open("/dev/net/tun", O_RDWR | O_NONBLOCK);
    if (device < 0 || ioctl(device, TUNSETIFF, &request) != 0)
        err(1, "cannot make the tun device %s", name);
    return device;
}

static double random_wait(double mean)
{
    return -mean * log(1 - random_between(&dice, 0, 1));
}

// An outage takes both directions, as on a radio.
static bool is_lost(double now)
{
    while (burst > 0 && outage_until <= now) {
        outage_from = outage_until + random_wait(burst * (1 - loss) / loss);
        outage_until = outage_from + random_wait(burst);
    }
    return burst > 0 ? now >= outage_from : random_between(&dice, 0, 1) < loss;
}

// False if there was none.
static bool take_packet(int from, int to)
{
    double now = now_seconds();
    packet *taken = calloc(1, sizeof *taken), *before;
    if (!taken)
        err(1, "out of memory");
    bool came = (taken->size = read(from, taken->bytes, MTU)) > 0;
    if (!came || is_lost(now) || (blocks_udp && taken->bytes[IP_PROTOCOL_AT] == IPPROTO_UDP)) {
        free(taken);
        return came;
    }
    taken->due = now + delay + random_between(&dice, -jitter, jitter);
    taken->to = to;
    TAILQ_FOREACH_REVERSE(before, &waiting, packet_list, in_order)
    if (before->due <= taken->due)
        break;
    if (before)
        TAILQ_INSERT_AFTER(&waiting, before, taken, in_order);
    else
        TAILQ_INSERT_HEAD(&waiting, taken, in_order);
    return true;
}

// Returns how long until the next is due.
static double deliver(void)
{
    for (packet *first = TAILQ_FIRST(&waiting), *next; first; first = next) {
        if (first->due > now_seconds())
            return first->due - now_seconds();
        if (write(first->to, first->bytes, (size_t)first->size) < 0)
            warn("a packet was refused");
        next = TAILQ_NEXT(first, in_order);
        TAILQ_REMOVE(&waiting, first, in_order);
        free(first);
    }
    return 0.5;
}

static void block_udp(int number)
{
    (void)number;
    blocks_udp = 1;
}

int main(int count, char **words)
{
    if (count != 7)
        errx(2, "usage: relay DEVICE SEED DELAY JITTER LOSS BURST");
    dice.state = strtoull(words[2], NULL, 10);
    double *settings[] = {&delay, &jitter, &loss, &burst};
    for (int i = 0; i < 4; i++)
        *settings[i] = strtod(words[3 + i], NULL);
    outage_until = now_seconds();
    signal(SIGUSR1, block_udp);
    struct pollfd devices[2] = {{make_device(words[1]), POLLIN}, {-1, POLLIN}};
    if (unshare(CLONE_NEWNET) != 0)
        err(1, "cannot make a network namespace");
    devices[1].fd = make_device(words[1]);
    puts("ready");
    fflush(stdout);
    for (;;) {
        double seconds = fmin(fmax(deliver(), 0), 0.5);
        ppoll(devices, 2, &(struct timespec){0, (long)(1e9 * seconds)}, NULL);
        for (int i = 0; i < 2; i++)
            while (devices[i].revents && take_packet(devices[i].fd, devices[1 - i].fd))
                continue;
    }
}

// Connections over socket pairs: what is written when, and that every byte arrives once and in order.
#include "server/net/connection.h"
#include "server/ops/thread_pool.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LONG_AGO = 1,
    SNAPSHOT_BYTES = 5000,
    MOST_BYTES = 1 << 20,
    MANY = REACTOR_WRITE_BATCH + 40,
};

typedef struct peer {
    connection *served;
    int socket_fd;
} peer;

static uv_loop_t loop;
static reactor io;
static connection_quota *counts;
static char text[MOST_BYTES], received[MOST_BYTES];

static void start(void)
{
    ck_assert_int_eq(uv_loop_init(&loop), 0);
    reactor_start(&io, &loop);
    counts = quota_create((quota_limits){.connections = MANY});
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = (char)('a' + i % 23);
}

static void note_connection(void *user, connection *from, const char *message, size_t size)
{
    (void)message, (void)size;
    ((peer *)user)->served = from;
}

static void connect_peer(peer *client)
{
    static const stream_options options;
    static const connection_handler handler = {.message = note_connection};
    int ends[2];
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
    *client = (peer){.socket_fd = ends[1]};
    connection_open(&io, &(connection_def){&options, counts, {.message_bytes = 256}, &handler, client},
                    ends[0], &(address){.v4.sin_family = AF_INET});
    ck_assert_int_eq(write(client->socket_fd, "{}\n", 3), 3);
    while (!client->served) {
        reactor_flush(&io);
        uv_run(&loop, UV_RUN_ONCE);
    }
}

static void stop(const peer *clients, size_t count)
{
    for (size_t i = 0; i < count; i++)
        close(clients[i].socket_fd);
    reactor_stop(&io);
    do
        reactor_flush(&io);
    while (uv_run(&loop, UV_RUN_ONCE));
    ck_assert_int_eq(uv_loop_close(&loop), 0);
    quota_destroy(counts);
}

static size_t read_waiting(const peer *client)
{
    ssize_t size = read(client->socket_fd, received, sizeof received);
    return size > 0 ? (size_t)size : 0;
}

static void send_when_busy(const peer *client)
{
    io.busy_from_ns = LONG_AGO;
    connection_send(client->served, text, SNAPSHOT_BYTES);
    reactor_flush(&io);
}

START_TEST(a_busy_reactor_writes_later_and_its_clients_do_not_count_as_slow)
{
    peer client;
    start();
    connect_peer(&client);
    send_when_busy(&client);
    ck_assert_uint_eq(read_waiting(&client), 0);
    ck_assert_uint_eq(connection_pending(client.served), 0);
    io.busy_from_ns = 0;
    ck_assert(reactor_write_delayed(&io));
    ck_assert_uint_eq(read_waiting(&client), SNAPSHOT_BYTES + 1);
    stop(&client, 1);
}

START_TEST(a_reactor_that_stays_busy_still_writes)
{
    peer clients[3];
    start();
    for (size_t i = 0; i < 3; i++)
        connect_peer(&clients[i]);
    for (size_t i = 0; i < 3; i++)
        send_when_busy(&clients[i]);

    send_when_busy(&clients[0]);
    ck_assert_uint_eq(read_waiting(&clients[0]), (size_t)2 * (SNAPSHOT_BYTES + 1));
    connection_close(clients[1].served);
    reactor_flush(&io);
    ck_assert_uint_eq(read_waiting(&clients[1]), SNAPSHOT_BYTES + 1);
    uv_sleep(CONNECTION_MAX_DELAY_MS + 10);
    ck_assert(reactor_write_delayed(&io));
    ck_assert_uint_eq(read_waiting(&clients[2]), SNAPSHOT_BYTES + 1);
    stop(clients, 3);
}

static void check_what_came(const peer *client, byte_queue *owed)
{
    size_t size = read_waiting(client);
    ck_assert_uint_le(size, owed->size);
    ck_assert(size == 0 || memcmp(received, byte_queue_front(owed), size) == 0);
    byte_queue_drop(owed, size);
}

START_TEST(direct_delayed_and_blocked_writes_keep_their_order)
{
    test_random dice = {7};
    peer client;
    byte_queue owed = {0};
    start();
    connect_peer(&client);
    for (int turn = 0; turn < 1000 || owed.size; turn++) {
        io.busy_from_ns = random_below(&dice, 2) * LONG_AGO;
        if (turn < 1000 && random_below(&dice, 2)) {
            size_t size = 1 + random_below(&dice, 1u << random_below(&dice, 20));
            const char *message = text + random_below(&dice, 23);
            connection_send(client.served, message, size);
            byte_queue_add(&owed, message, size);
            byte_queue_add(&owed, "\n", 1);
        }
        reactor_write_delayed(&io);
        reactor_flush(&io);
        uv_run(&loop, UV_RUN_NOWAIT);
        if (random_below(&dice, 2))
            check_what_came(&client, &owed);
    }
    byte_queue_free(&owed);
    stop(&client, 1);
}

static orr_host real_helpers;
static uint32_t shared_writes;

static void count_shared(void *user, orr_task *task, void *context, uint32_t count, uint32_t grain)
{
    shared_writes += count;
    real_helpers.parallel_for(user, task, context, count, grain);
}

START_TEST(helpers_write_a_crowds_output_whole_and_in_order)
{
    static peer clients[MANY];
    static byte_queue owed[MANY];
    test_random dice = {8};
    thread_pool *pool = thread_pool_create(3);
    start();
    real_helpers = io.helpers = thread_pool_host(pool);
    io.helpers.parallel_for = count_shared;
    for (size_t i = 0; i < MANY; i++)
        connect_peer(&clients[i]);
    for (size_t turn = 0, unread = 0; turn < 30 || unread; turn++) {
        io.busy_from_ns = turn % 4 == 3 ? LONG_AGO : 0;
        for (size_t i = 0; turn < 30 && i < MANY + 20; i++) {
            size_t size = 1 + random_below(&dice, 1u << random_below(&dice, i % 50 ? 13 : 20));
            const char *message = text + random_below(&dice, 23);
            connection_send(clients[i % MANY].served, message, size);
            byte_queue_add(&owed[i % MANY], message, size);
            byte_queue_add(&owed[i % MANY], "\n", 1);
        }
        reactor_flush(&io);
        reactor_write_delayed(&io);
        reactor_flush(&io);
        uv_run(&loop, UV_RUN_NOWAIT);
        unread = 0;
        for (size_t i = 0; i < MANY; i++) {
            check_what_came(&clients[i], &owed[i]);
            unread += owed[i].size;
        }
    }
    ck_assert_uint_gt(shared_writes, (size_t)15 * MANY);
    for (size_t i = 0; i < MANY; i++)
        byte_queue_free(&owed[i]);
    stop(clients, MANY);
    thread_pool_destroy(pool);
}

Suite *test_suite(void)
{
    return SUITE_OF("reactor", a_busy_reactor_writes_later_and_its_clients_do_not_count_as_slow,
                    a_reactor_that_stays_busy_still_writes,
                    direct_delayed_and_blocked_writes_keep_their_order,
                    helpers_write_a_crowds_output_whole_and_in_order);
}

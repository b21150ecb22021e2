#include "server/hosting/member.h"

#include "proto/base/memory.h"
#include "server/ops/counters.h"
#include "server/ops/logger.h"

#include <stdlib.h>
#include <string.h>

typedef struct held_message {
    STAILQ_ENTRY(held_message) in_member;
    uint64_t position; // in the log
    bool is_datagram;
    splice_list splices;
    size_t size;
    char text[];
} held_message;

typedef struct member {
    connection *client;
    hosted_room *host;
    datagram_link *link;  // NULL unless it was offered datagrams and is in the room
    room_member *in_room; // NULL once it only waits for its last output
    bool ends_in_error;
    STAILQ_HEAD(, held_message) held;
    size_t held_bytes;
    LIST_ENTRY(member) in_holding;
} member;

// ---- Output that waits for the log ----------------------------------------------------------------------

static bool is_holding(const member *self)
{
    return !STAILQ_EMPTY(&self->held);
}

typedef struct outgoing {
    member *to;
    const char *text;
    size_t size;
    const splice_list *splices;
    bool is_datagram;
    uint64_t position;
} outgoing;

static void hold(void *argument)
{
    const outgoing *out = argument;
    member *self = out->to;
    held_message *message = reallocate(NULL, 1, sizeof *message + out->size);
    FREE_ON_UNWIND(message);
    *message = (held_message){.position = out->position, .is_datagram = out->is_datagram, .size = out->size};
    memcpy(message->text, out->text, out->size);
    for (size_t i = 0; i < out->splices->count; i++)
        splices_add(&message->splices, out->splices->items[i].at, out->splices->items[i].text);
    if (!is_holding(self))
        LIST_INSERT_HEAD(&self->host->holding, self, in_holding);
    STAILQ_INSERT_TAIL(&self->held, message, in_member);
    self->held_bytes += out->size + out->splices->bytes;
}

static void transmit(void *argument)
{
    const outgoing *out = argument;
    if (!out->is_datagram)
        connection_send_spliced(out->to->client, out->text, out->size, out->splices);
    else if (out->to->link)
        datagram_link_send(out->to->link, (const uint8_t *)out->text, out->size);
}

// A client whose output there is no memory for is dropped, and may resume.
static void pass_on(void (*how)(void *argument), outgoing out)
{
    if (memory_try_vital(how, &out))
        return;
    count_memory_shortage();
    connection_abort(out.to->client);
}

static void drop_oldest(member *self)
{
    held_message *message = STAILQ_FIRST(&self->held);
    STAILQ_REMOVE_HEAD(&self->held, in_member);
    self->held_bytes -= message->size + message->splices.bytes;
    splices_free(&message->splices);
    free(message);
    if (!is_holding(self))
        LIST_REMOVE(self, in_holding);
}

static void release(member *self)
{
    while (is_holding(self)) {
        const held_message *message = STAILQ_FIRST(&self->held);
        output_verdict verdict = write_ahead_verdict(&self->host->log, message->position);
        if (verdict == OUTPUT_HOLD)
            return;
        // The error that ends a connection shows nothing of the match.
        if (verdict == OUTPUT_SEND || (self->ends_in_error && !STAILQ_NEXT(message, in_member)))
            pass_on(transmit,
                    (outgoing){self, message->text, message->size, &message->splices, message->is_datagram});
        drop_oldest(self);
    }
}

static void close_if_done(member *self)
{
    if (self->in_room || is_holding(self))
        return;
    connection_close(self->client);
    free(self);
}

void members_release_output(hosted_room *host)
{
    for (member *self = LIST_FIRST(&host->holding), *next; self; self = next) {
        next = LIST_NEXT(self, in_holding);
        release(self);
        close_if_done(self);
    }
}

// ---- The room's side ------------------------------------------------------------------------------------

static void leave_room(member *self, const char *why)
{
    log_event(LOGGER_INFO, "left", {"room", self->host->name},
              {"client", connection_client(self->client).text}, {"reason", why});
    self->in_room = NULL;
    datagram_link_close(self->link);
    self->link = NULL;
}

static void send_or_hold(outgoing out)
{
    member *self = out.to;
    out.position = write_ahead_position(&self->host->log);
    release(self);
    bool may_send = !is_holding(self) && write_ahead_verdict(&self->host->log, out.position) == OUTPUT_SEND;
    pass_on(may_send ? transmit : hold, out);
}

static void send_message(void *user, const char *text, size_t size, const splice_list *splices)
{
    send_or_hold((outgoing){user, text, size, splices});
}

static void send_datagram(void *user, const uint8_t *bytes, size_t size)
{
    send_or_hold((outgoing){user, (const char *)bytes, size, &(splice_list){0}, .is_datagram = true});
}

static size_t datagram_size(void *user)
{
    (void)user;
    return DATAGRAM_MAX_BYTES;
}

// On a healthy disk, held output costs a client no snapshot and never gets it cut off. When there is much of
// it, the room is only told to pause.
static size_t pending_bytes(void *user)
{
    const member *self = user;
    size_t unsent = connection_pending(self->client);
    if (!is_holding(self))
        return unsent;
    if (write_ahead_is_slow(&self->host->log))
        return unsent + self->held_bytes;
    size_t allowance = room_default_options().max_pending_bytes;
    return self->held_bytes > allowance / 2 && unsent < allowance ? allowance : unsent;
}

static void close_member(void *user, const char *code)
{
    member *ending = user;
    if (find_word(WORDS("too_slow", "too_many_errors"), code) >= 0)
        count_refusal(code, "closed by its room", connection_client(ending->client).text);
    ending->ends_in_error = find_word(WORDS("bye", "closed"), code) < 0;
    leave_room(ending, code);
    close_if_done(ending);
}

static uint32_t round_trip_us(void *user)
{
    return connection_round_trip_us(((member *)user)->client);
}

const room_transport member_transport = {send_message,  pending_bytes, close_member,
                                         round_trip_us, send_datagram, datagram_size};

// ---- The datagrams' side --------------------------------------------------------------------------------

static void write_offer(void *user)
{
    json_writer out = {0};
    FREE_ON_UNWIND(out.text);
    datagram_link_write_offer(((member *)user)->link, &out);
    send_message(user, out.text, out.size, &(splice_list){0});
    json_writer_free(&out);
}

// A client that there is no memory to tell stays on its stream.
static void send_offer(void *user)
{
    memory_try(write_offer, user);
}

static void on_tied(void *user, datagram_transport transport, const address *from)
{
    member *self = user;
    log_event(LOGGER_DEBUG, "datagrams_tied", {"client", connection_client(self->client).text},
              {"transport", datagram_transport_names[transport]}, {"from", address_format(from).text});
    room_set_path(self->host->room, self->in_room, true, uv_hrtime());
}

static void on_untied(void *user, const char *why)
{
    member *self = user;
    log_event(LOGGER_DEBUG, "datagrams_ended", {"client", connection_client(self->client).text},
              {"reason", why});
    room_set_path(self->host->room, self->in_room, false, uv_hrtime());
}

static void on_datagram(void *user, const uint8_t *bytes, size_t size)
{
    member *sender = user;
    if (connection_count_datagram(sender->client, size))
        room_receive_datagram(sender->host->room, sender->in_room, bytes, size, uv_hrtime());
    else
        count_drop(DROP_LIMIT);
}

static void offer_datagrams(member *self, datagram_hub *hub)
{
    static const datagram_handler handler = {on_tied, on_untied, on_datagram, send_offer};
    self->link = datagram_link_open(hub, &handler, self, connection_origin(self->client));
    if (self->link)
        send_offer(self);
}

// ---- The connection's side ------------------------------------------------------------------------------

static void on_message(void *user, connection *from, const char *text, size_t size)
{
    (void)from;
    member *sender = user;
    if (sender->in_room)
        room_receive(sender->host->room, sender->in_room, text, size, uv_hrtime());
}

static bool is_ready(void *user)
{
    member *sender = user;
    return !sender->in_room || room_wants_input(sender->host->room, sender->in_room);
}

static void drop(member *gone, const char *why)
{
    if (!gone->in_room)
        return;
    room_drop(gone->host->room, gone->in_room, uv_hrtime());
    leave_room(gone, why);
}

static bool outlasts_input(void *user)
{
    member *sender = user;
    if (sender->in_room && room_end_input(sender->host->room, sender->in_room))
        return true;
    drop(sender, "closed");
    return is_holding(sender);
}

static void on_lost(void *user, const char *why)
{
    member *gone = user;
    drop(gone, why);
    while (is_holding(gone))
        drop_oldest(gone);
    free(gone);
}

void member_admit(const join_request *join, reactor *io, datagram_hub *datagrams)
{
    static const connection_handler handler = {
        .message = on_message, .is_ready = is_ready, .outlasts_input = outlasts_input, .lost = on_lost};
    wire_hello granted = join->hello, *hello = &granted;
    hello->datagrams &= datagrams && !join->host->lockstep;
    hello->view.compact |= hello->datagrams;
    connection_enter(join->client, io);
    member *joiner = allocate(1, sizeof *joiner);
    *joiner = (member){join->client, join->host};
    STAILQ_INIT(&joiner->held);

    wire_error error;
    joiner->in_room = room_join(join->host->room, hello, &join->who, joiner, uv_hrtime(), &error);
    if (!joiner->in_room) {
        connection_refuse(join->client, &error);
        free(joiner);
        return;
    }
    bool resumed = hello->role == WIRE_PLAYER && hello->resume[0];
    log_event(LOGGER_INFO, resumed ? "resumed" : "joined", {"room", join->host->name},
              {"client", connection_client(join->client).text}, {"role", wire_role_names[hello->role]},
              {"name", hello->name});
    if (hello->datagrams)
        offer_datagrams(joiner, datagrams);
    connection_adopt(join->client, &handler, joiner, join->host->limits[hello->role]);
}

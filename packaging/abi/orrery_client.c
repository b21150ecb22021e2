// An earlier release's liborrery-client, made of today's: see docs/embedding.md.
#include "now/orrery_client.h"
#include "packaging/abi/prefix.h"
#include "release/orrery_client.h"

ASSERT_PREFIX(client_def, resume_timeout);
ASSERT_PREFIX(client_message, size);
ASSERT_PREFIX(client_entity, json);
ASSERT_PREFIX(client_input, buttons);
ASSERT_PREFIX(client_wait, timeout_ms);

orr_client *orr_client_open(const orr_client_def *def)
{
    now_client_def now = {.stream_only = true}; // it may count on every snapshot
    COPY_PREFIX(&now, def);
    return (orr_client *)now_client_open(&now);
}

bool orr_client_next(orr_client *client, double seconds, orr_client_message *message)
{
    now_client_message now;
    if (!now_client_next((now_client *)client, seconds, &now))
        return false;
    COPY_PREFIX(message, &now);
    return true;
}

uint32_t orr_client_send_input(orr_client *client, const orr_client_input *input)
{
    now_client_input now = {0};
    COPY_PREFIX(&now, input);
    return now_client_send_input((now_client *)client, &now);
}

bool orr_client_find(const orr_client_message *snapshot, uint32_t id, orr_client_entity *entity)
{
    now_client_message message = {0};
    now_client_entity now;
    COPY_PREFIX(&message, snapshot);
    if (!now_client_find(&message, id, &now))
        return false;
    COPY_PREFIX(entity, &now);
    return true;
}

orr_client_wait orr_client_get_wait(const orr_client *client)
{
    now_client_wait now = now_client_get_wait((const now_client *)client);
    orr_client_wait wait;
    COPY_PREFIX(&wait, &now);
    return wait;
}

void orr_client_close(orr_client *client)
{
    now_client_close((now_client *)client);
}

void orr_client_abandon(orr_client *client)
{
    now_client_abandon((now_client *)client);
}

void orr_client_reconnect(orr_client *client)
{
    now_client_reconnect((now_client *)client);
}

orr_client_state orr_client_get_state(const orr_client *client)
{
    return (orr_client_state)now_client_get_state((const now_client *)client);
}

const char *orr_client_error(const orr_client *client)
{
    return now_client_error((const now_client *)client);
}

uint32_t orr_client_id(const orr_client *client)
{
    return now_client_id((const now_client *)client);
}

bool orr_client_send(orr_client *client, const char *json)
{
    return now_client_send((now_client *)client, json);
}

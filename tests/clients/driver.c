// The C library's driver: see README.md.
#include "clients/c/orrery_client.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct walk {
    double start[3];
    bool started, reported;
} walk;

static const char *text(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
}

static void need_token(orr_client *client, void *settings)
{
    const char *token = text(settings, "next_token");
    puts("< token");
    orr_client_set_token(client, token[0] ? token : NULL);
}

static void report_joins(const cJSON *events)
{
    const cJSON *event;
    cJSON_ArrayForEach(event, events)
    {
        if (strcmp(text(event, "kind"), "join") == 0 && strcmp(text(event, "name"), "ada") != 0)
            printf("< joined %s\n", text(event, "name"));
    }
}

static void report_walk(walk *self, const double at[3])
{
    if (!self->started)
        memcpy(self->start, at, sizeof self->start);
    self->started = true;
    double distance = hypot(hypot(at[0] - self->start[0], at[1] - self->start[1]), at[2] - self->start[2]);
    if (!self->reported && distance > 1) {
        self->reported = true;
        puts("< walked");
    }
}

int main(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    cJSON *settings = cJSON_Parse(getenv("ORRERY_CASE"));
    orr_client *client = orr_client_open(&(orr_client_def){
        .address = text(settings, "address"),
        .name = "ada",
        .token = text(settings, "token"),
        .deltas = true,
        .rejoin = cJSON_IsTrue(cJSON_GetObjectItem(settings, "rejoin")),
        .need_token = text(settings, "next_token") ? need_token : NULL,
        .user = settings,
    });
    walk progress = {0};
    orr_client_message message;
    orr_client_entity me;
    while (orr_client_next(client, ORR_CLIENT_FOREVER, &message)) {
        report_joins(message.events);
        if (message.type == ORR_CLIENT_WELCOME) {
            printf("< welcome %s\n",
                   cJSON_IsTrue(cJSON_GetObjectItem(message.json, "resumed")) ? "resumed" : "new");
            progress = (walk){0};
        } else if (message.type == ORR_CLIENT_SNAPSHOT &&
                   orr_client_find(&message, orr_client_id(client), &me)) {
            report_walk(&progress, me.position);
            orr_client_send_input(client, &(orr_client_input){.move = {0, 1}});
        }
    }
    const char *error = orr_client_error(client);
    printf("< closed %.*s\n", (int)strcspn(error, ":"), error);
    orr_client_close(client);
    cJSON_Delete(settings);
    return 0;
}

// Walks with the client library, whose structs lie between guards that it must not read as members or write
// to.
#include <orrery_client.h>
#include <stdio.h>
#include <string.h>

#define GUARD 0x7f

int main(int argc, char **argv)
{
    struct {
        orr_client_def def;
        char guard1[64];
        orr_client_message message;
        char guard2[64];
        orr_client_entity self;
        char guard3[64];
    } held;
    memset(&held, GUARD, sizeof held);
    held.def = (orr_client_def){.address = argv[argc - 1], .name = "ada"};
    orr_client *client = orr_client_open(&held.def);
    bool walking = false;
    for (int i = 0; i < 600 && !walking && orr_client_next(client, 10, &held.message); i++) {
        if (held.message.type != ORR_CLIENT_SNAPSHOT ||
            !orr_client_find(&held.message, orr_client_id(client), &held.self))
            continue;
        const double *v = held.self.velocity;
        walking = v[0] * v[0] + v[1] * v[1] + v[2] * v[2] > 4 && held.message.ack > 0;
        orr_client_send_input(client, &(orr_client_input){.move = {0, 1}});
    }
    if (walking && orr_client_get_wait(client).socket >= 0 && held.guard2[0] == GUARD &&
        held.guard3[0] == GUARD)
        printf("%s walked\n", held.self.name);
    orr_client_close(client);
}

#include <orrery_client.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    orr_client *client = orr_client_open(&(orr_client_def){argc > 1 ? argv[1] : NULL, "ada", .deltas = true});
    orr_client_message message;
    orr_client_entity me;
    while (orr_client_next(client, ORR_CLIENT_FOREVER, &message)) {
        orr_client_send_input(client, &(orr_client_input){.move = {0, 1}});
        if (orr_client_find(&message, orr_client_id(client), &me))
            printf("%.2f %.2f %.2f\n", me.position[0], me.position[1], me.position[2]);
    }
    fprintf(stderr, "%s\n", orr_client_error(client));
    orr_client_close(client);
}

// Other players' frames are unknown, so they are in the prediction only to be bumped into. Each costs as much
// to step as the player does.
#include "clients/core/prediction.h"

#define KEPT_WALKERS 5
#define MAX_LISTED 64 // more than an exact state has

static uint32_t list(const orr_world *world, orr_kind kind, orr_id ids[MAX_LISTED])
{
    uint32_t count = orr_list_entities(world, kind, ids, MAX_LISTED);
    return count < MAX_LISTED ? count : MAX_LISTED;
}

// Its load, its car or what it stands on would be predicted otherwise without it.
static bool is_involved(const orr_world *world, orr_id id, const orr_id *carriers, uint32_t count)
{
    orr_player player;
    orr_entity ground;
    orr_get_player(world, id, &player);
    while (count-- > 0)
        if (carriers[count] == id)
            return true;
    return player.mode != ORR_WALKING ||
           (orr_get_entity(world, player.ground, &ground) && ground.kind != ORR_STATIC);
}

void core_thin_crowd(orr_world *world, orr_id player)
{
    orr_id players[MAX_LISTED];
    uint32_t count = list(world, ORR_PLAYER, players);
    orr_entity own;
    orr_entity other;
    if (count <= 1 + KEPT_WALKERS || !orr_get_entity(world, player, &own))
        return;
    orr_id carriers[MAX_LISTED];
    uint32_t bodies = list(world, ORR_BODY, carriers);
    for (uint32_t i = 0; i < bodies; i++)
        carriers[i] = orr_get_entity(world, carriers[i], &other) ? other.carrier : 0;
    double distances[MAX_LISTED];
    for (uint32_t i = 0; i < count; i++)
        distances[i] =
            orr_get_entity(world, players[i], &other) ? length(sub(other.position, own.position)) : 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t nearer = 0;
        for (uint32_t j = 0; j < count; j++)
            nearer += distances[j] < distances[i];
        if (nearer > KEPT_WALKERS && !is_involved(world, players[i], carriers, bodies))
            orr_apply(world, &(orr_command){.type = ORR_DESPAWN, .entity = players[i]}, NULL);
    }
}

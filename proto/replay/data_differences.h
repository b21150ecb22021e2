// Differences in the state that lies outside the hash: game data, names, looks and definitions. Only
// keyframes and dumps hold it.
#pragma once

#include "proto/replay/differences.h"

// In the game data of the room and of each entity.
void find_data_differences(difference_list *list, const cJSON *a, const cJSON *b);

// In names, looks, the count of events and, unless one is a dump, each entity's definition.
void find_description_differences(difference_list *list, const cJSON *a, const cJSON *b);

// The definitions that exported entities and scenery use. A mesh is sent only to a world that lacks it.
#pragma once

#include "sim/state/definitions.h"
#include "sim/world/image.h"

void export_definition(byte_writer *writer, const definition *d, orr_knowledge known);

// Reads a count and that many. ORR_STALE if one names a mesh that the world lacks.
orr_status import_definitions(byte_reader *reader, orr_world *world, definition_list *list, orr_error *error);

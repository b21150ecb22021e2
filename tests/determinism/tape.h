// A tape is every call that a match made to the simulation, in the simulation's own byte format, so that a
// machine with no JSON parser can repeat the match. Each entry is a one-byte tag and then its fields. Bytes
// follow their count, and a text's include its zero.
#pragma once

typedef enum tape_tag {
    TAPE_WORLD = 'w',   // a world's definition; the first entry
    TAPE_COMMAND = 'c', // a command, 1 and a definition or else 0, a count of first values, those, and the id
    TAPE_STEP = 's',    // a count, that many inputs, and the hash after the step
    TAPE_IMAGE = 'i',   // a size and that many bytes: the world as it is, from which the tape goes on
    TAPE_RULES = 'r',   // fuel, a module, a count, and that many templates: a name and a definition
    TAPE_VALUES = 'v',  // an entity, a field with its numbers, and the status that setting them gave
    TAPE_EVENT = 'e',   // which event, entity, other, amount, vector, a text, and the status
} tape_tag;

// PNG height maps: whatever is accepted is whole rows, within the limit.
#include "proto/assets/height_map.h"

#include <stdlib.h>

static uint32_t crc_of(const uint8_t *bytes, size_t size)
{
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size * 8; i++)
        crc = (crc ^ (uint32_t)(bytes[i / 8] >> i % 8)) & 1 ? crc >> 1 ^ 0xedb88320 : crc >> 1;
    return ~crc;
}

// Without this, nearly every mutation would end at a chunk's checksum.
static void mend_checksums(uint8_t *bytes, size_t size)
{
    for (size_t at = 8, length; at + 12 <= size; at += length + 12) {
        length = (size_t)bytes[at] << 24 | (size_t)bytes[at + 1] << 16 | (size_t)bytes[at + 2] << 8 |
                 bytes[at + 3];
        if (length > size - at - 12)
            return;
        uint32_t crc = crc_of(bytes + at + 4, length + 4);
        for (size_t i = 0; i < 4; i++)
            bytes[at + 8 + length + i] = (uint8_t)(crc >> (24 - 8 * i));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    json_error error;
    arena memory = {0};
    orr_terrain_def terrain = {0};
    uint8_t *mended = arena_copy(&memory, bytes, size, 1);
    mend_checksums(mended, size);
    bool parsed = height_map_parse(mended, size, &terrain, &memory, &error);
    if (parsed ? terrain.sample_count % terrain.columns || terrain.sample_count > ORR_MAX_HEIGHT_MAP_SAMPLES
               : !error.message[0])
        abort();
    arena_free(&memory);
    return 0;
}

#include "sim/math/mix.h"
#include "sim/state/codec.h"
#include "sim/world/world.h"

// A row has no padding, so on a little-endian machine it already is its portable bytes.
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
static const unsigned char *row_words(const orr_record *record, const void *row, uint64_t *words)
{
    (void)record;
    (void)words;
    return row;
}
#else
static const unsigned char *row_words(const orr_record *record, const void *row, uint64_t *words)
{
    unsigned char bytes[MAX_ROW_SIZE];
    byte_writer writer = {bytes, sizeof bytes, 0};
    write_record(&writer, record, row);
    byte_reader reader = {bytes, writer.size, 0, false};
    for (size_t i = 0; i < writer.size / 8; i++)
        words[i] = read_unsigned(&reader, 8);
    return (const unsigned char *)words;
}
#endif

// Each word is scrambled with its place and the results are added, so no word waits for the one before.
static inline uint64_t hash_words(const orr_record *record, uint64_t head_mask, const void *row,
                                  uint64_t place)
{
    uint64_t buffer[MAX_ROW_SIZE / 8], word;
    const unsigned char *words = row_words(record, row, buffer);
    memcpy(&word, words, sizeof word);
    uint64_t sum = scramble((word & head_mask) ^ (place += GOLDEN_STEP));
    for (uint32_t at = sizeof word; at < record->size; at += sizeof word) {
        memcpy(&word, words + at, sizeof word);
        sum += scramble(word ^ (place += GOLDEN_STEP));
    }
    return sum;
}

// The index of a definition is left out, since worlds may number theirs differently.
static uint64_t head_mask_of(table_id id)
{
    return has_definitions(id) ? UINT32_MAX : UINT64_MAX;
}

uint64_t hash_row(table_id id, const void *row, uint64_t seed)
{
    return hash_words(orr_get_table(id)->record, head_mask_of(id), row, seed);
}

uint64_t table_hash(orr_world *world, table_id id)
{
    uint64_t sum = row_count(world, id);
    if (is_scenery(id))
        return sum + sync_scenery(world, id).rows;
    const orr_record *record = orr_get_table(id)->record;
    uint64_t head_mask = head_mask_of(id), stride = record->size / 8 * GOLDEN_STEP;
    const unsigned char *row = world->tables[id].rows;
    for (uint32_t i = 0; i < row_count(world, id); i++, row += record->size)
        sum += hash_words(record, head_mask, row, i * stride);
    return sum;
}

uint64_t orr_hash_tables(orr_world *world, uint64_t *hashes)
{
    uint64_t whole = 0;
    for (table_id id = 0; id < TABLE_COUNT; id++) {
        hashes[id] = table_hash(world, id);
        whole = mix(whole, hashes[id]);
    }
    return whole;
}

uint64_t orr_hash(orr_world *world)
{
    uint64_t hashes[TABLE_COUNT];
    return orr_hash_tables(world, hashes);
}

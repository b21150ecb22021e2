#include "proto/assets/file.h"
#include "proto/assets/height_map.h"
#include "proto/scenario/parts.h"

#include <stdlib.h>
#include <string.h>

static bool load_height_map(const part_reader *in, const cJSON *file, orr_terrain_def *terrain)
{
    char *path = asset_path(in, file);
    if (!path)
        return false;
    json_error cause;
    byte_buffer contents;
    bool loaded = (read_file(path, &contents, &cause) &&
                   height_map_parse(contents.bytes, contents.size, terrain, in->memory, &cause)) ||
                  asset_fail(in, file, path, &cause);
    free(contents.bytes);
    free(path);
    return loaded;
}

static bool unpack_samples(const part_reader *in, const cJSON *value, orr_terrain_def *terrain)
{
    byte_buffer packed = {0};
    bool valid = decode_base64(value->valuestring, &packed) && packed.size % 2 == 0;
    uint16_t *samples = arena_allocate(in->memory, packed.size / 2, sizeof *samples);
    const unsigned char *bytes = (const unsigned char *)packed.bytes;
    for (size_t i = 0; i < packed.size / 2; i++)
        samples[i] = (uint16_t)(bytes[2 * i] | bytes[2 * i + 1] << 8);
    terrain->samples = samples;
    terrain->sample_count = (uint32_t)(packed.size / 2);
    free(packed.bytes);
    return valid || json_fail(in->json, value, "must be base64 of little-endian 16-bit numbers");
}

static bool read_height_map(const part_reader *in, const cJSON *value, orr_terrain_def *terrain)
{
    static const orr_field listed = {.type = ORR_U16,
                                     .flags = ORR_FIELD_LIST,
                                     .offset = offsetof(orr_terrain_def, samples),
                                     .count_offset = offsetof(orr_terrain_def, sample_count),
                                     .count = ORR_MAX_HEIGHT_MAP_SAMPLES,
                                     .max = UINT16_MAX};
    if (cJSON_IsString(value))
        return load_height_map(in, value, terrain);
    const json_reader *json = in->json;
    const cJSON *samples = json_get(value, "samples");
    return json_check_keys(json, value, WORDS("columns", "samples")) &&
           json_require(json, value, "columns") && json_require(json, value, "samples") &&
           json_read_u32(json, json_get(value, "columns"), 1, ORR_MAX_HEIGHT_MAP_SAMPLES,
                         &terrain->columns) &&
           (cJSON_IsString(samples) ? unpack_samples(in, samples, terrain)
                                    : json_read_field(json, samples, &listed, terrain, in->memory));
}

static bool read_terrain(const part_reader *in, const cJSON *object, orr_terrain_def *terrain)
{
    if (!object)
        return true;
    spelled_record spelled;
    const cJSON *map = json_get(object, "height_map");
    terrain->type = map ? ORR_TERRAIN_HEIGHT_MAP : ORR_TERRAIN_NOISE;
    if (!json_read_record(in->json, object, spell_terrain(&spelled), WORDS("height_map"), terrain, NULL))
        return false;
    if (terrain->type != ORR_TERRAIN_HEIGHT_MAP)
        return !map || json_fail(in->json, map, "is only for terrain of the type \"height_map\"");
    return json_require(in->json, object, "height_map") && read_height_map(in, map, terrain);
}

static bool check_unique(const part_reader *in, const cJSON *name, const planet_label *labels, uint32_t index)
{
    for (uint32_t i = 0; name && i < index; i++)
        if (labels[i].name && strcmp(labels[i].name, name->valuestring) == 0)
            return json_fail(in->json, name, "planets[%u] is named \"%s\" too", i, labels[i].name);
    return true;
}

static bool read_planet(const part_reader *in, const cJSON *object, orr_planet_def *planet,
                        planet_label *label)
{
    spelled_record spelled;
    *planet = orr_default_planet_def();
    return json_read_record(in->json, object, spell_planet(&spelled), WORDS("name", "terrain", LOOKS_KEYS),
                            planet, NULL) &&
           json_require(in->json, object, "radius") &&
           name_read(in, json_get(object, "name"), &label->name) && looks_read(in, object, &label->looks) &&
           read_terrain(in, json_get(object, "terrain"), &planet->terrain);
}

bool planets_read(const part_reader *in, const cJSON *list, scenario *plan)
{
    if (!json_read_array(in->json, list, 1, ORR_MAX_PLANETS, &plan->world.planet_count))
        return false;
    orr_planet_def *planets = arena_allocate(in->memory, plan->world.planet_count, sizeof *planets);
    plan->world.planets = planets;
    plan->planet_labels = arena_allocate(in->memory, plan->world.planet_count, sizeof *plan->planet_labels);
    uint32_t index = 0;
    for (const cJSON *item = list->child; item; item = item->next, index++)
        if (!read_planet(in, item, &planets[index], &plan->planet_labels[index]) ||
            !check_unique(in, json_get(item, "name"), plan->planet_labels, index))
            return false;
    return true;
}

static void write_height_map(json_writer *out, const orr_terrain_def *terrain)
{
    unsigned char *packed = allocate(terrain->sample_count, 2);
    for (size_t i = 0; i < terrain->sample_count; i++) {
        packed[2 * i] = terrain->samples[i] & 0xff;
        packed[2 * i + 1] = terrain->samples[i] >> 8;
    }
    byte_buffer text = encode_base64(packed, (size_t)terrain->sample_count * 2);
    json_begin_object(out, "height_map");
    json_uint(out, "columns", terrain->columns);
    json_string(out, "samples", text.bytes);
    json_end_object(out);
    free(text.bytes);
    free(packed);
}

static void write_terrain(json_writer *out, const orr_terrain_def *terrain)
{
    spelled_record spelled;
    json_begin_object(out, "terrain");
    json_fields(out, spell_terrain(&spelled), terrain, NULL);
    if (terrain->type == ORR_TERRAIN_HEIGHT_MAP)
        write_height_map(out, terrain);
    json_end_object(out);
}

void planets_write(json_writer *out, const scenario *plan)
{
    spelled_record spelled;
    json_begin_array(out, "planets");
    for (uint32_t i = 0; i < plan->world.planet_count; i++) {
        const orr_planet_def *planet = &plan->world.planets[i];
        json_begin_object(out, NULL);
        labels_write(out, plan->planet_labels[i].name, plan->planet_labels[i].looks, NULL);
        json_fields(out, spell_planet(&spelled), planet, NULL);
        if (planet->terrain.type != ORR_TERRAIN_NONE)
            write_terrain(out, &planet->terrain);
        json_end_object(out);
    }
    json_end_array(out);
}

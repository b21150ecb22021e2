// Wavefront OBJ: vertices, faces, and the names of objects and groups. The rest only affects looks.
#include "proto/assets/mesh.h"
#include "proto/base/memory.h"

#include <stdlib.h>
#include <string.h>

#define MAX_CORNERS 1024
#define SPACE " \t\f\v"

typedef struct obj_reader {
    size_t object;                  // the parts that are open
    size_t first_group, last_group; // or 0
    triangle_mesh *mesh;
    json_error *error;
} obj_reader;

static bool read_vertex(obj_reader *reader, char *rest)
{
    double xyz[3];
    for (int i = 0; i < 3; i++) {
        char *word = strtok_r(rest, SPACE, &rest), *end;
        if (!word)
            return json_error_set(reader->error, ORR_INVALID, "a vertex needs three numbers");
        char *comma = strchr(word, ','); // some exporters follow the locale
        if (comma && comma[1])
            *comma = '.';
        xyz[i] = strtod(word, &end);
        if (*end)
            return json_error_set(reader->error, ORR_INVALID, "\"%.40s\" is not a number", word);
    }
    return mesh_add_point(reader->mesh, (orr_vec3){xyz[0], xyz[1], xyz[2]}, reader->error);
}

// "7", "7/2", "7//3" or "7/2/3". A negative number counts back from the last vertex so far.
static bool read_corner(obj_reader *reader, const char *word, uint32_t *corner)
{
    char *end;
    long number = strtol(word, &end, 10), count = (long)reader->mesh->point_count;
    if (end == word || (*end && *end != '/'))
        return json_error_set(reader->error, ORR_INVALID, "\"%.40s\" is not a vertex's number", word);
    if (number == 0 || number > count || number < -count)
        return json_error_set(reader->error, ORR_INVALID,
                              "a face uses vertex %ld, but %ld come before it, counted from 1", number,
                              count);
    *corner = (uint32_t)(number < 0 ? count + number : number - 1);
    return true;
}

static bool read_face(obj_reader *reader, char *rest)
{
    uint32_t corners[MAX_CORNERS];
    size_t count = 0;
    for (const char *word; (word = strtok_r(rest, SPACE, &rest)); count++) {
        if (count == MAX_CORNERS)
            return json_error_set(reader->error, ORR_INVALID,
                                  "a face has more than %d corners; triangulate it", MAX_CORNERS);
        if (!read_corner(reader, word, &corners[count]))
            return false;
    }
    if (count < 3)
        return json_error_set(reader->error, ORR_INVALID, "a face needs three corners");
    return mesh_add_polygon(reader->mesh, corners, count, reader->error);
}

static char *trim(char *name)
{
    size_t length = strlen(name);
    while (length && strchr(SPACE, name[length - 1]))
        name[--length] = '\0';
    return name + strspn(name, SPACE);
}

static void end_groups(obj_reader *reader)
{
    for (size_t part = reader->first_group; part <= reader->last_group; part++)
        mesh_end_part(reader->mesh, part);
    reader->first_group = reader->last_group = 0;
}

// The format makes each word a group. Many exporters write one name with spaces in it, so that counts too.
static void begin_groups(obj_reader *reader, char *names)
{
    end_groups(reader);
    names = names ? trim(names) : NULL;
    reader->first_group = reader->last_group = mesh_begin_part(reader->mesh, names);
    if (names && strpbrk(names, SPACE))
        for (const char *name; (name = strtok_r(names, SPACE, &names));)
            reader->last_group = mesh_begin_part(reader->mesh, name);
}

static void begin_object(obj_reader *reader, char *name)
{
    end_groups(reader);
    mesh_end_part(reader->mesh, reader->object);
    reader->object = mesh_begin_part(reader->mesh, name ? trim(name) : NULL);
}

static bool read_statement(obj_reader *reader, char *line)
{
    line[strcspn(line, "#")] = '\0';
    char *rest;
    const char *keyword = strtok_r(line, SPACE, &rest);
    if (!keyword || keyword[1])
        return true;
    if (*keyword == 'o')
        begin_object(reader, rest);
    else if (*keyword == 'g')
        begin_groups(reader, rest);
    return *keyword == 'v' ? read_vertex(reader, rest) : *keyword != 'f' || read_face(reader, rest);
}

// Ends the line, joined to those that a backslash continues it on, and returns where the next begins.
static char *cut_line(char *line, uint32_t *number)
{
    char *end = line + strcspn(line, "\n");
    bool comment = memchr(line, '#', (size_t)(end - line));
    for (++*number; *end && end > line && end[-1] == '\\' && !comment; ++*number) {
        end[-1] = end[0] = ' ';
        end += strcspn(end, "\n");
    }
    char *next = *end ? end + 1 : end;
    *end = '\0';
    return next;
}

bool obj_parse(const mesh_source *source, triangle_mesh *mesh, json_error *error)
{
    if (strlen(source->bytes) != source->size)
        return json_error_set(error, ORR_INVALID, "it is not OBJ, glTF or GLB");
    if (source->suffixes || source->colliders)
        return json_error_set(error, ORR_INVALID, "\"%s\" is only for glTF and GLB",
                              source->suffixes ? "suffixes" : "colliders");
    obj_reader reader = {.mesh = mesh, .error = error};
    char *text = copy_text(source->bytes);
    uint32_t number = 0;
    bool read = true;
    for (char *line = text, *next; read && *line; line = next) {
        next = cut_line(line, &number);
        read = read_statement(&reader, line);
    }
    begin_object(&reader, NULL);
    if (!read)
        error->line = number;
    free(text);
    return read;
}

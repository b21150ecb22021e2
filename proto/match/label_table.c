#include "proto/match/label_table.h"

#include "proto/base/memory.h"
#include "proto/base/search.h"

#include <stdlib.h>
#include <string.h>

// Of the first label whose id is not lower.
static size_t find_index(const label_table *list, orr_id id)
{
    return lower_bound(list->items, list->count, sizeof *list->items, id);
}

match_label *label_table_find(const label_table *list, orr_id id)
{
    size_t index = find_index(list, id);
    return index < list->count && list->items[index].id == id ? &list->items[index] : NULL;
}

void replace_text(const char **owned, const char *text)
{
    char *copy = copy_text(text);
    free((char *)*owned);
    *owned = copy;
}

static void release(label_table *list, match_label *label)
{
    if (label->name && name_table_get(&list->names, label->name) == label->id)
        name_table_remove(&list->names, label->name);
    replace_text(&label->name, NULL);
    replace_text(&label->ticket, NULL);
    replace_text(&label->looks, NULL);
    replace_text(&label->data, NULL);
    replace_text(&label->claims, NULL);
    replace_text(&label->team, NULL);
    replace_text(&label->private_data, NULL);
}

void label_table_put(label_table *list, const match_label *label)
{
    match_label copy = {label->id,
                        label->joined,
                        copy_text(label->name),
                        copy_text(label->ticket),
                        copy_text(label->looks),
                        copy_text(label->data),
                        copy_text(label->claims),
                        copy_text(label->team),
                        copy_text(label->private_data),
                        label->private_change};
    size_t index = find_index(list, copy.id);
    if (label_table_find(list, copy.id)) {
        release(list, &list->items[index]);
    } else {
        list->items = grow_array(list->items, &list->capacity, list->count + 1, sizeof copy);
        memmove(list->items + index + 1, list->items + index, (list->count++ - index) * sizeof copy);
    }
    list->items[index] = copy;
    if (copy.name && !copy.joined)
        name_table_set(&list->names, copy.name, copy.id);
}

void label_table_remove(label_table *list, orr_id id)
{
    match_label *label = label_table_find(list, id);
    if (!label)
        return;
    release(list, label);
    list->count--;
    memmove(label, label + 1, (size_t)(list->items + list->count - label) * sizeof *label);
}

void label_table_clear(label_table *list)
{
    name_table_free(&list->names);
    for (size_t i = 0; i < list->count; i++)
        release(list, &list->items[i]);
    free(list->items);
    *list = (label_table){0};
}

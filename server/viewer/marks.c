#include "server/viewer/marks.h"

#include <stdlib.h>
#include <string.h>

const char *const mark_kind_names[MARK_KIND_COUNT] = {"fault",   "jump",   "message", "print",
                                                      "command", "frames", "event",   "hit"};

bool marks_add(mark_list *list, mark added)
{
    if (list->counts[added.kind] == MARKS_KEPT)
        return false;
    list->counts[added.kind]++;
    added.text = arena_text(&list->texts, added.text);
    list->marks = grow_array(list->marks, &list->capacity, list->count + 1, sizeof added);
    list->marks[list->count++] = added;
    return true;
}

void marks_free(mark_list *list)
{
    free(list->marks);
    free(list->matches);
    arena_free(&list->texts);
}

static bool passes(const mark *one, const mark_filter *filter)
{
    return !(filter->hidden >> one->kind & 1) &&
           (!filter->entity || one->entity == filter->entity || one->other == filter->entity) &&
           (!filter->text[0] || strcasestr(one->text, filter->text));
}

static void search(mark_list *list, const mark_filter *filter)
{
    const mark_filter *last = &list->filter;
    if (filter->hidden != last->hidden || filter->entity != last->entity ||
        strcmp(filter->text, last->text) != 0)
        list->match_count = list->searched = 0;
    list->filter = *filter;
    for (; list->searched < list->count; list->searched++) {
        if (!passes(&list->marks[list->searched], filter))
            continue;
        list->matches =
            grow_array(list->matches, &list->match_capacity, list->match_count + 1, sizeof *list->matches);
        list->matches[list->match_count++] = (uint32_t)list->searched;
    }
}

static const mark *match_at(const mark_list *list, size_t index)
{
    return &list->marks[list->matches[index]];
}

static size_t matches_before(const mark_list *list, uint64_t tick)
{
    size_t low = 0, high = list->match_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (match_at(list, middle)->tick < tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void write_mark(json_writer *out, const char *key, const mark *one)
{
    json_begin_object(out, key);
    json_uint(out, "tick", one->tick);
    json_string(out, "kind", mark_kind_names[one->kind]);
    json_uint(out, "entity", one->entity);
    json_string(out, "text", one->text);
    json_end_object(out);
}

// One mark stands for each stretch of ticks that has any.
static void write_bar(json_writer *out, const mark_list *list)
{
    size_t count = list->match_count;
    uint64_t width =
        count ? (match_at(list, count - 1)->tick - match_at(list, 0)->tick) / MARKS_ON_BAR + 1 : 1;
    json_begin_array(out, "bar");
    for (size_t i = 0; i < count;) {
        const mark *shown = match_at(list, i);
        for (uint64_t end = shown->tick + width; i < count && match_at(list, i)->tick < end; i++)
            shown = match_at(list, i)->kind < shown->kind ? match_at(list, i) : shown;
        write_mark(out, NULL, shown);
    }
    json_end_array(out);
}

void marks_write(json_writer *out, mark_list *list, const marks_request *request)
{
    search(list, &request->filter);
    size_t count = list->match_count, before = matches_before(list, request->tick);
    size_t after = matches_before(list, request->tick + 1),
           last_page = count ? (count - 1) / MARKS_IN_PAGE : 0;
    uint64_t page = request->page ? request->page - 1 : before / MARKS_IN_PAGE;
    size_t first = (page < last_page ? (size_t)page : last_page) * MARKS_IN_PAGE;
    json_uint(out, "count", count);
    json_uint(out, "first", first);
    json_begin_array(out, "marks");
    for (size_t i = first; i < count && i < first + MARKS_IN_PAGE; i++)
        write_mark(out, NULL, match_at(list, i));
    json_end_array(out);
    if (before > 0)
        write_mark(out, "previous", match_at(list, before - 1));
    if (after < count)
        write_mark(out, "next", match_at(list, after));
    write_bar(out, list);
}

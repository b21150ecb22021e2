#include "proto/replay/remarks.h"

#include "proto/base/search.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void add_remark(json_writer *remarks, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (remarks->size)
        json_append(remarks, "; ", 2);
    json_append(remarks, text, strlen(text));
}

frame_note note_of(const log_tick *tick, orr_id player)
{
    const tick_notes *notes = &tick->notes;
    size_t at = lower_bound(notes->frames, notes->frame_count, sizeof *notes->frames, player);
    return at < notes->frame_count && notes->frames[at].entity == player ? notes->frames[at]
                                                                         : (frame_note){0};
}

static const char *button_name(uint32_t bit, const button_names *buttons)
{
    static const char *const fixed[] = {"jump", "interact", "handbrake"};
    if (bit < COUNT_OF(fixed))
        return fixed[bit];
    uint32_t game = bit - ORR_FIRST_GAME_BUTTON_BIT;
    return game < ORR_GAME_BUTTON_COUNT && buttons->names[game] ? buttons->names[game] : "a game button";
}

void remark_on_presses(json_writer *remarks, uint32_t pressed, const button_names *buttons)
{
    for (uint32_t bit = 0; pressed; bit++, pressed >>= 1)
        if (pressed & 1)
            add_remark(remarks, "%s pressed", button_name(bit, buttons));
}

void remark_on_frames(json_writer *remarks, const player_summary *player, const frame_note *note,
                      const button_names *buttons)
{
    if (note->repeated && player->repeats_so_far == 1)
        add_remark(remarks, "no frame had come, so the last repeats");
    if (player->ended_gap)
        add_remark(remarks, "frames are back after a gap of %" PRIu64, player->ended_gap);
    if (note->merged)
        add_remark(remarks, "%u merged", note->merged);
    if (note->late_by)
        add_remark(remarks, "%u late, by %s%u tick%s", note->late, note->late > 1 ? "up to " : "",
                   note->late_by, note->late_by > 1 ? "s" : "");
    else if (note->late)
        add_remark(remarks, "%u late", note->late);
    for (uint32_t bit = 0, lost = note->lost_presses; lost; bit++, lost >>= 1)
        if (lost & 1)
            add_remark(remarks, "a second press of %s was lost", button_name(bit, buttons));
}

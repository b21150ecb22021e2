// Any bytes as a log or a dump: read, summarised, played, sought in, clipped, mended and compared.
#include "proto/log/torn_start.h"
#include "proto/replay/clip.h"
#include "proto/replay/compare.h"
#include "proto/replay/deep_messages.h"
#include "proto/replay/summary.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_STEPS 12

static void summarise(const char *path)
{
    json_error error;
    log_reader *reader = log_reader_open(path, &error);
    if (!reader)
        return;
    log_summary summary = {0};
    do
        summary_add(&summary, log_reader_tick(reader));
    while (log_reader_next(reader, &error) == READ_OK);
    summary_free(&summary);
    log_backlog backlog = {0};
    log_reader_backlog(reader, &backlog, &error);
    backlog_free(&backlog);
    log_reader_close(reader);
}

static void play_and_clip(const char *path)
{
    json_error error;
    playback *play = playback_open(path, &error);
    if (!play)
        return;
    for (int i = 0; i < MAX_STEPS && playback_step(play, &error) == PLAYBACK_STEPPED; i++)
        continue;
    uint64_t first = log_reader_header(playback_reader(play))->first_tick;
    playback_seek(play, first + 3, &error);
    playback_seek(play, first, &error);
    clip *cut = clip_begin(play, first + 1, "/dev/null", false, &error);
    while (cut && clip_copy_tick(cut, &error) == READ_OK)
        continue;
    if (cut)
        clip_end(cut, true, &error);
    playback_close(play);
}

// A mended copy needs no more mending.
static void mend(const char *path)
{
    json_error error;
    line_source *source = source_open(path, &error);
    if (source && has_deep_message(source)) {
        FILE *to = fdopen(memfd_create("mended", 0), "w");
        if (!to)
            abort();
        copy_without_deep_values(source, to, &error);
        fflush(to);
        char copy[32];
        snprintf(copy, sizeof copy, "/proc/self/fd/%d", fileno(to));
        line_source *mended = source_open(copy, &error);
        if (mended && !source_is_compressed(mended) && has_deep_message(mended))
            abort();
        source_close(mended);
        fclose(to);
    }
    source_close(source);
}

// The second copy has one digit changed, so that there is something to find.
static void compare_with_neighbour(const char *const paths[2], int second, const uint8_t *data, size_t size)
{
    static comparison result;
    json_error error;
    size_t at = size - size / 4;
    while (at < size && (data[at] < '1' || data[at] > '8'))
        at++;
    if (at < size && pwrite(second, &(char){(char)(data[at] + 1)}, 1, (off_t)at) != 1)
        abort();
    compare_files(paths, (compare_extent)(size % 3), NULL, NULL, &result, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int files[2];
    char paths[2][32];
    for (int i = 0; i < 2; i++) {
        files[i] = memfd_create("log", 0);
        if (files[i] < 0 || write(files[i], data, size) != (ssize_t)size)
            abort();
        snprintf(paths[i], sizeof paths[i], "/proc/self/fd/%d", files[i]);
    }
    log_is_torn_start(paths[0]);
    summarise(paths[0]);
    play_and_clip(paths[0]);
    mend(paths[0]);
    compare_with_neighbour((const char *[]){paths[0], paths[1]}, files[1], data, size);
    close(files[0]);
    close(files[1]);
    return 0;
}

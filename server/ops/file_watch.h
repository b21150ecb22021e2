// Notices saves to a set of files. It looks at paths and holds none open, so a save by rename, a link that is
// pointed elsewhere, a file that is yet to be made and a network mount all work alike.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Start from zeroes.
typedef struct file_watch {
    struct watched_file *files;
    size_t count, capacity;
    unsigned looks_to_go; // until the last change counts as a finished save, or 0
} file_watch;

// Call before the file is read, so that no save can slip between the two.
void file_watch_add(file_watch *watch, const char *path);
void file_watch_clear(file_watch *watch);

// Call ten times a second. True once after each save, when no file has changed for two looks.
bool file_watch_poll(file_watch *watch);

// The system calls on a log that is being written. Each may block for as long as its disk or pipe does.
#pragma once

#include "proto/json/reader.h"

// Each returns a descriptor that holds the file's lock, or -1. A device or a pipe is written to without
// `overwrite`.
int log_file_create(const char *path, bool overwrite, json_error *error);
int log_file_reopen(const char *path, json_error *error);

// Returns how many bytes were written: fewer than `size` only on a failure, which is in errno.
size_t log_file_write(int file, const char *bytes, size_t size);

// Sets an error that names the path. Always false.
bool log_file_fail(const char *path, const char *reason, json_error *error);

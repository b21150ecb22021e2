// Records as bytes: field by field, little-endian, with a count before each list.
#pragma once

#include "sim/orrery.h"

// Goes on counting past its capacity, so that one pass with none measures.
typedef struct byte_writer {
    unsigned char *bytes;
    size_t capacity, size;
} byte_writer;

// After a failure every read gives zero.
typedef struct byte_reader {
    const unsigned char *bytes;
    size_t size, at;
    bool failed;
    bool no_memory; // was why
} byte_reader;

void write_unsigned(byte_writer *writer, uint64_t value, uint32_t size);
uint64_t read_unsigned(byte_reader *reader, uint32_t size);

void write_record(byte_writer *writer, const orr_record *record, const void *value);
// `value` starts as its defaults, with empty lists. Its lists are allocated: release it, whether or not the
// reader failed.
void read_record(byte_reader *reader, const orr_record *record, void *value);
void release_record(const orr_record *record, void *value);

// Gives `copy` lists of its own, and zeroes wherever no field lies. Release it, even after a failure.
bool copy_record(const orr_record *record, const void *value, void *copy);
bool records_equal(const orr_record *record, const void *a, const void *b);
uint64_t hash_record(const orr_record *record, const void *value);

#include "proto/assets/height_map.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

// Whatever must survive libpng's longjmp.
typedef struct png_job {
    const unsigned char *bytes;
    size_t left;
    json_error *error;
    unsigned char *pixels; // 16 bits a channel, big-endian
    uint32_t width, height, channels;
} png_job;

static void on_error(png_structp png, png_const_charp message)
{
    png_job *job = png_get_error_ptr(png);
    json_error_set(job->error, ORR_INVALID, "cannot read the PNG: %s", message);
    png_longjmp(png, 1);
}

// Warnings are about colour profiles and other chunks that don't hold heights.
static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static void on_read(png_structp png, png_bytep bytes, size_t size)
{
    png_job *job = png_get_io_ptr(png);
    if (size > job->left)
        png_error(png, "the file is cut short");
    memcpy(bytes, job->bytes, size);
    job->bytes += size;
    job->left -= size;
}

static bool read_pixels(png_structp png, png_infop info, png_job *job)
{
    png_set_read_fn(png, job, on_read);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    job->width = png_get_image_width(png, info);
    job->height = png_get_image_height(png, info);
    if ((uint64_t)job->width * job->height > ORR_MAX_HEIGHT_MAP_SAMPLES)
        return json_error_set(job->error, ORR_INVALID, "%u by %u pixels is more than the limit of %d in all",
                              job->width, job->height, ORR_MAX_HEIGHT_MAP_SAMPLES);
    png_set_expand_16(png);
    png_set_strip_alpha(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    job->channels = png_get_channels(png, info);
    size_t row_size = png_get_rowbytes(png, info);
    job->pixels = allocate(job->height, row_size);
    for (int pass = 0; pass < passes; pass++)
        for (uint32_t row = 0; row < job->height; row++)
            png_read_row(png, job->pixels + row * row_size, NULL);
    return true;
}

static bool catch_errors(png_structp png, png_infop info, png_job *job)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    return read_pixels(png, info, job);
}

static void keep_samples(const png_job *job, orr_terrain_def *terrain, arena *memory)
{
    uint32_t count = job->width * job->height;
    uint16_t *samples = arena_allocate(memory, count, sizeof *samples);
    const unsigned char *channel = job->pixels;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t sum = 0;
        for (uint32_t c = 0; c < job->channels; c++, channel += 2)
            sum += (uint32_t)channel[0] << 8 | channel[1];
        samples[i] = (uint16_t)(job->channels > 1 ? sum / job->channels : sum);
    }
    terrain->samples = samples;
    terrain->sample_count = count;
    terrain->columns = job->width;
}

bool height_map_parse(const void *bytes, size_t size, orr_terrain_def *terrain, arena *memory,
                      json_error *error)
{
    if (size < 8 || png_sig_cmp(bytes, 0, 8) != 0)
        return json_error_set(error, ORR_INVALID, "not a PNG file; save the height map as 16-bit grey PNG");
    png_job job = {.bytes = bytes, .left = size, .error = error};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &job, on_error, on_warning);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    bool read =
        info ? catch_errors(png, info, &job) : json_error_set(error, ORR_NO_MEMORY, "libpng did not start");
    png_destroy_read_struct(&png, &info, NULL);
    if (read)
        keep_samples(&job, terrain, memory);
    free(job.pixels);
    return read;
}

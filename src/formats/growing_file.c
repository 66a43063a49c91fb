#include "formats/growing_file.h"

#include <string.h>

#include "formats/unpack.h"
#include "recording/rotation.h"

void hf_growing_file_close_source(hf_growing_file *growing)
{
    hf_source_close(growing->source);
    growing->source = NULL;
}

void hf_growing_file_drop(hf_growing_file *growing)
{
    hf_growing_file_close_source(growing);
    hf_file_close(growing->file);
    growing->file = NULL;
}

void hf_growing_file_deinit(hf_growing_file *growing)
{
    hf_growing_file_drop(growing);
    for (size_t index = 0; index < growing->successors.count; index++)
        hf_file_close(growing->successors.items[index]);
    hf_vector_deinit(&growing->successors);
}

static hf_error *read_start(hf_file *file, uint8_t start[HF_CHUNK_HEADER_BYTES], bool *is_whole_out)
{
    size_t length;
    HF_TRY(hf_file_read_at(file, 0, start, HF_CHUNK_HEADER_BYTES, &length));
    *is_whole_out = length == HF_CHUNK_HEADER_BYTES;
    return NULL;
}

static bool begins_between(hf_file *file, const uint8_t *earlier, const uint8_t *later)
{
    uint8_t start[HF_CHUNK_HEADER_BYTES];
    hf_chunk_header headers[3];
    bool is_whole = false;
    hf_error_destroy(read_start(file, start, &is_whole));
    return is_whole && hf_chunk_header_parse(earlier, &headers[0]) && hf_chunk_header_parse(start, &headers[1]) &&
           hf_chunk_header_parse(later, &headers[2]) && headers[0].time < headers[1].time &&
           headers[1].time < headers[2].time;
}

static hf_error *add_missed_part(hf_growing_file *growing, const uint8_t *next_start)
{
    hf_buffer path = {0};
    hf_file *file = NULL;
    hf_rotation_older_path(growing->path, &path);
    if (hf_path_kind_of(hf_buffer_text(&path)) == HF_PATH_FILE)
        hf_error_destroy(hf_file_open(hf_buffer_text(&path), &file));
    hf_buffer_deinit(&path);

    bool is_missed = file && begins_between(file, growing->newest_start, next_start);
    hf_error *error = is_missed ? hf_vector_push(&growing->successors, file) : NULL;
    if (error || !is_missed)
        hf_file_close(file);
    return error;
}

/* Takes over the file if it is a new one, and then sets `*file` to NULL. */
static hf_error *consider(hf_growing_file *growing, hf_file **file)
{
    uint8_t start[HF_CHUNK_HEADER_BYTES];
    bool is_whole;
    HF_TRY(read_start(*file, start, &is_whole));
    if (!is_whole || memcmp(start, growing->newest_start, sizeof start) == 0)
        return NULL;
    if (hf_is_compressed(start, sizeof start))
        return hf_error_create(HF_ERROR_USAGE, "%s: a compressed file cannot be followed", growing->path);
    HF_TRY(add_missed_part(growing, start));
    HF_TRY(hf_vector_push(&growing->successors, *file));
    memcpy(growing->newest_start, start, sizeof start);
    *file = NULL;
    return NULL;
}

static hf_error *look_at_path(hf_growing_file *growing)
{
    hf_path_kind kind = hf_path_kind_of(growing->path);
    if (strcmp(growing->path, "-") == 0 || (kind != HF_PATH_FILE && kind != HF_PATH_ABSENT))
        return hf_error_create(HF_ERROR_USAGE, "%s: only an ordinary file can be followed", growing->path);
    if (kind == HF_PATH_ABSENT)
        return NULL;

    /* A rotation can take the file away and put another there at any moment, so only a second refusal counts. */
    hf_file *file = NULL;
    hf_error *error = hf_file_open(growing->path, &file);
    if (error) {
        hf_error_destroy(error);
        error = hf_path_kind_of(growing->path) == HF_PATH_FILE ? hf_file_open(growing->path, &file) : NULL;
    }
    if (file)
        error = consider(growing, &file);
    hf_file_close(file);
    return error;
}

static hf_error *take_successor(hf_growing_file *growing)
{
    hf_file **successors = growing->successors.items;
    growing->file = successors[0];
    memmove((void *)successors, (void *)(successors + 1), --growing->successors.count * sizeof(hf_file *));
    growing->number++;
    growing->size = 0;
    growing->opened_at = hf_monotonic_ns();
    bool is_whole;
    return read_start(growing->file, growing->start, &is_whole);
}

hf_error *hf_growing_file_poll(hf_growing_file *growing)
{
    HF_TRY(look_at_path(growing));
    if (!growing->file && growing->successors.count > 0)
        HF_TRY(take_successor(growing));
    if (!growing->file)
        return NULL;

    uint8_t start[HF_CHUNK_HEADER_BYTES];
    bool is_whole;
    uint64_t size = 0;
    HF_TRY(read_start(growing->file, start, &is_whole));
    hf_file_size(growing->file, &size);
    if (!is_whole || memcmp(start, growing->start, sizeof start) != 0) {
        hf_growing_file_drop(growing);

        /* The same bytes may be written to it again. */
        if (growing->successors.count == 0)
            memset(growing->newest_start, 0, sizeof growing->newest_start);
    }
    if (size != growing->size)
        growing->grown_at = hf_monotonic_ns();
    growing->size = size;
    return NULL;
}

bool hf_growing_file_is_left(const hf_growing_file *growing)
{
    return growing->successors.count > 1 ||
           (growing->successors.count == 1 && hf_monotonic_ns() - growing->grown_at >= HF_WRITING_DELAY);
}

hf_error *hf_growing_file_read(hf_growing_file *growing, hf_warnings *warnings, bool *is_new_out)
{
    hf_source_change change = HF_SOURCE_STALE;
    hf_error *error = growing->source ? hf_source_refresh(growing->source, &change) : NULL;
    *is_new_out = change == HF_SOURCE_STALE;
    if (change != HF_SOURCE_STALE)
        return NULL;

    hf_input *input;
    hf_growing_file_close_source(growing);
    HF_TRY(error);
    HF_TRY(hf_input_borrow(growing->file, &input));
    return hf_source_open_input(growing->path, input, warnings, &growing->source);
}

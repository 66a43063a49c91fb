#include "recording/output.h"

#include <string.h>

#include "base/slice.h"
#include "os/presence.h"
#include "os/privacy.h"
#include "recording/notice.h"
#include "recording/records.h"
#include "recording/snapshot_records.h"

#define PRESENCE_RENEWAL_NS UINT64_C(5000000000)

hf_output_state hf_output_state_of(const char *path)
{
    hf_path_status status = hf_path_status_of(path);
    hf_slice name = hf_slice_of(path);
    if (status.kind == HF_PATH_ABSENT)
        return HF_OUTPUT_ABSENT;
    if (status.kind != HF_PATH_FILE || hf_slice_starts_with(name, "/dev/std") ||
        hf_slice_starts_with(name, "/dev/fd/") || hf_slice_starts_with(name, "/proc/"))
        return HF_OUTPUT_NOT_A_FILE;
    return status.is_empty ? HF_OUTPUT_EMPTY_FILE : HF_OUTPUT_FILLED_FILE;
}

bool hf_output_has_writer(const char *path)
{
    hf_handle file = {0};
    uint64_t writer;
    bool has_writer = hf_output_state_of(path) == HF_OUTPUT_FILLED_FILE &&
                      !hf_handle_open(path, HF_ACCESS_READ, &file) && hf_presence_find(&file, HF_ANY_WRITER, &writer);
    hf_handle_close(&file);
    return has_writer;
}

size_t hf_path_stem_length(const char *path)
{
    const char *dot = strrchr(path, '.');
    bool is_extension = dot && dot > path && !strpbrk(dot - 1, "/\\");
    return is_extension ? (size_t)(dot - path) : strlen(path);
}

static hf_error *rename_to_free_name(const char *path, hf_buffer *kept_as)
{
    size_t stem = hf_path_stem_length(path);
    unsigned number = 0;
    do {
        kept_as->length = 0;
        hf_buffer_printf(kept_as, "%.*s.%u%s", (int)stem, path, ++number, path + stem);
        hf_buffer_text(kept_as);
        HF_TRY(hf_buffer_error(kept_as));
    } while (!hf_path_claim(hf_buffer_text(kept_as)));

    const char *cause = hf_path_rename(path, hf_buffer_text(kept_as));
    if (!cause)
        return NULL;
    if (hf_output_state_of(hf_buffer_text(kept_as)) == HF_OUTPUT_EMPTY_FILE)
        hf_path_remove(hf_buffer_text(kept_as));
    return hf_error_create(HF_ERROR_SYSTEM, "%s exists and cannot be renamed: %s; choose another file", path, cause);
}

hf_error *hf_output_set_aside(const char *path)
{
    if (hf_output_state_of(path) != HF_OUTPUT_FILLED_FILE)
        return NULL;

    hf_buffer kept_as = {0};
    hf_error *error = rename_to_free_name(path, &kept_as);
    if (!error)
        hf_notice("%s was there already, and is now %s", path, hf_buffer_text(&kept_as));
    hf_buffer_deinit(&kept_as);
    return error;
}

static const char *open_file(hf_output *output, const char *path)
{
    output->shown_at = 0;
    return output->is_private ? hf_handle_open_private(path, &output->file)
                              : hf_handle_open(path, HF_ACCESS_APPEND, &output->file);
}

static hf_error *open_output(hf_output *output, const char *path)
{
    hf_path_absolute(path, &output->path);
    hf_buffer_text(&output->path);
    hf_error *error = hf_buffer_error(&output->path);
    const char *cause = error ? NULL : open_file(output, path);
    if (cause)
        error = hf_error_create(HF_ERROR_SYSTEM, "cannot write %s: %s; choose another file", path, cause);
    if (error)
        hf_output_close(output);
    return error;
}

hf_error *hf_output_open(hf_output *output, const char *path)
{
    *output = (hf_output){0};
    return open_output(output, path);
}

hf_error *hf_output_open_private(hf_output *output, const char *path)
{
    *output = (hf_output){.is_private = true};
    return open_output(output, path);
}

void hf_output_close(hf_output *output)
{
    hf_handle_close(&output->file);
    hf_buffer_deinit(&output->path);
    *output = (hf_output){0};
}

const char *hf_output_path(const hf_output *output)
{
    return (const char *)output->path.bytes;
}

static void fail(hf_output *output, const char *cause)
{
    if (!output->failed)
        hf_notice("cannot write %s: %s; the rest of this run is missing from it. Make room, or record to another place",
                  hf_output_path(output), cause);
    output->failed = true;
}

bool hf_output_is_usable(hf_output *output)
{
    if (output->failed || hf_handle_still_open(&output->file))
        return !output->failed;
    const char *cause = open_file(output, hf_output_path(output));
    if (cause)
        fail(output, cause);
    return !cause;
}

bool hf_output_make_private(hf_output *output)
{
    const char *cause = hf_handle_make_private(&output->file);
    if (cause)
        hf_notice("no contents go to %s: %s; record to another place", hf_output_path(output), cause);
    output->is_private |= !cause;
    return !cause;
}

void hf_output_show_presence(hf_output *output)
{
    if (hf_handle_still_open(&output->file))
        hf_presence_show(&output->file);
    output->shown_at = hf_monotonic_ns();
}

/* A lock is costly on a network's file system. A fork needs its own, and begins with a description. */
static void renew_presence(hf_output *output, const uint8_t *chunk, uint32_t length)
{
    hf_chunk_header header;
    bool is_description =
        length >= HF_CHUNK_HEADER_BYTES && hf_chunk_header_parse(chunk, &header) && header.type == HF_CHUNK_PROCESS;
    if (is_description || !output->shown_at || hf_monotonic_ns() - output->shown_at >= PRESENCE_RENEWAL_NS)
        hf_output_show_presence(output);
}

bool hf_output_append(hf_output *output, const uint8_t *chunk, uint32_t length)
{
    if (!hf_output_is_usable(output))
        return false;
    renew_presence(output, chunk, length);
    const char *cause = hf_handle_append(&output->file, chunk, length);
    if (cause)
        fail(output, cause);
    return !output->failed;
}

static bool append_chunk(void *output, const uint8_t *chunk, uint32_t length)
{
    return hf_output_append(output, chunk, length);
}

hf_chunk_output hf_output_for_chunks(hf_output *output, uint64_t process)
{
    return (hf_chunk_output){append_chunk, output, process};
}

static bool read_more(const hf_handle *file, size_t length, hf_buffer *chunk)
{
    size_t count = 0;
    uint8_t *room = hf_buffer_room(chunk, length);
    if (!room || hf_handle_read(file, NULL, room, length, &count))
        return false;
    chunk->length += count;
    return count == length;
}

/* False at the end. */
static bool read_chunk(const hf_handle *file, hf_buffer *chunk, hf_chunk_header *header_out)
{
    chunk->length = 0;
    return read_more(file, HF_CHUNK_HEADER_BYTES, chunk) && hf_chunk_header_parse(chunk->bytes, header_out) &&
           read_more(file, header_out->length, chunk);
}

void hf_output_absorb(hf_output *output, const char *path)
{
    hf_handle file;
    if (hf_handle_open(path, HF_ACCESS_READ, &file))
        return;

    /* One write a chunk, so that other processes' chunks fall between them. */
    hf_buffer chunk = {0};
    hf_chunk_header header;
    bool takes_contents = true;
    while (hf_output_is_usable(output) && read_chunk(&file, &chunk, &header)) {
        bool is_contents = header.type == HF_CHUNK_SNAPSHOT_CONTENTS;
        if (is_contents && header.sequence == 0)
            takes_contents = hf_output_make_private(output);
        if (!is_contents || takes_contents)
            hf_output_append(output, chunk.bytes, (uint32_t)chunk.length);
    }
    hf_buffer_deinit(&chunk);
    hf_handle_close(&file);
    hf_path_remove(path);
}

#include "recording/output.h"

#include <string.h>

#include "recording/notice.h"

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
    } while (!hf_platform_claim(hf_buffer_text(kept_as)));

    const char *cause = hf_platform_rename(path, hf_buffer_text(kept_as));
    if (!cause)
        return NULL;
    if (hf_platform_inspect(hf_buffer_text(kept_as)) == HF_PLATFORM_EMPTY_FILE)
        hf_platform_remove(hf_buffer_text(kept_as));
    return hf_error_create(HF_ERROR_SYSTEM, "%s exists and cannot be renamed: %s; choose another file", path, cause);
}

hf_error *hf_output_set_aside(const char *path)
{
    if (hf_platform_inspect(path) != HF_PLATFORM_FILLED_FILE)
        return NULL;

    hf_buffer kept_as = {0};
    hf_error *error = rename_to_free_name(path, &kept_as);
    if (!error)
        hf_notice("%s was there already, and is now %s", path, hf_buffer_text(&kept_as));
    hf_buffer_deinit(&kept_as);
    return error;
}

hf_error *hf_output_open(hf_output *output, const char *path)
{
    *output = (hf_output){0};
    hf_platform_absolute_path(path, &output->path);
    hf_buffer_text(&output->path);
    hf_error *error = hf_buffer_error(&output->path);
    const char *cause = error ? NULL : hf_platform_open(path, HF_PLATFORM_APPEND, &output->file);
    if (cause)
        error = hf_error_create(HF_ERROR_SYSTEM, "cannot write %s: %s; choose another file", path, cause);
    if (error)
        hf_output_close(output);
    return error;
}

void hf_output_close(hf_output *output)
{
    hf_platform_close(&output->file);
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
    if (output->failed || hf_platform_still_open(&output->file))
        return !output->failed;
    const char *cause = hf_platform_open(hf_output_path(output), HF_PLATFORM_APPEND, &output->file);
    if (cause)
        fail(output, cause);
    return !cause;
}

bool hf_output_append(hf_output *output, const uint8_t *chunk, uint32_t length)
{
    const char *cause = hf_output_is_usable(output) ? hf_platform_append(&output->file, chunk, length) : NULL;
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

/* The length of the chunk at `offset`, which `space` then holds; 0 at the end. */
static uint32_t read_chunk(const hf_platform_file *file, uint64_t offset, hf_buffer *space)
{
    uint8_t bytes[HF_CHUNK_HEADER_BYTES];
    hf_chunk_header header;
    if (!hf_platform_read_at(file, offset, bytes, sizeof bytes) || !hf_chunk_header_parse(bytes, &header) ||
        header.length > HF_CHUNK_MAX_PAYLOAD)
        return 0;

    uint32_t length = HF_CHUNK_HEADER_BYTES + header.length;
    uint8_t *chunk = hf_buffer_room(space, length);
    return chunk && hf_platform_read_at(file, offset, chunk, length) ? length : 0;
}

void hf_output_absorb(hf_output *output, const char *path)
{
    hf_platform_file file;
    if (hf_platform_open(path, HF_PLATFORM_READ, &file))
        return;

    /* One write a chunk, so that other processes' chunks fall between them. */
    hf_buffer space = {0};
    uint64_t offset = 0;
    uint32_t length;
    while ((length = read_chunk(&file, offset, &space)) && hf_output_append(output, space.bytes, length))
        offset += length;
    hf_buffer_deinit(&space);
    hf_platform_close(&file);
    hf_platform_remove(path);
}

#include "formats/input.h"

#include "base/memory.h"
#include "os/presence.h"

enum {
    PROGRESS_STEP_BYTES = 1 << 20,
    UTF16_BLOCK_BYTES = 256 * 1024,
};

struct hf_input {
    hf_file *file; /* NULL for bytes in memory */
    bool borrows_file;
    bool is_at_path;
    const uint8_t *bytes;
    uint64_t size;
    hf_progress progress;
    uint64_t unreported_bytes;
};

static hf_error *needs_scratch_copy(hf_file *file, bool *needs_out)
{
    uint64_t size;
    *needs_out = !hf_file_size(file, &size);
    if (*needs_out)
        return NULL;

    uint8_t start[4];
    size_t length;
    HF_TRY(hf_file_read_at(file, 0, start, sizeof start, &length));
    *needs_out = hf_is_compressed(start, length);
    return NULL;
}

static hf_error *use_scratch_copy(hf_input *input, const char *path, hf_unpack_gate gate, hf_warnings *warnings)
{
    hf_file *scratch;
    HF_TRY(hf_file_open_scratch(&scratch));
    hf_error *error = hf_unpack(hf_input_name(path), input->file, scratch, gate, warnings);
    hf_file_close(input->file);
    input->file = scratch;
    return error;
}

static hf_error *open_file(hf_input *input, const char *path, hf_unpack_gate gate, hf_warnings *warnings)
{
    bool needs_copy;
    HF_TRY(hf_file_open(path, &input->file));
    HF_TRY(needs_scratch_copy(input->file, &needs_copy));
    if (needs_copy)
        HF_TRY(use_scratch_copy(input, path, gate, warnings));
    input->is_at_path = !needs_copy && strcmp(path, "-") != 0;
    hf_file_size(input->file, &input->size);
    return NULL;
}

const char *hf_input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

hf_error *hf_input_open(const char *path, const hf_progress *progress, hf_unpack_gate gate, hf_warnings *warnings,
                        hf_input **input_out)
{
    hf_input *input = hf_new(hf_input);
    hf_error *error = input ? open_file(input, path, gate, warnings) : &hf_out_of_memory;
    if (error) {
        hf_input_close(input);
        return error;
    }
    if (progress)
        input->progress = *progress;
    *input_out = input;
    return NULL;
}

hf_error *hf_input_open_replaceable(const char *path, hf_input **input_out)
{
    hf_input *input = hf_new(hf_input);
    hf_error *error = input ? hf_file_open(path, &input->file) : &hf_out_of_memory;
#ifdef _WIN32
    /* Here no file can take the name of an open one. */
    hf_warnings unshown = {0};
    if (!error)
        error = use_scratch_copy(input, path, NULL, &unshown);
    hf_warnings_deinit(&unshown);
#endif
    if (error) {
        hf_input_close(input);
        return error;
    }
    hf_file_size(input->file, &input->size);
    *input_out = input;
    return NULL;
}

hf_error *hf_input_over(const void *bytes, size_t length, hf_input **input_out)
{
    *input_out = hf_new(hf_input);
    if (!*input_out)
        return &hf_out_of_memory;
    **input_out = (hf_input){.bytes = bytes, .size = length};
    return NULL;
}

hf_error *hf_input_borrow(hf_file *file, hf_input **input_out)
{
    HF_TRY(hf_input_over(NULL, 0, input_out));
    (*input_out)->file = file;
    (*input_out)->borrows_file = true;
    hf_file_size(file, &(*input_out)->size);
    return NULL;
}

void hf_input_close(hf_input *input)
{
    if (input && !input->borrows_file)
        hf_file_close(input->file);
    hf_free(input);
}

const hf_handle *hf_input_handle(const hf_input *input)
{
    return input->file ? hf_file_handle(input->file) : NULL;
}

uint64_t hf_input_size(const hf_input *input)
{
    return input->size;
}

void hf_input_measure(hf_input *input)
{
    if (input->file)
        hf_file_size(input->file, &input->size);
}

bool hf_input_is_displaced(const hf_input *input, const char *path)
{
    return input->is_at_path && !hf_handle_is_named(hf_file_handle(input->file), path) &&
           hf_path_status_of(path).bytes > 0;
}

hf_error *hf_input_view(hf_input *input, uint64_t offset, size_t length, hf_buffer *storage, hf_cursor *cursor_out)
{
    length = offset < input->size ? (size_t)HF_MIN((uint64_t)length, input->size - offset) : 0;
    if (!input->file || length == 0) {
        *cursor_out = hf_cursor_over(length ? input->bytes + offset : NULL, length, offset);
        return NULL;
    }

    storage->length = 0;
    uint8_t *bytes = hf_buffer_room(storage, length);
    if (!bytes)
        return &hf_out_of_memory;
    HF_TRY(hf_file_read_at(input->file, offset, bytes, length, &storage->length));
    *cursor_out = hf_cursor_over(bytes, storage->length, offset);

    input->unreported_bytes += length;
    if (input->progress.report && input->unreported_bytes >= PROGRESS_STEP_BYTES) {
        input->unreported_bytes = 0;
        input->progress.report(input->progress.context, offset + length, input->size);
    }
    return NULL;
}

bool hf_is_utf16(hf_cursor start)
{
    uint16_t mark = hf_cursor_u16(&start);
    return mark == 0xfeff || mark == 0xfffe;
}

static hf_error *write_utf8(hf_input *input, hf_file *to, hf_buffer *storage, hf_buffer *text)
{
    bool big_endian = false;
    for (uint64_t offset = 0;;) {
        hf_cursor block;
        HF_TRY(hf_input_view(input, offset, UTF16_BLOCK_BYTES, storage, &block));
        size_t length = hf_cursor_remaining(&block) / 2 * 2;
        big_endian = offset == 0 && length > 0 ? block.next[0] == 0xfe : big_endian;
        /* The first half of a surrogate pair waits for the second. */
        if (length > 0 && (block.next[length - 1 - big_endian] & 0xfc) == 0xd8)
            length -= 2;
        if (length == 0)
            return NULL;
        text->length = 0;
        HF_TRY(hf_utf16_to_utf8(block.next, length, big_endian, text));
        HF_TRY(hf_file_write(to, text->bytes, text->length));
        offset += length;
    }
}

hf_error *hf_input_convert_utf16(hf_input *input)
{
    hf_file *scratch;
    hf_buffer storage = {0};
    hf_buffer text = {0};
    HF_TRY(hf_file_open_scratch(&scratch));
    hf_error *error = write_utf8(input, scratch, &storage, &text);
    hf_buffer_deinit(&storage);
    hf_buffer_deinit(&text);
    if (!input->borrows_file)
        hf_file_close(input->file);
    *input = (hf_input){.file = scratch, .progress = input->progress};
    hf_file_size(scratch, &input->size);
    return error;
}

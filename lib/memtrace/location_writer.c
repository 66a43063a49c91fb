#include "memtrace/location_writer.h"

#include "memtrace/layout.h"
#include "model/code.h"

void hf_location_writer_deinit(hf_location_writer *writer)
{
    hf_strings_deinit(&writer->names);
}

static size_t stored_length(const char *text)
{
    size_t length = text ? strlen(text) : 0;
    return HF_MIN(length, (size_t)HF_MAX_NAME_BYTES);
}

uint8_t *hf_memtrace_store_text(uint8_t *bytes, const char *text)
{
    size_t length = stored_length(text);
    if (length > 0)
        memcpy(bytes, text, length);
    bytes[length] = 0;
    return bytes + length + 1;
}

static bool intern(hf_location_writer *writer, const char *text, hf_string_id *name_out)
{
    hf_error *error = hf_strings_intern(&writer->names, text ? text : "", stored_length(text), name_out);
    bool interned = !error;
    hf_error_destroy(error);
    return interned;
}

static uint64_t field(uint32_t value, uint32_t greatest, unsigned shift)
{
    return (uint64_t)HF_MIN(value, greatest) << shift;
}

static uint8_t *store_frame(hf_location_writer *writer, uint8_t *bytes, const hf_source_frame *frame)
{
    hf_string_id file;
    hf_string_id function;
    if (!intern(writer, frame->file, &file) || !intern(writer, frame->function, &function))
        return NULL;

    unsigned file_index = hf_name_list_find(&writer->lists.files, file);
    hf_name_list *functions = hf_name_lists_use_file(&writer->lists, file_index, file);
    if (file_index == HF_NAME_IS_NEW)
        functions->count = 0;
    unsigned function_index = hf_name_list_find(functions, function);
    hf_name_list_use(functions, function_index, function);

    uint64_t bits = field(frame->line, HF_MEMTRACE_MAX_LINE, 0) |
                    field(frame->start_column, HF_MEMTRACE_MAX_START_COLUMN, HF_MEMTRACE_START_COLUMN_SHIFT) |
                    field(frame->end_column, HF_MEMTRACE_MAX_END_COLUMN, HF_MEMTRACE_END_COLUMN_SHIFT) |
                    field(file_index, HF_NAME_IS_NEW, HF_MEMTRACE_FILE_SHIFT) |
                    field(function_index, HF_NAME_IS_NEW, HF_MEMTRACE_FUNCTION_SHIFT);
    bytes = hf_store_u16(hf_store_u32(bytes, (uint32_t)bits), (uint16_t)(bits >> 32));
    if (file_index == HF_NAME_IS_NEW)
        bytes = hf_memtrace_store_text(bytes, frame->file);
    if (function_index == HF_NAME_IS_NEW)
        bytes = hf_memtrace_store_text(bytes, frame->function);
    return bytes;
}

static size_t frames_that_fit(const hf_source_frame *frames, size_t count)
{
    size_t bytes = 1;
    for (size_t i = 0; i < count; i++) {
        bytes += HF_MEMTRACE_FRAME_BYTES + stored_length(frames[i].file) + stored_length(frames[i].function) + 2;
        if (bytes > HF_MEMTRACE_MAX_LOCATION_BYTES || i == HF_MEMTRACE_MAX_FRAMES)
            return i;
    }
    return count;
}

uint8_t *hf_location_writer_store(hf_location_writer *writer, uint8_t *bytes, uintptr_t key)
{
    size_t count = 1;
    if (key == HF_ELIDED_KEY)
        writer->frames[0] = (hf_source_frame){.function = HF_NAME_ELIDED};
    else
        count = writer->resolver.resolve(writer->resolver.context, key, writer->frames);

    count = frames_that_fit(writer->frames, count);
    *bytes++ = (uint8_t)count;
    while (bytes && count > 0)
        bytes = store_frame(writer, bytes, &writer->frames[--count]);
    return bytes;
}

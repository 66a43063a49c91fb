#include "recording/code_writer.h"

#include "base/memory.h"

void hf_code_writer_deinit(hf_code_writer *writer)
{
    hf_map_deinit(&writer->numbers);
    hf_strings_deinit(&writer->names);
    hf_buffer_deinit(&writer->chunk);
    hf_free(writer->frames);
    *writer = (hf_code_writer){0};
}

static void begin_definitions(hf_code_writer *writer, size_t first_name)
{
    if (writer->chunk.length > 0)
        return;
    hf_chunk_begin(&writer->chunk);
    hf_buffer_varint(&writer->chunk, first_name);
    hf_buffer_varint(&writer->chunk, writer->location_count + 1);
}

uint32_t hf_code_writer_name(hf_code_writer *writer, hf_slice name)
{
    size_t length = HF_MIN(name.length, (size_t)HF_MAX_NAME_BYTES);
    size_t known = hf_strings_count(&writer->names);
    hf_string_id number;
    hf_error *error = hf_strings_intern(&writer->names, name.text, length, &number);
    writer->chunk.failed |= error != NULL;
    hf_error_destroy(error);
    if (number == known) {
        begin_definitions(writer, known);
        hf_buffer_u8(&writer->chunk, HF_DEFINE_NAME);
        hf_buffer_string(&writer->chunk, name.text, length);
    }
    return number;
}

static uint32_t name_number(hf_code_writer *writer, const char *name)
{
    return name ? hf_code_writer_name(writer, hf_slice_of(name)) : 0;
}

static size_t resolve(hf_code_writer *writer, uintptr_t key)
{
    static const char *const stand_ins[] = {"<kernel>", "<holdfast>", "<incomplete stack>", "<frames left out>"};
    if (key < HF_KERNEL_KEY)
        return writer->resolver.resolve(writer->resolver.context, key, writer->frames);
    writer->frames[0] = (hf_source_frame){stand_ins[key - HF_KERNEL_KEY], NULL, 0, 0, 0};
    return 1;
}

uint32_t hf_code_writer_define(hf_code_writer *writer, uintptr_t key)
{
    hf_buffer *chunk = &writer->chunk;
    if (!writer->frames)
        writer->frames = hf_array_new(hf_source_frame, HF_MAX_INLINED_FRAMES);
    if (!writer->frames)
        return 0;
    begin_definitions(writer, hf_strings_count(&writer->names));

    size_t count = resolve(writer, key);
    for (size_t index = 0; index < count; index++) {
        name_number(writer, writer->frames[index].function);
        name_number(writer, writer->frames[index].file);
    }
    hf_buffer_u8(chunk, HF_DEFINE_LOCATION);
    hf_buffer_varint(chunk, count);
    while (count--) {
        const hf_source_frame *frame = &writer->frames[count];
        hf_buffer_varint(chunk, name_number(writer, frame->function));
        hf_buffer_varint(chunk, name_number(writer, frame->file));
        hf_buffer_varint(chunk, frame->line);
        hf_buffer_varint(chunk, frame->start_column);
        hf_buffer_varint(chunk, frame->end_column);
    }
    if (chunk->failed || hf_map_put(&writer->numbers, key, writer->location_count + 1))
        return 0;
    return ++writer->location_count;
}

bool hf_code_writer_flush(hf_code_writer *writer, const hf_chunk_output *output, uint16_t type, uint64_t time)
{
    if (writer->chunk.failed)
        return false;
    return writer->chunk.length == 0 || hf_chunk_finish(&writer->chunk, output, type, time, writer->sequence++);
}

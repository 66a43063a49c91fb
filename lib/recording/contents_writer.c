#include "recording/contents_writer.h"

enum {
    /* A chunk is written once it is full, so its buffer has room for the longest record beyond that. */
    LONGEST_RECORD_BYTES = (HF_KEPT_FIELDS + 2) * 2 * HF_VARINT_MAX_BYTES,
    MAX_TYPE_BYTES = 500,
};

_Static_assert(LONGEST_RECORD_BYTES < 1 << 14, "two bytes hold the length of a record");

hf_error *hf_contents_writer_init(hf_contents_writer *writer, hf_chunk_output output, uint64_t time)
{
    *writer = (hf_contents_writer){.output = output, .time = time};
    if (!hf_buffer_room(&writer->chunk, HF_SNAPSHOT_CHUNK_BYTES + LONGEST_RECORD_BYTES))
        return &hf_out_of_memory;
    hf_chunk_begin(&writer->chunk);
    return NULL;
}

void hf_contents_writer_deinit(hf_contents_writer *writer)
{
    hf_buffer_deinit(&writer->chunk);
    hf_map_deinit(&writer->constant_numbers);
    hf_vector_deinit(&writer->constants);
}

void hf_contents_writer_flush(hf_contents_writer *writer)
{
    writer->failed = writer->failed || !hf_chunk_finish(&writer->chunk, &writer->output, HF_CHUNK_SNAPSHOT_CONTENTS,
                                                        writer->time, writer->sequence++);
    hf_chunk_begin(&writer->chunk);
}

/* Only one byte was left for the length. */
void hf_contents_writer_widen(hf_open_record *record)
{
    size_t length = (size_t)(record->end - record->body);
    memmove(record->body + 1, record->body, length);
    hf_store_varint(record->body - 1, length);
    record->end++;
}

uint32_t hf_contents_writer_add_constant(hf_contents_writer *writer, uintptr_t address)
{
    if (writer->constants.count == HF_KEPT_CONSTANTS)
        return 0;
    writer->failed = writer->failed || hf_vector_push(&writer->constants, address) ||
                     hf_map_put(&writer->constant_numbers, address, writer->constants.count);
    return writer->failed ? 0 : (uint32_t)writer->constants.count;
}

static void append_bytes(hf_open_record *record, const void *bytes, size_t length)
{
    memcpy(record->end, bytes, length);
    record->end += length;
}

void hf_contents_writer_string(hf_contents_writer *writer, uint32_t node, const void *bytes, uint64_t length)
{
    hf_open_record record = hf_contents_writer_begin(writer, HF_CONTENTS_DATA, node);
    record.end = hf_store_varint(record.end, length);
    append_bytes(&record, bytes, (size_t)HF_MIN(length, (uint64_t)HF_KEPT_STRING_BYTES));
    hf_contents_writer_end(writer, record);
}

static uint8_t *store_number(uint8_t *bytes, const uint8_t *number, size_t width)
{
    uint32_t narrow;
    uint64_t wide;
    if (width == sizeof narrow) {
        memcpy(&narrow, number, sizeof narrow);
        return hf_store_u32(bytes, narrow);
    }
    memcpy(&wide, number, sizeof wide);
    return hf_store_u64(bytes, wide);
}

void hf_contents_writer_numbers(hf_contents_writer *writer, hf_contents_kind kind, uint32_t node, const void *numbers,
                                uint64_t count, size_t width)
{
    hf_open_record record = hf_contents_writer_begin(writer, kind, node);
    record.end = hf_store_varint(record.end, count * width);
    for (size_t index = 0; index < HF_MIN(count, (uint64_t)HF_KEPT_FIELDS); index++)
        record.end = store_number(record.end, (const uint8_t *)numbers + index * width, width);
    hf_contents_writer_end(writer, record);
}

uintptr_t hf_contents_writer_next_constant(const hf_contents_writer *writer)
{
    bool has_more = writer->constants_begun < writer->constants.count && !writer->failed;
    return has_more ? (uintptr_t)writer->constants.items[writer->constants_begun] : 0;
}

void hf_contents_writer_begin_constant(hf_contents_writer *writer, uint32_t tag, uint64_t words, const char *type)
{
    size_t length = type ? HF_MIN(strlen(type), (size_t)MAX_TYPE_BYTES) : 0;
    hf_open_record record = hf_contents_writer_begin(writer, HF_CONTENTS_CONSTANT, HF_LATEST_CONSTANT);
    record.end = hf_store_varint(record.end, tag);
    record.end = hf_store_varint(record.end, words);
    record.end = hf_store_varint(record.end, length);
    append_bytes(&record, type ? type : "", length);
    hf_contents_writer_end(writer, record);
    writer->constants_begun++;
}

hf_error *hf_contents_writer_finish(hf_contents_writer *writer)
{
    hf_open_record record = hf_contents_writer_begin(writer, HF_CONTENTS_END, HF_LATEST_CONSTANT);
    record.end = hf_store_varint(record.end, writer->constants.count);
    hf_contents_writer_end(writer, record);
    hf_contents_writer_flush(writer);
    return writer->failed ? hf_error_create(HF_ERROR_SYSTEM, "memory ran out, or the file could not be written") : NULL;
}

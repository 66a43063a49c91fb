/* Writes the contents of a snapshot's blocks, in any language, to chunks of their own.
 *
 * Nodes come in the order of their numbers, with one record each at most. A field that points to static data gives
 * that address a constant's number. The constants come after the nodes, in the order of their numbers, and their fields
 * may add further ones.
 *
 * Failure sticks, and hf_contents_writer_finish reports it. */
#ifndef HF_RECORDING_CONTENTS_WRITER_H
#define HF_RECORDING_CONTENTS_WRITER_H

#include "base/bytes.h"
#include "base/map.h"
#include "model/contents.h"
#include "recording/snapshot_writer.h"

/* In place of a node's number: the constant that was begun last. */
#define HF_LATEST_CONSTANT UINT32_C(0)

/* A zeroed one can only be destroyed. */
typedef struct {
    hf_buffer chunk;
    uint32_t last_node;
    bool failed;

    hf_chunk_output output;
    uint64_t time;
    uint32_t sequence;
    hf_map constant_numbers; /* from 1, by address */
    hf_u64_vector constants; /* their addresses */
    size_t constants_begun;
} hf_contents_writer;

/* A record that is being written. There is one at a time. */
typedef struct {
    uint8_t *body;
    uint8_t *end;
    uint32_t node;
    size_t next_field;
} hf_open_record;

/* The output and the time are the snapshot's. */
hf_error *hf_contents_writer_init(hf_contents_writer *writer, hf_chunk_output output, uint64_t time) HF_MUST_USE;
void hf_contents_writer_deinit(hf_contents_writer *writer);

/* These two serve the inline functions below. */
void hf_contents_writer_flush(hf_contents_writer *writer);
void hf_contents_writer_widen(hf_open_record *record);

static inline hf_open_record hf_contents_writer_begin(hf_contents_writer *writer, unsigned kind, uint32_t node)
{
    if (HF_UNLIKELY(writer->chunk.length >= HF_SNAPSHOT_CHUNK_BYTES))
        hf_contents_writer_flush(writer);
    uint64_t step = node == HF_LATEST_CONSTANT ? 0 : node - writer->last_node;
    uint8_t *length = hf_store_varint(writer->chunk.bytes + writer->chunk.length, step << HF_CONTENTS_KIND_BITS | kind);
    return (hf_open_record){length + 1, length + 1, node, 0};
}

/* A record without a body is dropped. */
static inline void hf_contents_writer_end(hf_contents_writer *writer, hf_open_record record)
{
    if (record.end == record.body)
        return;
    if (HF_UNLIKELY(record.end - record.body >= 0x80))
        hf_contents_writer_widen(&record);
    else
        record.body[-1] = (uint8_t)(record.end - record.body);
    writer->chunk.length = (size_t)(record.end - writer->chunk.bytes);
    writer->last_node = HF_MAX(writer->last_node, record.node);
}

static inline void hf_open_record_field(hf_open_record *record, size_t field, bool is_constant, uint64_t number)
{
    record->end = hf_store_varint(record->end, (field - record->next_field) << 1 | is_constant);
    record->end = hf_store_varint(record->end, number);
    record->next_field = field + 1;
}

/* This and the next are for a record of HF_CONTENTS_FIELDS. Its fields must rise, and stay below HF_KEPT_FIELDS. */
static inline void hf_open_record_immediate(hf_open_record *record, size_t field, int64_t number)
{
    hf_open_record_field(record, field, false, hf_zigzag(number));
}

/* `number` comes from hf_contents_writer_add_constant or hf_contents_writer_find_constant, and may be 0. */
static inline void hf_open_record_constant(hf_open_record *record, size_t field, uint32_t number)
{
    if (number)
        hf_open_record_field(record, field, true, number - 1);
}

/* 0 unless the address has been added. */
static inline uint32_t hf_contents_writer_find_constant(const hf_contents_writer *writer, uintptr_t address)
{
    const uint64_t *number = hf_map_find(&writer->constant_numbers, address);
    return number ? (uint32_t)*number : 0;
}

/* For an address that is new. 0 if there are too many. */
uint32_t hf_contents_writer_add_constant(hf_contents_writer *writer, uintptr_t address);

/* The start of a string of `length` bytes. */
void hf_contents_writer_string(hf_contents_writer *writer, uint32_t node, const void *bytes, uint64_t length);

/* The first of `count` numbers, which are 4 or 8 bytes wide and in this machine's order. */
void hf_contents_writer_numbers(hf_contents_writer *writer, hf_contents_kind kind, uint32_t node, const void *numbers,
                                uint64_t count, size_t width);

/* The address of the next constant to begin, or 0. */
uintptr_t hf_contents_writer_next_constant(const hf_contents_writer *writer);

/* `type` may be NULL. */
void hf_contents_writer_begin_constant(hf_contents_writer *writer, uint32_t tag, uint64_t words, const char *type);

/* Every constant must have been begun. Call it before the snapshot is finished. */
hf_error *hf_contents_writer_finish(hf_contents_writer *writer) HF_MUST_USE;

#endif

/* The one type that every function has, and the names of the inlined ones. */
#include <zlib.h>

#include "export/pdb/writer.h"

enum {
    VERSION = 20040203,
    HEAD_BYTES = 56,
    BUCKETS = 0x3ffff,
    BYTES_BETWEEN_LANDMARKS = 8192,
    NO_STREAM = 0xffff,
    PADDING = 0xF0, /* plus the number of bytes to the next record */
};

enum {
    LEAF_PROCEDURE = 0x1008,
    LEAF_ARGUMENTS = 0x1201,
    LEAF_FUNCTION_ID = 0x1601,
    TYPE_VOID = 3,
};

typedef struct {
    hf_buffer *records;
    hf_buffer *hashes;
    hf_buffer landmarks; /* a record's number and offset, every so often */
    uint32_t count;
    size_t next_landmark;
} type_stream;

static type_stream begin_stream(hf_pdb_writer *writer, size_t records, size_t hashes)
{
    hf_pdb_zeros(&writer->streams[records], HEAD_BYTES);
    return (type_stream){&writer->streams[records], &writer->streams[hashes]};
}

/* The hash is a CRC-32 that neither starts nor ends by inverting its bits. */
static void end_type(type_stream *types, size_t start)
{
    hf_buffer *records = types->records;
    for (size_t left = (4 - records->length % 4) % 4; left > 0; left--)
        hf_buffer_u8(records, (uint8_t)(PADDING + left));
    hf_pdb_end_record(records, start);
    if (records->failed)
        return;

    uint32_t hash = ~(uint32_t)crc32(UINT32_MAX, records->bytes + start, (uInt)(records->length - start));
    hf_buffer_u32(types->hashes, hash % BUCKETS);
    if (start - HEAD_BYTES >= types->next_landmark) {
        hf_buffer_u32(&types->landmarks, HF_PDB_FIRST_TYPE + types->count);
        hf_buffer_u32(&types->landmarks, (uint32_t)(start - HEAD_BYTES));
        types->next_landmark += BYTES_BETWEEN_LANDMARKS;
    }
    types->count++;
}

static hf_error *end_stream(type_stream *types, size_t hashes_number)
{
    size_t hash_bytes = types->hashes->length;
    hf_buffer_append(types->hashes, types->landmarks.bytes, types->landmarks.length);
    const size_t head[HEAD_BYTES / 4] = {
        VERSION,
        HEAD_BYTES,
        HF_PDB_FIRST_TYPE,
        HF_PDB_FIRST_TYPE + (size_t)types->count,
        types->records->length - HEAD_BYTES,
        hashes_number | (size_t)NO_STREAM << 16,
        4,
        BUCKETS,
        /* The offset and the length of the hashes, of the landmarks, and of a table that stays empty. */
        0,
        hash_bytes,
        hash_bytes,
        types->landmarks.length,
        types->hashes->length,
        0,
    };
    for (size_t index = 0; index < HF_COUNT(head); index++)
        hf_pdb_patch(types->records, 4 * index, head[index]);
    hf_error *error = hf_buffer_error(&types->landmarks);
    hf_buffer_deinit(&types->landmarks);
    return error;
}

hf_error *hf_pdb_write_types(hf_pdb_writer *writer)
{
    type_stream types = begin_stream(writer, HF_STREAM_TYPES, HF_STREAM_TYPE_HASHES);
    size_t start = hf_pdb_begin_record(types.records, LEAF_ARGUMENTS);
    hf_buffer_u32(types.records, 0);
    end_type(&types, start);
    start = hf_pdb_begin_record(types.records, LEAF_PROCEDURE);
    hf_buffer_u32(types.records, TYPE_VOID);
    hf_buffer_u32(types.records, 0); /* C's convention, no flags and no parameters */
    hf_buffer_u32(types.records, HF_PDB_FIRST_TYPE);
    end_type(&types, start);
    HF_TRY(end_stream(&types, HF_STREAM_TYPE_HASHES));

    type_stream ids = begin_stream(writer, HF_STREAM_IDS, HF_STREAM_ID_HASHES);
    for (size_t index = 0; index < writer->inlinees.count; index++) {
        start = hf_pdb_begin_record(ids.records, LEAF_FUNCTION_ID);
        hf_buffer_u32(ids.records, 0); /* it has no enclosing scope */
        hf_buffer_u32(ids.records, HF_PDB_FUNCTION_TYPE);
        hf_pdb_text(ids.records, hf_strings_text(&writer->info->texts, writer->inlinees.items[index]));
        end_type(&ids, start);
    }
    return end_stream(&ids, HF_STREAM_ID_HASHES);
}

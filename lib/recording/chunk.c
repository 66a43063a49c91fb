#include "recording/chunk.h"

#include "arch/checksum.h"
#include "base/cursor.h"

enum {
    CHECKED_BYTES = HF_CHUNK_HEADER_BYTES - 4
};

void hf_chunk_seal(uint8_t *chunk, hf_chunk_header header)
{
    uint8_t *next = hf_store_u32(chunk, HF_CHUNK_MAGIC);
    next = hf_store_u16(next, HF_RECORDING_VERSION);
    next = hf_store_u16(next, header.type);
    next = hf_store_u64(next, header.process);
    next = hf_store_u64(next, header.time);
    next = hf_store_u32(next, header.sequence);
    next = hf_store_u32(next, header.length);
    next = hf_store_u32(next, hf_crc32c(0, chunk + HF_CHUNK_HEADER_BYTES, header.length));
    hf_store_u32(next, hf_crc32c(0, chunk, CHECKED_BYTES));
}

void hf_chunk_begin(hf_buffer *chunk)
{
    chunk->length = 0;
    if (hf_buffer_room(chunk, HF_CHUNK_HEADER_BYTES))
        chunk->length = HF_CHUNK_HEADER_BYTES;
}

bool hf_chunk_finish(hf_buffer *chunk, const hf_chunk_output *output, uint16_t type, uint64_t time, uint32_t sequence)
{
    size_t length = chunk->length;
    chunk->length = 0;
    if (chunk->failed || length - HF_CHUNK_HEADER_BYTES > HF_CHUNK_MAX_PAYLOAD)
        return false;

    hf_chunk_seal(chunk->bytes, (hf_chunk_header){.type = type,
                                                  .process = output->process,
                                                  .time = time,
                                                  .sequence = sequence,
                                                  .length = (uint32_t)(length - HF_CHUNK_HEADER_BYTES)});
    return output->append(output->context, chunk->bytes, (uint32_t)length);
}

bool hf_chunk_header_parse(const uint8_t *bytes, hf_chunk_header *header_out)
{
    hf_cursor cursor = hf_cursor_over(bytes, HF_CHUNK_HEADER_BYTES, 0);
    if (hf_cursor_u32(&cursor) != HF_CHUNK_MAGIC)
        return false;

    header_out->version = hf_cursor_u16(&cursor);
    header_out->type = hf_cursor_u16(&cursor);
    header_out->process = hf_cursor_u64(&cursor);
    header_out->time = hf_cursor_u64(&cursor);
    header_out->sequence = hf_cursor_u32(&cursor);
    header_out->length = hf_cursor_u32(&cursor);
    header_out->checksum = hf_cursor_u32(&cursor);
    return hf_cursor_u32(&cursor) == hf_crc32c(0, bytes, CHECKED_BYTES) && header_out->length <= HF_CHUNK_MAX_PAYLOAD;
}

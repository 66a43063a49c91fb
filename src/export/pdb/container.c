#include "export/pdb/container.h"

#include "base/bytes.h"

/* Blocks 1 and 2 of every BLOCK_BYTES blocks are kept for two maps of the free ones. The first is in use. */
enum {
    BLOCK_BYTES = 4096,
    MOST_BLOCKS = 1 << 20,
    FREE_MAP = 1,
    FIRST_DATA_BLOCK = 3,
};

static const char magic[32] = "Microsoft C/C++ MSF 7.00\r\n\x1a"
                              "DS";

void hf_pdb_zeros(hf_buffer *stream, size_t length)
{
    uint8_t *room = length ? hf_buffer_room(stream, length) : NULL;
    if (!room)
        return;
    memset(room, 0, length);
    stream->length += length;
}

void hf_pdb_align(hf_buffer *stream, size_t alignment)
{
    hf_pdb_zeros(stream, (alignment - stream->length % alignment) % alignment);
}

void hf_pdb_text(hf_buffer *stream, const char *text)
{
    hf_buffer_append(stream, text, strlen(text) + 1);
}

void hf_pdb_patch(hf_buffer *stream, size_t offset, size_t value)
{
    if (!stream->failed)
        hf_store_u32(stream->bytes + offset, (uint32_t)value);
}

size_t hf_pdb_begin_record(hf_buffer *stream, uint16_t kind)
{
    size_t start = stream->length;
    hf_buffer_u16(stream, 0);
    hf_buffer_u16(stream, kind);
    return start;
}

void hf_pdb_end_record(hf_buffer *stream, size_t start)
{
    hf_pdb_align(stream, 4);
    if (!stream->failed)
        hf_store_u16(stream->bytes + start, (uint16_t)(stream->length - start - 2));
}

uint32_t hf_pdb_hash(hf_slice name)
{
    const uint8_t *bytes = (const uint8_t *)name.text;
    uint32_t hash = 0;
    for (size_t index = 0; index < name.length; index++) {
        bool is_odd_last = index + 1 == name.length && name.length % 2;
        hash ^= (uint32_t)bytes[index] << (is_odd_last ? 0 : 8 * (index % 4));
    }
    hash |= 0x20202020;
    hash ^= hash >> 11;
    return hash ^ hash >> 16;
}

/* Appends the number of each block that it fills to `numbers`. */
static void add_blocks(hf_buffer *output, const hf_buffer *stream, hf_buffer *numbers)
{
    for (size_t done = 0; done < stream->length; done += BLOCK_BYTES) {
        hf_buffer_u32(numbers, (uint32_t)(output->length / BLOCK_BYTES));
        hf_buffer_append(output, stream->bytes + done, HF_MIN(stream->length - done, (size_t)BLOCK_BYTES));
        hf_pdb_align(output, BLOCK_BYTES);
        if (output->length / BLOCK_BYTES % BLOCK_BYTES == FREE_MAP)
            hf_pdb_zeros(output, 2 * (size_t)BLOCK_BYTES);
    }
}

/* The map is one run of bits through all its blocks, and only blocks past the end of the file are free. */
static void write_free_maps(hf_buffer *output)
{
    size_t block_count = output->length / BLOCK_BYTES;
    for (size_t first = 0; first + FREE_MAP < block_count; first += BLOCK_BYTES) {
        uint8_t *map = output->bytes + (first + FREE_MAP) * BLOCK_BYTES;
        memset(map, 0xff, 2 * (size_t)BLOCK_BYTES);
        for (size_t bit = 0; bit < 8 * (size_t)BLOCK_BYTES && 8 * first + bit < block_count; bit++)
            map[bit / 8] &= (uint8_t) ~(1U << bit % 8);
    }
}

/* The first block leads to one block, which lists those of the directory, which lists those of each stream. */
static hf_error *lay_out(const hf_buffer *streams, size_t stream_count, hf_buffer *lists, hf_buffer *output)
{
    hf_buffer *directory = &lists[0];
    hf_buffer_append(output, magic, sizeof magic);
    hf_pdb_align(output, FIRST_DATA_BLOCK * (size_t)BLOCK_BYTES);
    hf_buffer_u32(directory, (uint32_t)stream_count);
    for (size_t index = 0; index < stream_count; index++) {
        HF_TRY(hf_buffer_error(&streams[index]));
        hf_buffer_u32(directory, (uint32_t)streams[index].length);
    }
    for (size_t index = 0; index < stream_count; index++)
        add_blocks(output, &streams[index], directory);
    for (size_t level = 0; level < 2; level++) {
        add_blocks(output, &lists[level], &lists[level + 1]);
        HF_TRY(hf_buffer_error(&lists[level]));
    }
    HF_TRY(hf_buffer_error(&lists[2]));
    HF_TRY(hf_buffer_error(output));
    if (output->length / BLOCK_BYTES >= MOST_BLOCKS || lists[1].length > BLOCK_BYTES)
        return hf_error_create(HF_ERROR_LIMIT, "its PDB would pass the format's limit of 4 GiB");

    const size_t fields[] = {BLOCK_BYTES,       FREE_MAP, output->length / BLOCK_BYTES,
                             directory->length, 0,        hf_load_u32(lists[2].bytes)};
    for (size_t index = 0; index < HF_COUNT(fields); index++)
        hf_pdb_patch(output, sizeof magic + 4 * index, fields[index]);
    write_free_maps(output);
    return NULL;
}

hf_error *hf_pdb_container_write(const hf_buffer *streams, size_t stream_count, hf_buffer *output)
{
    hf_buffer lists[3] = {{0}};
    hf_error *error = lay_out(streams, stream_count, lists, output);
    for (size_t level = 0; level < HF_COUNT(lists); level++)
        hf_buffer_deinit(&lists[level]);
    return error;
}

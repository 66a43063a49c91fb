#include "formats/unpack.h"

#define ZLIB_CONST
#include <inttypes.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "base/bytes.h"
#include "base/memory.h"

enum {
    BLOCK_BYTES = 128 * 1024
};

typedef struct unpacker unpacker;

struct unpacker {
    /* Moves bytes from `packed` to `plain`. Returns what is wrong with the stream, or NULL. */
    const char *(*step)(unpacker *state);
    z_stream gzip;
    ZSTD_DStream *zstd;
    ZSTD_inBuffer packed;
    ZSTD_outBuffer plain;
    bool inside_member; /* the stream may not end here */
    uint64_t read_bytes;
    uint64_t written_bytes;
    uint8_t packed_block[BLOCK_BYTES];
    uint8_t plain_block[BLOCK_BYTES];
};

static bool is_gzip(const uint8_t *start, size_t length)
{
    return length >= 3 && start[0] == 0x1f && start[1] == 0x8b && start[2] == Z_DEFLATED;
}

static bool is_zstd(const uint8_t *start, size_t length)
{
    return length >= 4 && (hf_load_u32(start) == ZSTD_MAGICNUMBER ||
                           (hf_load_u32(start) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START);
}

bool hf_is_compressed(const uint8_t *start, size_t length)
{
    return is_gzip(start, length) || is_zstd(start, length);
}

static const char *step_copy(unpacker *state)
{
    size_t length = HF_MIN(state->packed.size - state->packed.pos, state->plain.size - state->plain.pos);
    memcpy(state->plain_block + state->plain.pos, state->packed_block + state->packed.pos, length);
    state->packed.pos += length;
    state->plain.pos += length;
    return NULL;
}

static const char *step_gzip(unpacker *state)
{
    z_stream *stream = &state->gzip;
    stream->next_in = state->packed_block + state->packed.pos;
    stream->avail_in = (uInt)(state->packed.size - state->packed.pos);
    stream->next_out = state->plain_block + state->plain.pos;
    stream->avail_out = (uInt)(state->plain.size - state->plain.pos);
    int result = inflate(stream, Z_NO_FLUSH);
    state->packed.pos = state->packed.size - stream->avail_in;
    state->plain.pos = state->plain.size - stream->avail_out;
    if (result == Z_BUF_ERROR)
        return NULL;

    state->inside_member = result != Z_STREAM_END;
    if (result == Z_STREAM_END)
        result = inflateReset(stream);
    if (result == Z_OK)
        return NULL;
    return stream->msg ? stream->msg : zError(result);
}

static const char *step_zstd(unpacker *state)
{
    size_t before = state->packed.pos + state->plain.pos;
    size_t result = ZSTD_decompressStream(state->zstd, &state->plain, &state->packed);
    if (state->packed.pos + state->plain.pos != before)
        state->inside_member = result != 0;
    return ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL;
}

static hf_error *refill(unpacker *state, hf_file *from)
{
    state->packed = (ZSTD_inBuffer){state->packed_block, 0, 0};
    HF_TRY(hf_file_read(from, state->packed_block, BLOCK_BYTES, &state->packed.size));
    state->read_bytes += state->packed.size;
    return NULL;
}

static hf_error *choose_step(unpacker *state)
{
    state->step = step_copy;
    if (is_gzip(state->packed_block, state->packed.size)) {
        state->step = step_gzip;
        return inflateInit2(&state->gzip, 16 + MAX_WBITS) == Z_OK ? NULL : &hf_out_of_memory;
    }
    if (is_zstd(state->packed_block, state->packed.size)) {
        state->step = step_zstd;
        state->zstd = ZSTD_createDStream();
        return state->zstd ? NULL : &hf_out_of_memory;
    }
    return NULL;
}

/* Fills `plain`, unless the stream ends or has a problem first. */
static hf_error *fill(unpacker *state, hf_file *from, const char **problem_out)
{
    state->plain = (ZSTD_outBuffer){state->plain_block, BLOCK_BYTES, 0};
    for (;;) {
        *problem_out = state->step(state);
        if (*problem_out || state->plain.pos == BLOCK_BYTES)
            return NULL;
        if (state->packed.pos < state->packed.size)
            continue;
        HF_TRY(refill(state, from));
        if (state->packed.size == 0) {
            *problem_out = state->inside_member ? "it is cut short" : NULL;
            return NULL;
        }
    }
}

static hf_error *copy_all(unpacker *state, const char *name, hf_file *from, hf_file *to, hf_unpack_gate gate,
                          hf_warnings *warnings)
{
    HF_TRY(refill(state, from));
    HF_TRY(choose_step(state));

    const char *problem = NULL;
    do {
        HF_TRY(fill(state, from, &problem));
        HF_TRY(hf_error_prefix(hf_file_write(to, state->plain_block, state->plain.pos),
                               "%s: no scratch space (set TMPDIR)", name));
        if (state->written_bytes == 0 && state->plain.pos == BLOCK_BYTES && gate &&
            !gate(hf_cursor_over(state->plain_block, BLOCK_BYTES, 0)))
            return NULL;
        state->written_bytes += state->plain.pos;
        if (state->written_bytes > HF_UNPACK_ALLOWANCE + state->read_bytes * HF_UNPACK_MAX_RATIO)
            return hf_error_create(HF_ERROR_LIMIT,
                                   "%s: it unpacks to over %d times its size; if that is right, unpack it first", name,
                                   HF_UNPACK_MAX_RATIO);
    } while (!problem && state->plain.pos == BLOCK_BYTES);

    if (!problem)
        return NULL;
    uint64_t offset = state->read_bytes - (state->packed.size - state->packed.pos);
    if (state->written_bytes == 0)
        return hf_error_create(HF_ERROR_DAMAGED, "%s: cannot unpack it at byte %" PRIu64 ": %s", name, offset, problem);
    hf_warn(warnings, "%s: unpacking stopped at byte %" PRIu64 " (%s); read the %" PRIu64 " bytes unpacked until then",
            name, offset, problem, state->written_bytes);
    return NULL;
}

hf_error *hf_unpack(const char *name, hf_file *from, hf_file *to, hf_unpack_gate gate, hf_warnings *warnings)
{
    unpacker *state = hf_new(unpacker);
    if (!state)
        return &hf_out_of_memory;

    hf_error *error = copy_all(state, name, from, to, gate, warnings);
    inflateEnd(&state->gzip);
    ZSTD_freeDStream(state->zstd);
    hf_free(state);
    return error;
}

/* An input is unpacked as it is. It is also packed, cut where it says, and must then give a prefix of itself. */
#include "fuzz.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "linux/jobs.h"

enum {
    PACKED_BYTES = 1 << 20
};

static bool accepts_all(hf_cursor start)
{
    (void)start;
    return true;
}

static bool accepts_none(hf_cursor start)
{
    return !accepts_all(start);
}

/* NULL if it was refused. */
static hf_input *unpack(const uint8_t *bytes, size_t length, hf_unpack_gate gate, hf_warnings *warnings)
{
    hf_input *input = NULL;
    const char *path = job_input_file(bytes, length);
    fuzz_accept(hf_input_open(path, NULL, gate, warnings, &input), path);
    return input;
}

static size_t pack(const uint8_t *bytes, size_t length, uint8_t *packed)
{
    if (length % 2)
        return ZSTD_compress(packed, PACKED_BYTES, bytes, length, 1);

    z_stream stream = {.next_in = bytes, .avail_in = (uInt)length, .next_out = packed, .avail_out = PACKED_BYTES};
    fuzz_require(deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 1, Z_DEFAULT_STRATEGY) == Z_OK);
    fuzz_require(deflate(&stream, Z_FINISH) == Z_STREAM_END);
    deflateEnd(&stream);
    return stream.total_out;
}

static void check_round_trip(const uint8_t *bytes, size_t length)
{
    static uint8_t packed[PACKED_BYTES];
    size_t packed_length = pack(bytes, length, packed);
    size_t missing = bytes[length - 1] % (packed_length - 4);
    hf_warnings warnings = {0};
    hf_input *input = unpack(packed, packed_length - missing, accepts_all, &warnings);
    fuzz_require(input || missing);
    if (input) {
        hf_buffer storage = {0};
        hf_cursor plain;
        fuzz_require_ok(hf_input_view(input, 0, length + 1, &storage, &plain));
        size_t plain_length = hf_cursor_remaining(&plain);
        fuzz_require(missing ? plain_length <= length : plain_length == length);
        fuzz_require(memcmp(plain.next, bytes, plain_length) == 0);
        fuzz_require(hf_warnings_count(&warnings) == (missing ? 1 : 0));
        hf_buffer_deinit(&storage);
    }
    hf_input_close(input);
    hf_warnings_deinit(&warnings);
}

void fuzz_unpack(uint8_t *bytes, size_t length)
{
    hf_warnings warnings = {0};
    /* Each four bytes can unpack to 128 kB, so only short inputs are let run to their end. */
    hf_input_close(unpack(bytes, length, length < 256 ? accepts_all : accepts_none, &warnings));
    hf_warnings_deinit(&warnings);
    if (length)
        check_round_trip(bytes, length);
}

#include "formats/eventlog/events.h"

#include <inttypes.h>

enum {
    MAX_HEADER_BYTES = 1 << 20,
    VIEW_BYTES = 96 << 10, /* more than the longest event */
    TAG_BYTES = 4,
};

static bool take_tag(hf_cursor *cursor, const char *tag)
{
    bool is_next = hf_cursor_remaining(cursor) >= TAG_BYTES && memcmp(cursor->next, tag, TAG_BYTES) == 0;
    return is_next && hf_cursor_bytes(cursor, TAG_BYTES);
}

static void expect_tag(hf_cursor *cursor, const char *tag)
{
    if (!take_tag(cursor, tag))
        hf_cursor_fail(cursor, "a marker is missing");
}

static void read_type(hf_cursor *header, hf_ghc_sizes *sizes)
{
    uint64_t type = hf_ghc_number(header, 2);
    uint64_t size = hf_ghc_number(header, 2);
    hf_cursor_bytes(header, hf_ghc_number(header, 4)); /* its description */
    hf_cursor_bytes(header, hf_ghc_number(header, 4)); /* room for extensions */
    expect_tag(header, "ete");
    if (type != HF_GHC_END_OF_DATA)
        sizes->of_type[type] = (uint32_t)size + 1;
}

hf_error *hf_ghc_read_header(hf_input *input, hf_ghc_sizes *sizes, uint64_t *data_offset_out)
{
    hf_buffer storage = {0};
    hf_cursor header;
    hf_error *error = hf_input_view(input, 0, MAX_HEADER_BYTES, &storage, &header);
    if (!error) {
        expect_tag(&header, "hdrb");
        expect_tag(&header, "hetb");
        while (take_tag(&header, "etb"))
            read_type(&header, sizes);
        expect_tag(&header, "hete");
        expect_tag(&header, "hdre");
        expect_tag(&header, "datb");
        *data_offset_out = hf_cursor_offset(&header);
        if (header.problem)
            error = hf_error_create(HF_ERROR_DAMAGED, "its header is cut or damaged at byte %" PRIu64,
                                    header.problem_offset);
    }
    hf_buffer_deinit(&storage);
    return error;
}

hf_slice hf_ghc_rest(hf_cursor *payload)
{
    hf_slice rest = {(const char *)payload->next, hf_cursor_remaining(payload)};
    payload->next = payload->end;
    rest.length -= rest.length > 0 && rest.text[rest.length - 1] == 0;
    return rest;
}

void hf_ghc_walker_deinit(hf_ghc_walker *walker)
{
    hf_buffer_deinit(&walker->storage);
}

void hf_ghc_walker_seek(hf_ghc_walker *walker, uint64_t offset, uint64_t end)
{
    walker->view = hf_cursor_over(NULL, 0, offset);
    walker->end = end;
}

hf_error *hf_ghc_walker_refill(hf_ghc_walker *walker)
{
    uint64_t offset = hf_cursor_offset(&walker->view);
    size_t length = (size_t)HF_MIN(walker->end - offset, (uint64_t)VIEW_BYTES);
    return hf_input_view(walker->input, offset, length, &walker->storage, &walker->view);
}

#include "analysis/growth/fingerprint.h"

#include "ocaml/layout.h"

enum {
    MOST_VALUES = 64
};

static void mix(hf_fingerprint *print, uint64_t number)
{
    print->hash = hf_hash_u64(hf_hash_u64(print->hash + UINT64_C(0x632be59bd9b4e019)) ^ number);
}

static void lower_sight(hf_fingerprint *print, hf_sight sight)
{
    print->sight = HF_MAX(print->sight, sight);
}

/* Of other custom blocks than boxed integers, nothing is ever kept. */
static void mix_data(hf_fingerprint *print, hf_preview block)
{
    if (!block.has_data) {
        lower_sight(print, block.tag == HF_TAG_CUSTOM ? HF_SEEN_IN_PART : HF_NOT_SEEN);
        return;
    }
    mix(print, block.data_length);
    mix(print, hf_hash_bytes(block.data.text, block.data.length));
    if (block.data.length < block.data_length)
        lower_sight(print, HF_SEEN_IN_PART);
}

/* Breadth first, so that a long list in one field does not hide the others. Functions, objects, lazy values and
 * abstract ones all look alike. */
hf_fingerprint hf_fingerprint_of(const hf_heap_graph *graph, hf_value value)
{
    hf_fingerprint print = {0};
    hf_value queue[MOST_VALUES];
    size_t count = 0;
    queue[count++] = value;
    for (size_t next = 0; next < count; next++) {
        hf_value part = queue[next];
        hf_preview block = hf_value_preview(graph, part);
        if (part.kind == HF_VALUE_UNKNOWN) {
            lower_sight(&print, HF_NOT_SEEN);
        } else if (part.kind == HF_VALUE_IMMEDIATE) {
            mix(&print, HF_TAG_COUNT);
            mix(&print, (uint64_t)part.number);
        } else if (block.tag > HF_TAG_ABSTRACT) {
            mix(&print, block.tag);
            mix_data(&print, block);
        } else if (block.tag >= HF_TAG_CONTINUATION) {
            mix(&print, HF_TAG_ABSTRACT);
            lower_sight(&print, HF_SEEN_IN_PART);
        } else {
            mix(&print, block.tag);
            mix(&print, block.words);
            lower_sight(&print, block.words > MOST_VALUES - count ? HF_SEEN_IN_PART : HF_SEEN_WHOLE);
            for (uint64_t field = 0; field < block.words && count < MOST_VALUES; field++)
                queue[count++] = hf_value_field(graph, part, field);
        }
    }
    return print;
}

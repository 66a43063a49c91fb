#include "ocaml/walker.h"

/* The walk would otherwise wait for memory at almost every block. These say how far ahead it asks for it. */
enum {
    BLOCKS_AHEAD = 16,
    TARGETS_AHEAD = 8,
    FIELDS_AHEAD = 12,
    PREFETCHED_FIELDS = 6,
    COMPACTED_QUEUE_LENGTH = 4096,
};

static hf_error *discover(hf_ocaml_walker *walker, uint64_t field, uintptr_t entry, uint32_t *number_out)
{
    HF_TRY(hf_vector_push(&walker->queue, entry));
    *number_out = hf_snapshot_writer_new_edge(&walker->writer, field);
    return NULL;
}

static void link_again(hf_ocaml_walker *walker, uint64_t field, uint32_t number)
{
    if (HF_UNLIKELY(number <= walker->strongly_held))
        hf_snapshot_writer_weak_edge(&walker->writer, walker->node, number);
    else
        hf_snapshot_writer_old_edge(&walker->writer, field, number);
}

/* For a young block, a pointer into the middle of a closure, or the first block of a region. */
static hf_error *link_slowly(hf_ocaml_walker *walker, uint64_t field, uintptr_t block)
{
    hf_region *region = hf_block_numbers_add(&walker->numbers, block);
    if (!region)
        return &hf_out_of_memory;

    uint32_t *number = hf_region_number(region, block);
    if (*number) {
        link_again(walker, field, *number);
        return NULL;
    }
    if (*hf_region_mark(region, block) == HF_PAGE_MINOR)
        walker->memory.live_in_minor_heaps +=
            (hf_ocaml_words(walker, hf_ocaml_header(walker, block)) + 1) * HF_WORD_BYTES;
    return discover(walker, field, block, number);
}

static inline hf_error *link_value(hf_ocaml_walker *walker, uint64_t field, uintptr_t value)
{
    if (value % HF_WORD_BYTES)
        return NULL;

    hf_region *region = hf_block_numbers_find(&walker->numbers, value);
    uint32_t *number = region ? hf_region_number(region, value) : NULL;
    if (number && *number) {
        link_again(walker, field, *number);
        return NULL;
    }

    uintptr_t block = hf_ocaml_block_in(walker, region, value);
    if (!block) {
        walker->static_fields |= UINT32_C(1) << field % 32;
        return HF_UNLIKELY(walker->c_states) && !walker->has_domains ? hf_ocaml_tie_pointer(walker, field, value)
                                                                     : NULL;
    }
    if (HF_UNLIKELY(!number || block != value || *hf_region_mark(region, block) == HF_PAGE_MINOR))
        return link_slowly(walker, field, block);
    return discover(walker, field, block, number);
}

hf_error *hf_ocaml_add_edge(hf_ocaml_walker *walker, uintptr_t value)
{
    return link_value(walker, walker->writer.next_field, value);
}

static inline void prefetch_target(const hf_ocaml_walker *walker, uintptr_t value)
{
    if (value & 1)
        return;
    HF_PREFETCH((const void *)(value - HF_WORD_BYTES));
    hf_region *region = hf_block_numbers_find(&walker->numbers, value);
    if (region)
        HF_PREFETCH(hf_region_number(region, value));
}

static inline void prefetch_queue(const hf_ocaml_walker *walker)
{
    if (walker->queue_head + BLOCKS_AHEAD >= walker->queue.count || walker->space->translate)
        return;
    const uintptr_t *entries = walker->queue.items + walker->queue_head;
    HF_PREFETCH((const void *)(entries[BLOCKS_AHEAD] - HF_WORD_BYTES));
    HF_PREFETCH((const void *)(entries[BLOCKS_AHEAD] + 2 * (uintptr_t)HF_WORD_BYTES));

    const uintptr_t *fields = (const uintptr_t *)entries[TARGETS_AHEAD];
    if (entries[TARGETS_AHEAD] & 1 || hf_ocaml_tag(fields[-1]) >= HF_TAG_CONTINUATION)
        return;
    uintptr_t count = HF_MIN(hf_ocaml_words(walker, fields[-1]), (uintptr_t)PREFETCHED_FIELDS);
    for (uintptr_t field = 0; field < count; field++)
        prefetch_target(walker, fields[field]);
}

static inline hf_error *link_fields(hf_ocaml_walker *walker, uintptr_t block, uintptr_t first, uintptr_t words)
{
    const uintptr_t *fields = hf_space_bytes(walker->space, block, words * HF_WORD_BYTES);
    for (uintptr_t field = first; fields && field < words; field++) {
        if (field + FIELDS_AHEAD < words)
            prefetch_target(walker, fields[field + FIELDS_AHEAD]);
        HF_TRY(link_value(walker, field, fields[field]));
    }
    if (HF_UNLIKELY(walker->keeps_contents) && fields)
        hf_ocaml_keep_fields(walker, walker->node, fields, first, words, walker->static_fields);
    return NULL;
}

/* A field that is left out counts as static, which it would be in native code. */
static hf_error *link_unrepeated_fields(hf_ocaml_walker *walker, const hf_ocaml_repeater *repeater, uintptr_t block,
                                        uintptr_t first, uintptr_t words)
{
    const uintptr_t *fields = hf_space_bytes(walker->space, block, words * HF_WORD_BYTES);
    for (uintptr_t field = first; fields && field < words; field++) {
        if (fields[field] & 1)
            continue;
        bool repeats;
        HF_TRY(hf_ocaml_field_repeats_root(walker, repeater, field - first, fields[field], &repeats));
        if (repeats)
            walker->static_fields |= UINT32_C(1) << field % 32;
        else
            HF_TRY(link_value(walker, field, fields[field]));
    }
    if (walker->keeps_contents && fields)
        hf_ocaml_keep_fields(walker, walker->node, fields, first, words, walker->static_fields);
    return NULL;
}

hf_error *hf_ocaml_add_stand_in_at(hf_ocaml_walker *walker, uint64_t field, hf_ocaml_stand_in stand_in,
                                   uint32_t *number_out)
{
    HF_TRY(hf_vector_push(&walker->stand_ins, stand_in));
    return discover(walker, field, (walker->stand_ins.count - 1) * 2 + 1, number_out);
}

hf_error *hf_ocaml_add_stand_in(hf_ocaml_walker *walker, hf_ocaml_stand_in stand_in, uint32_t *number_out)
{
    return hf_ocaml_add_stand_in_at(walker, walker->writer.next_field, stand_in, number_out);
}

void hf_ocaml_add_old_edge(hf_ocaml_walker *walker, uint64_t field, uint32_t number)
{
    link_again(walker, field, number);
}

/* One stand-in for each place in the code, however deep the recursion. */
static hf_error *link_suspended_frames(hf_ocaml_walker *walker, uintptr_t continuation)
{
    if (hf_map_find(&walker->live_continuations, continuation))
        return NULL;

    hf_address_table *values = &walker->stacks.values;
    size_t first_fiber = walker->stacks.fibers.count;
    values->count = 0;
    HF_TRY(hf_ocaml_scan_fibers(&walker->stacks, hf_space_word(walker->space, continuation) & ~(uintptr_t)1, 0));
    HF_TRY(hf_address_table_sort(values));
    for (size_t index = 0; index < values->count;) {
        uintptr_t descriptor = values->items[index].address;
        hf_ocaml_stand_in frame = {.first_value = walker->held_values.count};
        for (; index < values->count && values->items[index].address == descriptor; index++) {
            if (hf_ocaml_block_of(walker, values->items[index].value))
                HF_TRY(hf_vector_push(&walker->held_values, values->items[index].value));
        }
        frame.value_count = walker->held_values.count - frame.first_value;
        if (frame.value_count == 0)
            continue;

        uint32_t number;
        HF_TRY(hf_ocaml_frame_shape(walker, descriptor, &frame.shape));
        HF_TRY(hf_ocaml_add_stand_in(walker, frame, &number));
    }
    return hf_ocaml_link_stacks(walker, first_fiber);
}

/* A closure's second field holds its arity in the top byte, then where its values start, then a set bit. */
static uintptr_t start_of_environment(const hf_ocaml_walker *walker, uintptr_t closure)
{
    return hf_space_field(walker->space, closure, 1) << 8 >> 9;
}

static inline hf_error *write_block(hf_ocaml_walker *walker, uintptr_t block)
{
    uintptr_t header = hf_ocaml_header(walker, block);
    uintptr_t words = hf_ocaml_words(walker, header);
    unsigned tag = hf_ocaml_tag(header);
    uint32_t shape = words < HF_SMALL_BLOCK_WORDS ? walker->small_shapes[tag][words] : 0;
    hf_ocaml_container container;
    bool may_have_form = tag == 0 && words != 2 && words <= HF_LARGEST_FORM_WORDS;
    hf_form form = may_have_form ? hf_ocaml_form_of(walker, block, words, &container) : HF_FORM_PLAIN;
    if (form != HF_FORM_PLAIN)
        shape = hf_ocaml_form_shape(walker, block, form);
    else if (HF_UNLIKELY(!shape))
        HF_TRY(hf_ocaml_block_shape(walker, block, &shape));
    hf_snapshot_writer_node(&walker->writer, shape);
    if (HF_UNLIKELY(walker->reached))
        HF_TRY(walker->reached(walker->reached_context, block));
    if (HF_UNLIKELY(walker->keeps_contents) && tag >= HF_TAG_ABSTRACT)
        hf_ocaml_keep_data(walker, walker->node, block, header);

    if (tag == HF_TAG_STRING)
        return hf_ocaml_note_string(walker, block, words);
    if (tag == HF_TAG_FLOAT)
        hf_snapshot_writer_waste(&walker->writer, HF_WASTE_BOXED_FLOAT, (uint64_t)(words + 1) * HF_WORD_BYTES);
    if (form == HF_FORM_BUFFER)
        HF_TRY(hf_ocaml_note_buffer(walker, &container));
    if (form == HF_FORM_HASHTBL)
        HF_TRY(hf_ocaml_note_table(walker, &container));
    if (tag == HF_TAG_ABSTRACT)
        return hf_ocaml_tie_words(walker, block, 0);
    if (tag > HF_TAG_ABSTRACT)
        return tag == HF_TAG_CUSTOM ? hf_ocaml_link_outside(walker, block) : NULL;
    if (HF_UNLIKELY(tag == HF_TAG_CONTINUATION && walker->has_domains))
        return link_suspended_frames(walker, block);

    walker->static_fields = 0;
    uintptr_t first = tag == HF_TAG_CLOSURE ? start_of_environment(walker, block) : 0;
    hf_ocaml_repeater repeater;
    if (HF_UNLIKELY(walker->is_bytecode) && hf_ocaml_may_repeat_roots(walker, block, tag, &repeater))
        HF_TRY(link_unrepeated_fields(walker, &repeater, block, first, words));
    else
        HF_TRY(link_fields(walker, block, first, words));
    if (walker->static_fields != 0 && tag < HF_TAG_CONTINUATION)
        hf_snapshot_writer_static_fields(&walker->writer, walker->static_fields);
    return NULL;
}

static hf_error *write_stand_in(hf_ocaml_walker *walker, hf_ocaml_stand_in stand_in)
{
    hf_snapshot_writer_node(&walker->writer, stand_in.shape);
    for (size_t index = 0; index < stand_in.value_count; index++)
        HF_TRY(hf_ocaml_add_edge(walker, walker->held_values.items[stand_in.first_value + index]));
    return NULL;
}

static void compact_queue(hf_ocaml_walker *walker)
{
    walker->queue.count -= walker->queue_head;
    memmove(walker->queue.items, walker->queue.items + walker->queue_head, walker->queue.count * sizeof(uintptr_t));
    walker->queue_head = 0;
}

hf_error *hf_ocaml_drain(hf_ocaml_walker *walker)
{
    while (walker->queue_head < walker->queue.count && !walker->writer.failed && !walker->space->faulted) {
        if (HF_UNLIKELY(walker->queue_head >= COMPACTED_QUEUE_LENGTH && walker->queue_head > walker->queue.count / 2))
            compact_queue(walker);
        prefetch_queue(walker);

        uintptr_t entry = walker->queue.items[walker->queue_head++];
        walker->node++;
        HF_TRY(entry & 1 ? write_stand_in(walker, walker->stand_ins.items[entry / 2]) : write_block(walker, entry));
    }
    return NULL;
}

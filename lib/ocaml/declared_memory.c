/* The memory that custom blocks declare to the collector, with caml_alloc_custom_mem.
 *
 * The runtime keeps that size only in Memprof's entry. So a block that was sampled for it gets a node, which also
 * stands for the like blocks that were not: its size is the declared one divided by the chance of that sample. */
#include "ocaml/walker.h"

#include <stdio.h>

#include "base/chance.h"

static void note_declaration(void *context, hf_ocaml_sample sample)
{
    hf_ocaml_walker *walker = context;
    uintptr_t own_words = hf_ocaml_words_with_tag(walker, sample.block, HF_TAG_CUSTOM);
    if (own_words == 0 || own_words == sample.words || sample.words == 0)
        return;
    uint64_t *most = hf_map_slot(&walker->most_declared, hf_space_word(walker->space, sample.block));
    if (most)
        *most = HF_MAX(*most, (uint64_t)sample.words);
    if (!most || hf_map_put(&walker->declaration_of_block, sample.block, walker->declarations.count) ||
        hf_vector_push(&walker->declarations, (hf_ocaml_declaration){sample.words}))
        walker->writer.failed = true;
}

static uint32_t define_shape(hf_ocaml_walker *walker, uintptr_t block, uintptr_t words)
{
    double rate = walker->writer.description.sample_rate;
    uint64_t own_bytes = (uint64_t)words * HF_WORD_BYTES;
    uint64_t bytes = (uint64_t)((double)own_bytes / hf_chance_of_sample(rate, words));
    hf_ocaml_name type;
    snprintf(type.text, sizeof type.text, "memory declared by %s%s", hf_ocaml_custom_identifier(walker, block),
             rate < 1 ? " (estimate)" : "");
    hf_snapshot_shape shape = {HF_MAX(bytes, own_bytes), HF_SPACE_OUTSIDE, type.text};
    shape.outside = (hf_outside_part){HF_OUTSIDE_DECLARED, shape.bytes, rate < 1 ? own_bytes : 0};
    return hf_snapshot_writer_shape(&walker->writer, &shape);
}

hf_error *hf_ocaml_link_declared(hf_ocaml_walker *walker, uintptr_t block)
{
    const hf_ocaml_program *program = walker->program;
    if (!walker->has_declarations && program->each_sample && walker->writer.description.sample_rate > 0)
        program->each_sample(program->context, note_declaration, walker);
    walker->has_declarations = true;

    const uint64_t *place = hf_map_find(&walker->declaration_of_block, block);
    if (!place || walker->writer.failed)
        return NULL;
    hf_ocaml_declaration *declaration = &walker->declarations.items[*place];
    uint32_t shape = define_shape(walker, block, declaration->words);
    return hf_ocaml_add_stand_in(walker, (hf_ocaml_stand_in){shape}, &declaration->node);
}

uint64_t hf_ocaml_declared_bytes(const hf_ocaml_walker *walker, uintptr_t block)
{
    const uint64_t *place = hf_map_find(&walker->declaration_of_block, block);
    if (place && !walker->writer.failed)
        return (uint64_t)walker->declarations.items[*place].words * HF_WORD_BYTES;
    const uint64_t *most = hf_map_find(&walker->most_declared, hf_space_word(walker->space, block));
    return most ? *most * HF_WORD_BYTES : 0;
}

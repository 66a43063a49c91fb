#include "ocaml/walker.h"

/* A larger heap or chunk means that its bounds are damaged. */
#define MAX_AREA_BYTES (UINT64_C(1) << 40)

void hf_ocaml_program_deinit(hf_ocaml_program *program)
{
    hf_symbols_deinit(&program->symbols);
    hf_vector_deinit(&program->domains);
    hf_vector_deinit(&program->finaliser_functions);
    hf_vector_deinit(&program->finalising_values);
    hf_map_deinit(&program->registered_names);
    hf_vector_deinit(&program->other_roots);
    hf_vector_deinit(&program->c_blocks);
}

static hf_error *mark_area(hf_ocaml_walker *walker, uintptr_t start, uintptr_t bytes, uint8_t mark)
{
    if (bytes > MAX_AREA_BYTES)
        hf_space_fault(walker->space, start);
    return walker->space->faulted ? NULL : hf_block_numbers_mark(&walker->numbers, start, start + bytes, mark);
}

static hf_error *mark_minor_heap(hf_ocaml_walker *walker, uintptr_t state)
{
    uintptr_t start = hf_space_word(walker->space, state + walker->layout->at.young_start);
    uintptr_t bytes = hf_space_word(walker->space, state + walker->layout->at.young_end) - start;
    walker->memory.minor_heaps += bytes;
    return mark_area(walker, start, bytes, HF_PAGE_MINOR);
}

static hf_error *mark_chunks(hf_ocaml_walker *walker)
{
    hf_address_space *space = walker->space;
    const hf_ocaml_runtime *runtime = walker->program->runtime;
    walker->memory.major_free = (uint64_t)hf_space_word(space, runtime->caml_fl_cur_wsz) * HF_WORD_BYTES;
    for (hf_link chunk = hf_link_first(hf_space_word(space, runtime->caml_heap_start)); chunk.at;
         hf_link_follow(space, &chunk, runtime->layout.at.chunk_next)) {
        uintptr_t bytes = hf_space_word(space, chunk.at + (uintptr_t)runtime->layout.at.chunk_size);
        walker->memory.major_heap += bytes;
        HF_TRY(mark_area(walker, chunk.at, bytes, HF_PAGE_MAJOR));
    }
    return NULL;
}

hf_error *hf_ocaml_write_stack_sample(hf_ocaml_walker *walker, uint32_t node, hf_ocaml_sample sample)
{
    hf_snapshot_writer *writer = &walker->writer;
    hf_u32_vector *locations = &walker->sample_locations;
    size_t depth = HF_MIN(sample.depth, (size_t)HF_MAX_STACK_DEPTH - 1);
    locations->count = 0;
    if (sample.is_cut)
        HF_TRY(hf_vector_push(locations, hf_snapshot_writer_location(writer, HF_ELIDED_KEY)));
    while (depth > 0)
        HF_TRY(hf_vector_push(locations, hf_ocaml_call_location(walker, sample.stack[--depth] & ~(uintptr_t)1)));

    uint64_t hash = hf_hash_bytes(locations->items, locations->count * sizeof *locations->items);
    uint64_t *stack = hf_map_slot(&walker->sample_stacks, hash);
    if (!stack)
        return &hf_out_of_memory;
    if (!*stack)
        *stack = 1 + (uint64_t)hf_snapshot_writer_stack(writer, locations->items, locations->count);
    hf_snapshot_writer_stack_sample(writer, node, (uint32_t)(*stack - 1), (uint32_t)HF_MIN(sample.count, UINT32_MAX));
    return NULL;
}

static uint32_t node_of_buffer(const hf_ocaml_walker *walker, uintptr_t address)
{
    const uint64_t *node = hf_map_find(&walker->buffers, address);
    return node ? (uint32_t)*node : 0;
}

/* The runtime's backtraces of bytecode have the return addresses of calls that have yet to begin. */
static hf_error *write_pending_sample(hf_ocaml_walker *walker, uint32_t node, hf_ocaml_sample sample)
{
    if (!walker->is_bytecode)
        return hf_ocaml_write_stack_sample(walker, node, sample);
    walker->sample_frames.count = 0;
    for (size_t index = 0; index < sample.depth; index++) {
        HF_TRY(hf_vector_push(&walker->sample_frames, sample.stack[index]));
        hf_code_place place = hf_pieces_find(&walker->pieces, sample.stack[index]);
        index += place.piece ? hf_bytecode_pending_at(place.piece, place.offset).calls : 0;
    }
    sample.stack = walker->sample_frames.items;
    sample.depth = walker->sample_frames.count;
    return hf_ocaml_write_stack_sample(walker, node, sample);
}

/* A custom block can be sampled twice: for itself, and for the memory that it owns. */
static void write_sample(void *context, hf_ocaml_sample sample)
{
    hf_ocaml_walker *walker = context;
    walker->memory.recorder += walker->layout->at.sample_bytes;
    if (sample.block % HF_WORD_BYTES)
        return;
    uint32_t node =
        sample.buffer ? node_of_buffer(walker, sample.buffer) : hf_block_number(&walker->numbers, sample.block);
    if (!node && sample.id && walker->program->unreachable_sample)
        walker->program->unreachable_sample(walker->program->context, sample.id);
    if (!node)
        return;

    uintptr_t header = sample.buffer ? 0 : hf_ocaml_header(walker, sample.block);
    if (hf_ocaml_tag(header) == HF_TAG_CUSTOM && hf_ocaml_words(walker, header) != sample.words)
        node = hf_ocaml_outside_node(walker, sample.block);
    if (node && sample.id)
        hf_snapshot_writer_allocation_sample(&walker->writer, node, sample.id);
    else if (node && write_pending_sample(walker, node, sample))
        walker->writer.failed = true;
}

static void write_notes(hf_ocaml_walker *walker)
{
    hf_snapshot_writer *writer = &walker->writer;
    const hf_ocaml_program *program = walker->program;
    if (walker->stacks.unfinished)
        hf_snapshot_writer_note(writer, "a stack led to unknown code, so its outer frames are not among the roots");
    if (!walker->is_bytecode && !hf_ocaml_symbol_at(&program->symbols, program->runtime->caml_globals))
        hf_snapshot_writer_note(writer, "modules and closures have no names, as the executable is stripped");
}

static hf_error *write_snapshot(hf_ocaml_walker *walker, hf_chunk_output output, hf_snapshot_description description)
{
    hf_ocaml_program *program = walker->program;
    hf_code_resolver resolver = {hf_ocaml_resolve_location, walker};
    HF_TRY(hf_snapshot_writer_init(&walker->writer, output, resolver, description));
    for (size_t index = 0; index < program->domains.count; index++)
        HF_TRY(mark_minor_heap(walker, program->domains.items[index].state));
    if (!walker->has_domains)
        HF_TRY(mark_chunks(walker));
    if (walker->is_bytecode)
        HF_TRY(hf_ocaml_begin_bytecode(walker));
    else
        HF_TRY(hf_ocaml_frames_init(&walker->frames, program->runtime, walker->space, &program->symbols));
    walker->keeps_contents = description.has_contents;
    if (walker->keeps_contents)
        HF_TRY(hf_ocaml_begin_contents(walker));

    HF_TRY(hf_ocaml_begin_c_blocks(walker));
    HF_TRY(hf_ocaml_write_roots(walker));
    HF_TRY(hf_ocaml_drain(walker));
    if (walker->is_bytecode)
        HF_TRY(hf_ocaml_finish_bindings(walker));
    HF_TRY(hf_ocaml_write_ephemerons(walker));
    HF_TRY(hf_ocaml_write_dropped_fibers(walker));
    HF_TRY(hf_ocaml_finish_c_blocks(walker));
    hf_ocaml_finish_buffers(walker);
    if (walker->keeps_contents)
        HF_TRY(hf_ocaml_finish_contents(walker));
    if (program->each_sample)
        program->each_sample(program->context, write_sample, walker);
    if (walker->space->faulted) {
        return hf_error_create(HF_ERROR_DAMAGED, "the program's memory is absent or inconsistent at address 0x%llx",
                               (unsigned long long)walker->space->fault_address);
    }

    write_notes(walker);
    walker->memory.stacks = walker->stacks.stack_bytes;
    return hf_snapshot_writer_finish(&walker->writer, &walker->memory);
}

static hf_ocaml_walker *walker_create(hf_ocaml_program *program)
{
    hf_ocaml_walker *walker = hf_new(hf_ocaml_walker);
    if (!walker)
        return NULL;
    walker->program = program;
    walker->space = &program->space;
    walker->layout = &program->runtime->layout;
    walker->has_domains = walker->layout->has_domains;
    walker->is_bytecode = program->runtime->interpreter != NULL;
    walker->frames.space = walker->space;
    walker->size_mask = (uintptr_t)((UINT64_C(1) << walker->layout->at.size_bits) - 1);
    walker->memory = program->memory;
    walker->stacks = (hf_ocaml_stack_scan){.layout = walker->layout, .frames = &walker->frames};
    return walker;
}

static void walker_destroy(hf_ocaml_walker *walker)
{
    if (!walker)
        return;
    hf_snapshot_writer_deinit(&walker->writer);
    hf_contents_writer_deinit(&walker->contents);
    hf_vector_deinit(&walker->data_segments);
    hf_map_deinit(&walker->unit_blocks);
    hf_block_numbers_deinit(&walker->numbers);
    hf_ocaml_definitions_deinit(&walker->definitions);
    hf_pieces_deinit(&walker->pieces);
    hf_ocaml_bindings_deinit(&walker->bindings);
    hf_ocaml_frames_deinit(&walker->frames);
    hf_vector_deinit(&walker->queue);
    hf_vector_deinit(&walker->stacks.values);
    hf_vector_deinit(&walker->stand_ins);
    hf_vector_deinit(&walker->held_values);
    hf_vector_deinit(&walker->functions);
    hf_map_deinit(&walker->live_continuations);
    hf_vector_deinit(&walker->stacks.fibers);
    hf_map_deinit(&walker->buffers);
    hf_map_deinit(&walker->shared_of_node);
    hf_vector_deinit(&walker->shared_buffers);
    hf_map_deinit(&walker->declaration_of_block);
    hf_vector_deinit(&walker->declarations);
    hf_map_deinit(&walker->most_declared);
    hf_vector_deinit(&walker->c_addresses);
    hf_free(walker->c_states);
    hf_string_table_deinit(&walker->strings);
    hf_map_deinit(&walker->buffer_contents);
    hf_map_deinit(&walker->shadowed_bindings);
    hf_map_deinit(&walker->shapes);
    hf_map_deinit(&walker->function_numbers);
    hf_vector_deinit(&walker->sample_locations);
    hf_vector_deinit(&walker->sample_frames);
    hf_map_deinit(&walker->sample_stacks);
    hf_strings_deinit(&walker->custom_identifiers);
    hf_arena_deinit(&walker->texts);
    hf_free(walker);
}

hf_error *hf_ocaml_walk(hf_ocaml_program *program, hf_chunk_output output, hf_snapshot_description description,
                        uint64_t *live_bytes_out)
{
    description.word_size = HF_WORD_BYTES * 8;
    hf_ocaml_walker *walker = walker_create(program);
    hf_error *error = walker ? write_snapshot(walker, output, description) : &hf_out_of_memory;
    if (error)
        hf_snapshot_abandon(output, description, error->message);
    *live_bytes_out = error ? 0 : hf_snapshot_writer_live_bytes(&walker->writer) - walker->untied_c_bytes;
    walker_destroy(walker);
    return error;
}

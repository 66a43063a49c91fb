#include "ocaml/pieces.h"

/* Code that cannot be read costs only its names. */
static hf_error *add_loaded(hf_pieces *pieces, uintptr_t start, uintptr_t end, hf_u32_vector *code)
{
    HF_TRY(hf_vector_push(&pieces->by_address, (hf_address_entry){start, pieces->loaded.count}));
    hf_bytecode empty = {start, (uint32_t)((end - start) / sizeof(int32_t)), pieces->interpreter->locate};
    HF_TRY(hf_vector_push(&pieces->loaded, empty));
    hf_bytecode *piece = &pieces->loaded.items[pieces->loaded.count - 1];
    hf_error *error = hf_bytecode_unthread(piece, &pieces->interpreter->opcodes, code);
    if (!error)
        return hf_bytecode_analyse(piece, (const int32_t *)code->items);
    if (error->kind == HF_ERROR_MEMORY)
        return error;
    hf_error_destroy(error);
    return NULL;
}

/* Each entry of the runtime's table starts with its bounds. */
hf_error *hf_pieces_init(hf_pieces *pieces, const hf_ocaml_runtime *runtime)
{
    hf_address_space own = {0};
    pieces->interpreter = runtime->interpreter;
    uintptr_t entries = hf_space_word(&own, runtime->caml_debug_info + HF_TABLE_ITEMS_BYTES);
    hf_u32_vector code = {0};
    hf_error *error = NULL;
    for (uint32_t index = 0; !error && index < hf_space_u32(&own, runtime->caml_debug_info); index++) {
        uintptr_t entry = hf_space_field(&own, entries, index);
        if (hf_space_field(&own, entry, 0) != pieces->interpreter->program.address)
            error = add_loaded(pieces, hf_space_field(&own, entry, 0), hf_space_field(&own, entry, 1), &code);
    }
    hf_vector_deinit(&code);
    return error ? error : hf_address_table_sort(&pieces->by_address);
}

void hf_pieces_deinit(hf_pieces *pieces)
{
    for (size_t index = 0; index < pieces->loaded.count; index++)
        hf_bytecode_deinit(&pieces->loaded.items[index]);
    hf_vector_deinit(&pieces->loaded);
    hf_vector_deinit(&pieces->by_address);
}

hf_code_place hf_pieces_find(const hf_pieces *pieces, uintptr_t address)
{
    size_t number = 0;
    if (!hf_bytecode_has(hf_pieces_at(pieces, 0), address)) {
        size_t rank = hf_address_table_rank(&pieces->by_address, address + 1);
        number = rank > 0 ? pieces->by_address.items[rank - 1].value + 1 : 0;
    }
    const hf_bytecode *piece = hf_pieces_at(pieces, number);
    return hf_bytecode_has(piece, address) ? (hf_code_place){piece, number, hf_bytecode_offset(piece, address)}
                                           : (hf_code_place){0};
}

bool hf_pieces_source(const hf_pieces *pieces, uintptr_t address, hf_source_frame *frame_out)
{
    hf_code_place place = hf_pieces_find(pieces, address);
    return place.piece && hf_bytecode_source(place.piece, place.offset, frame_out);
}

bool hf_pieces_call(const hf_pieces *pieces, uintptr_t address, hf_source_frame *frame_out)
{
    hf_code_place place = hf_pieces_find(pieces, address);
    return place.piece && !hf_bytecode_is_generated(place.piece, place.offset) &&
           hf_bytecode_source(place.piece, place.offset, frame_out);
}

hf_stack_word hf_stack_reader_next(hf_stack_reader *reader, uintptr_t word)
{
    if (word & 1)
        return HF_WORD_IS_OTHER;
    hf_code_place place = hf_pieces_find(reader->pieces, word);
    if (!place.piece)
        return reader->pieces->interpreter->is_code(word) ? HF_WORD_IS_GLUE : HF_WORD_IS_VALUE;
    if (reader->pending > 0) {
        reader->pending--;
        return HF_WORD_IS_OTHER;
    }
    hf_bytecode_pending pending = hf_bytecode_pending_at(place.piece, place.offset);
    reader->pending = pending.calls + pending.traps;
    return HF_WORD_IS_FRAME;
}

/* A bytecode executable, or a table of its sections. The input starts with the offset of the code that runs, and the
 * number of its words. */
#include "fuzz.h"

#include "ocaml/bytecode.h"

static const uint8_t *read_part(void *bytes, uint64_t offset, size_t length)
{
    (void)length;
    return (const uint8_t *)bytes + offset;
}

static void check_bindings(const hf_bytecode *piece)
{
    for (size_t index = 0; index < piece->bindings.count; index++) {
        const hf_bytecode_binding *binding = &piece->bindings.items[index];
        fuzz_require(binding->unit < piece->units.count && binding->parent <= index);
        const hf_bytecode_unit *unit = &piece->units.items[binding->unit];
        fuzz_require(index - unit->first_binding < unit->binding_count && binding->copy <= piece->bindings.count);
    }
    for (size_t index = 0; index < piece->captures.count; index++)
        fuzz_require(piece->captures.items[index] <= piece->bindings.count);
}

static void check_places(const hf_bytecode *piece)
{
    for (uint32_t offset = 0; offset < piece->words; offset++) {
        const hf_bytecode_function *function = hf_bytecode_function_at(piece, offset);
        hf_source_frame frame;
        fuzz_require(!function || function->first_capture + function->capture_count <= piece->captures.count);
        fuzz_require(!function || !hf_bytecode_function_source(piece, function, &frame) || frame.function);
        fuzz_require(!hf_bytecode_source(piece, offset, &frame) || frame.function);
        fuzz_require(hf_bytecode_bound_words(piece, offset) <= piece->bindings.count);
        fuzz_require(function || !hf_bytecode_is_generated(piece, offset));
        hf_bytecode_pending_at(piece, offset);
    }
    hf_bytecode_unit_without_events(piece);
}

void fuzz_bytecode(uint8_t *bytes, size_t length)
{
    hf_cursor cursor = hf_cursor_over(bytes, length, 0);
    size_t start = hf_cursor_u16(&cursor);
    size_t words = hf_cursor_u16(&cursor);
    hf_bytecode_sections table = {0};
    fuzz_accept(hf_bytecode_sections_read_table(&table, cursor.next, hf_cursor_remaining(&cursor)), NULL);
    hf_bytecode_sections_deinit(&table);
    if (start + words * sizeof(int32_t) > length)
        return;

    int32_t *code = hf_array_new(int32_t, words);
    fuzz_require(code);
    memcpy(code, bytes + start, words * sizeof *code);
    hf_bytecode piece = {.words = (uint32_t)words};
    hf_bytecode_file file = {read_part, bytes, length};
    hf_error *error = hf_bytecode_sections_read(&piece.sections, file, &(hf_running_code){code, words});
    if (error) {
        hf_bytecode_sections_deinit(&piece.sections);
        piece.sections = (hf_bytecode_sections){0};
    }
    fuzz_accept(error, NULL);
    fuzz_require_ok(hf_bytecode_analyse(&piece, code));
    check_bindings(&piece);
    check_places(&piece);
    hf_bytecode_deinit(&piece);
    hf_free(code);
}

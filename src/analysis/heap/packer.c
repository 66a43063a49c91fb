#include "analysis/heap/packer.h"

#define NO_RUN UINT32_MAX

hf_packer hf_packer_start_writing(hf_shelf *shelf, hf_code *code)
{
    return (hf_packer){shelf, code};
}

hf_packer hf_packer_start_reading(hf_shelf *shelf, hf_code *code)
{
    size_t length = 0;
    const void *bytes = shelf->get(shelf, shelf->run_count - 1, &length);
    return (hf_packer){shelf, code, true, !bytes, .unread = hf_cursor_over(bytes, bytes ? length : 0, 0)};
}

static uint32_t add_copy(hf_packer *packer, const void *bytes, size_t length)
{
    void *run = packer->failed ? NULL : packer->shelf->add(packer->shelf, length);
    packer->failed = !run;
    if (run)
        memcpy(run, bytes, length);
    return packer->shelf->run_count - 1;
}

bool hf_packer_finish(hf_packer *packer)
{
    if (packer->is_reading)
        return !packer->failed && !packer->unread.problem && hf_cursor_remaining(&packer->unread) == 0;
    packer->failed |= packer->written.failed;
    add_copy(packer, packer->written.bytes, packer->written.length);
    hf_buffer_deinit(&packer->written);
    if (!packer->failed)
        packer->shelf->keep(packer->shelf);
    return !packer->failed;
}

void hf_pack_check(hf_packer *packer, hf_error *error)
{
    packer->failed |= error != NULL;
    hf_error_destroy(error);
}

void hf_pack_bytes(hf_packer *packer, void *bytes, size_t length)
{
    if (packer->failed || length == 0)
        return;
    if (!packer->is_reading) {
        hf_buffer_append(&packer->written, bytes, length);
        return;
    }
    const uint8_t *stored = hf_cursor_bytes(&packer->unread, length);
    packer->failed = !stored;
    if (stored)
        memcpy(bytes, stored, length);
}

hf_slice hf_pack_slice(hf_packer *packer, hf_slice written)
{
    if (packer->is_reading)
        return packer->failed ? hf_slice_of("") : hf_cursor_string(&packer->unread);
    hf_buffer_string(&packer->written, written.text, written.length);
    return written;
}

void hf_pack_buffer(hf_packer *packer, hf_buffer *buffer)
{
    hf_slice stored = hf_pack_slice(packer, (hf_slice){(const char *)buffer->bytes, buffer->length});
    if (packer->is_reading)
        hf_buffer_append(buffer, stored.text, stored.length);
    packer->failed |= buffer->failed;
}

static void *array_at(const void *pointer)
{
    void *array;
    memcpy((void *)&array, pointer, sizeof array);
    return array;
}

void hf_pack_items(hf_packer *packer, void *pointer, size_t *count, size_t *capacity, size_t size)
{
    size_t stored = *count;
    hf_pack_value(packer, &stored);
    if (packer->is_reading && !packer->failed)
        hf_pack_check(packer, hf_vector_grow(pointer, capacity, stored, size));
    hf_pack_bytes(packer, array_at(pointer), stored * size);
    if (!packer->failed)
        *count = stored;
}

void hf_pack_run(hf_packer *packer, void *pointer, size_t bytes, bool is_wanted)
{
    uint32_t run = NO_RUN;
    if (!packer->is_reading && array_at(pointer) && bytes > 0) {
        const hf_loan *loan = hf_shelf_find_loan(packer->shelf, pointer);
        run = loan ? loan->run : add_copy(packer, array_at(pointer), bytes);
    }
    hf_pack_value(packer, &run);
    if (!packer->is_reading || packer->failed || run == NO_RUN || !is_wanted)
        return;
    size_t length;
    const void *array = packer->shelf->get(packer->shelf, run, &length);
    packer->failed = !array || length < bytes || !hf_shelf_lend(packer->shelf, (hf_loan){pointer, array, run});
}

void hf_pack_name(hf_packer *packer, hf_string_id *name)
{
    hf_string_id known = packer->is_reading ? 0 : *name;
    hf_slice text = {hf_code_name(packer->code, known), hf_strings_length(&packer->code->names, known)};
    text = hf_pack_slice(packer, text);
    if (packer->is_reading)
        hf_pack_check(packer, hf_code_intern_name(packer->code, text, name));
}

void hf_pack_text(hf_packer *packer, const char **text, hf_arena *arena)
{
    bool is_there = !packer->is_reading && *text;
    hf_pack_value(packer, &is_there);
    hf_slice stored = hf_pack_slice(packer, hf_slice_of(!packer->is_reading && *text ? *text : ""));
    if (!packer->is_reading)
        return;
    *text = is_there ? hf_arena_duplicate(arena, stored.text, stored.length) : NULL;
    packer->failed |= is_there && !*text;
}

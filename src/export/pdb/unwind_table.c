/* Microsoft's manual knows one frame size a function, and its unwinder takes a jump out of a function for a tail call.
 * But a jump never changes the depth of the stack. So all the code of one depth is made a function of its own: its
 * first span has a record, and the others are chained to that and add nothing, as the manual does for code in several
 * pieces. A function without `try` and without calls of C is then just what a C compiler would describe.
 *
 * Three forms go beyond the manual, though the unwinder that Microsoft publishes with .NET follows them:
 *   - a chained record that frees stack, for the one instruction that does so just before a jump;
 *   - rsp as the frame register, for a return address that has just been popped;
 *   - rsp as a saved register, for the runtime's passages from one stack to another. */
#include "export/pdb/unwind_table.h"

#include "arch/x86_64/unwind_codes.h"

enum {
    WORD_BYTES = 8,
    FRAME_OFFSET_UNIT = 16,
    LONGEST_PROLOGUE = 255,
    LARGEST_SMALL = 128,
    LARGEST_SCALED = 0xffff * WORD_BYTES,
    MOST_CODES = 20,
};

/* The steps of a prologue, from the last. */
typedef struct {
    uint8_t prologue_bytes;
    uint8_t frame; /* a register and an offset */
    uint8_t count;
    uint16_t codes[MOST_CODES];
} record;

hf_error *hf_unwind_table_init(hf_unwind_table *table, hf_pe_file *file, uint32_t records_offset)
{
    *table = (hf_unwind_table){.base = file->base, .records_offset = records_offset};
    uint32_t bytes = file->headers.functions_bytes;
    const void *linked = bytes ? hf_space_bytes(&file->space, file->base + file->headers.functions_offset, bytes) : "";
    if (!linked)
        return hf_error_create(HF_ERROR_DAMAGED, "its table of functions lies outside the file");

    hf_cursor entries = hf_cursor_over(linked, bytes, 0);
    for (uint32_t end = 0; hf_cursor_remaining(&entries) >= HF_PE_FUNCTION_BYTES;) {
        hf_unwind_entry entry;
        entry.start = hf_cursor_u32(&entries);
        entry.end = hf_cursor_u32(&entries);
        entry.record = hf_cursor_u32(&entries);
        if (entry.start >= entry.end) /* a linker leaves these for code that it has dropped or may add */
            continue;
        if (entry.start < end)
            return hf_error_create(HF_ERROR_DAMAGED, "its table of functions is out of order");
        end = entry.start;
        HF_TRY(hf_vector_push(&table->entries, entry));
    }
    table->linked_count = table->entries.count;
    return NULL;
}

void hf_unwind_table_deinit(hf_unwind_table *table)
{
    hf_vector_deinit(&table->entries);
    hf_buffer_deinit(&table->records);
    hf_strings_deinit(&table->distinct);
    hf_vector_deinit(&table->offsets);
}

bool hf_unwind_table_overlaps(const hf_unwind_table *table, hf_address_range code)
{
    size_t low = 0;
    for (size_t high = table->linked_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (table->base + table->entries.items[middle].start < code.end)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && table->base + table->entries.items[low - 1].end > code.start;
}

static void add_code(record *steps, unsigned operation, unsigned detail)
{
    steps->codes[steps->count++] = (uint16_t)(steps->prologue_bytes | operation << 8 | detail << 12);
}

static void allocate(record *steps, int32_t bytes)
{
    if (bytes > LARGEST_SCALED) {
        add_code(steps, HF_UNWIND_ALLOCATE_LARGE, 1);
        steps->codes[steps->count++] = (uint16_t)bytes;
        steps->codes[steps->count++] = (uint16_t)(bytes >> 16);
    } else if (bytes > LARGEST_SMALL) {
        add_code(steps, HF_UNWIND_ALLOCATE_LARGE, 0);
        steps->codes[steps->count++] = (uint16_t)(bytes / WORD_BYTES);
    } else if (bytes > 0) {
        add_code(steps, HF_UNWIND_ALLOCATE_SMALL, (unsigned)bytes / WORD_BYTES - 1);
    }
}

static void set_frame(record *steps, unsigned base, unsigned units_below)
{
    steps->frame = (uint8_t)(base | units_below << 4);
    add_code(steps, HF_UNWIND_SET_FRAME_REGISTER, 0);
}

static void free_frame(record *steps, const hf_return_rule *rule, int32_t bytes)
{
    allocate(steps, bytes - rule->saved_count * WORD_BYTES);
    for (size_t count = rule->saved_count; count > 0; count--)
        add_code(steps, HF_UNWIND_PUSH, rule->saved[count - 1]);
}

static uint8_t *store_entry(uint8_t *bytes, const hf_unwind_entry *entry)
{
    return hf_store_u32(hf_store_u32(hf_store_u32(bytes, entry->start), entry->end), entry->record);
}

/* Equal records are kept once. `parent` may be NULL. */
static hf_error *place(hf_unwind_table *table, const record *steps, const hf_unwind_entry *parent, uint32_t *offset_out)
{
    uint8_t bytes[4 + sizeof steps->codes + HF_PE_FUNCTION_BYTES] = {parent ? HF_RECORD_VERSION | HF_RECORD_IS_CHAINED
                                                                            : HF_RECORD_VERSION,
                                                                     steps->prologue_bytes, steps->count, steps->frame};
    uint8_t *end = bytes + 4;
    for (size_t index = 0; index < steps->count + steps->count % 2U; index++)
        end = hf_store_u16(end, steps->codes[index]);
    end = parent ? store_entry(end, parent) : end;

    hf_string_id id;
    HF_TRY(hf_strings_intern(&table->distinct, bytes, (size_t)(end - bytes), &id));
    if (id > table->offsets.count) {
        HF_TRY(hf_vector_push(&table->offsets, table->records_offset + (uint32_t)table->records.length));
        hf_buffer_append(&table->records, bytes, (size_t)(end - bytes));
    }
    *offset_out = table->offsets.items[id - 1];
    return hf_buffer_error(&table->records);
}

/* A record's loads all count from one address. So a second load pops into rbx, which OCaml's callers do not keep, and a
 * second record goes on from there. */
static hf_error *describe(hf_unwind_table *table, const hf_return_rule *rule, uint8_t prologue_bytes,
                          hf_unwind_entry *entry)
{
    record steps = {prologue_bytes};
    int32_t units_below = rule->depth < 0 ? (FRAME_OFFSET_UNIT - 1 - rule->depth) / FRAME_OFFSET_UNIT : 0;
    if (rule->base != HF_RSP || units_below > 0)
        set_frame(&steps, rule->base, (unsigned)units_below);
    if (rule->load_count > 0) {
        add_code(&steps, HF_UNWIND_SAVE, HF_RSP);
        steps.codes[steps.count++] = (uint16_t)(rule->loads[0] / WORD_BYTES);
    }
    if (rule->load_count < 2) {
        free_frame(&steps, rule, rule->depth + units_below * FRAME_OFFSET_UNIT);
        return place(table, &steps, NULL, &entry->record);
    }
    allocate(&steps, rule->loads[1]);
    add_code(&steps, HF_UNWIND_PUSH, HF_RBX);

    record rest = {0};
    set_frame(&rest, HF_RBX, 0);
    free_frame(&rest, rule, rule->depth);
    hf_unwind_entry parent = *entry;
    HF_TRY(place(table, &rest, NULL, &parent.record));
    return place(table, &steps, &parent, &entry->record);
}

static bool is_plain_frame(const hf_return_rule *rule)
{
    return rule->base == HF_RSP && rule->load_count == 0 && rule->depth > 0;
}

static bool starts_with_prologue(const hf_frame_spans *spans)
{
    const hf_frame_span *first = spans->items;
    return spans->count >= 2 && hf_return_rules_equal(&first->rule, &(hf_return_rule){.base = HF_RSP}) &&
           first->code.end == first[1].code.start && first->code.end - first->code.start <= LONGEST_PROLOGUE &&
           is_plain_frame(&first[1].rule) && !first[1].freed_before_jump;
}

static uint64_t key_of(const hf_return_rule *rule)
{
    return hf_hash_bytes(rule->saved, rule->saved_count) << 32 | (uint32_t)rule->depth;
}

/* `firsts` has the index of the first entry for each plain frame. */
static hf_error *add_span(hf_unwind_table *table, const hf_frame_span *span, uint8_t prologue_bytes, hf_map *firsts)
{
    hf_unwind_entry entry = {(uint32_t)(span->code.start - table->base) - prologue_bytes,
                             (uint32_t)(span->code.end - table->base)};
    const uint64_t *first = is_plain_frame(&span->rule) ? hf_map_find(firsts, key_of(&span->rule)) : NULL;
    hf_return_rule whole = span->rule;
    whole.depth += span->freed_before_jump;
    if (first) {
        record steps = {0};
        allocate(&steps, span->freed_before_jump);
        HF_TRY(place(table, &steps, &table->entries.items[*first], &entry.record));
    } else {
        HF_TRY(describe(table, &whole, prologue_bytes, &entry));
        if (is_plain_frame(&whole) && !span->freed_before_jump)
            HF_TRY(hf_map_put(firsts, key_of(&whole), table->entries.count));
    }
    return hf_vector_push(&table->entries, entry);
}

hf_error *hf_unwind_table_add(hf_unwind_table *table, const hf_frame_spans *spans)
{
    hf_map firsts = {0};
    hf_error *error = NULL;
    size_t index = starts_with_prologue(spans);
    uint8_t prologue_bytes = index ? (uint8_t)(spans->items->code.end - spans->items->code.start) : 0;
    for (; index < spans->count && !error; index++, prologue_bytes = 0)
        error = add_span(table, &spans->items[index], prologue_bytes, &firsts);
    hf_map_deinit(&firsts);
    return error;
}

static int by_start(const void *left, const void *right)
{
    const hf_unwind_entry *one = left;
    const hf_unwind_entry *other = right;
    return one->start != other->start ? HF_COMPARE(one->start, other->start) : HF_COMPARE(one->record, other->record);
}

void hf_unwind_table_write(hf_unwind_table *table, hf_buffer *output)
{
    hf_vector_sort(&table->entries, by_start);
    for (size_t index = 0; index < table->entries.count; index++) {
        uint8_t bytes[HF_PE_FUNCTION_BYTES];
        store_entry(bytes, &table->entries.items[index]);
        hf_buffer_append(output, bytes, sizeof bytes);
    }
}

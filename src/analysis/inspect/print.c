/* A value is first printed whole, which gives up as soon as it passes the width. Only then is it cut: a sequence keeps
 * the first items that fit, and the fields of a block share the width, so that a long one cannot hide the others. */
#include "analysis/inspect/print.h"

#include "analysis/heap/inference.h"
#include "analysis/heap/names.h"
#include "analysis/inspect/literals.h"
#include "base/cursor.h"
#include "base/units.h"
#include "ocaml/layout.h"

enum {
    MAX_DEPTH = 100,
    MAX_SHARING_FIELDS = 64,
    QUICKLY_COUNTED = 1000,

    LEAST_FIELD_WIDTH = 8,
    LEAST_ITEM_WIDTH = 16,
    LEAST_TEXT_WIDTH = 24,
    USUAL_TEXT_WIDTH = 50,
    NOTE_WIDTH = 26, /* "; ... 9,900 items, 3.4 MB]" */
    STRING_NOTE_WIDTH = 18,
};

typedef struct {
    const hf_heap *heap;
    hf_print_style style;
    hf_buffer *text;
    bool is_haskell;
    bool is_whole;
    unsigned depth;
} printer;

/* Where a value goes. */
typedef struct {
    size_t end;       /* the length that the text should keep to */
    bool may_cut;     /* otherwise it is printed whole, or until it passes the end */
    bool is_argument; /* of a constructor */
} room;

static void print(printer *state, hf_datum datum, room space);

static void put(printer *state, const char *text)
{
    hf_buffer_append_text(state->text, text);
}

static void put_slice(printer *state, hf_slice text)
{
    hf_buffer_append(state->text, text.text, text.length);
}

static void put_unknown(printer *state, const char *text)
{
    put(state, text);
    state->is_whole = false;
}

static size_t left_in(const printer *state, size_t end)
{
    return end > state->text->length ? end - state->text->length : 0;
}

static bool has_passed(const printer *state, size_t end)
{
    return state->text->length > end || state->text->failed;
}

/* Wraps what was printed from `start` on. */
static void parenthesise(printer *state, size_t start)
{
    put(state, " )");
    if (state->text->failed)
        return;
    uint8_t *bytes = state->text->bytes + start;
    memmove(bytes + 1, bytes, state->text->length - start - 2);
    bytes[0] = '(';
}

static void print_opaque(printer *state, const hf_reading *reading)
{
    hf_slice type = hf_datum_type_name(state->heap, (hf_datum){reading->value});
    if (reading->syntax == HF_SYNTAX_CLOSURE) {
        put(state, "<fun");
        put_slice(state, hf_slice_from(type, hf_slice_starts_with(type, "closure ") ? strlen("closure") : type.length));
    } else if (!state->is_haskell && reading->preview.tag == HF_TAG_LAZY) {
        put(state, "<lazy");
    } else {
        put(state, "<");
        put_slice(state, type.length > 0 ? type : hf_slice_of("abstr"));
    }
    put_unknown(state, ">");
}

static void print_immediate(printer *state, const hf_reading *reading)
{
    hf_immediates kind = reading->layout ? reading->layout->immediates : HF_IMMEDIATES_UNKNOWN;
    int64_t number = reading->value.number;
    hf_slice name = hf_reading_constant(state->heap, reading);
    if (name.length > 0)
        put_slice(state, name);
    else if (kind == HF_IMMEDIATES_CHARACTERS && number >= 0 && number <= UINT8_MAX)
        hf_append_character(state->text, (uint8_t)number);
    else
        hf_buffer_printf(state->text, kind == HF_IMMEDIATES_INTEGERS ? "%lld" : "<%lld>", (long long)number);
}

static bool is_bytes(const hf_reading *reading)
{
    return reading->layout && hf_slice_equals(reading->layout->name, "bytes");
}

static void print_string(printer *state, const hf_reading *reading, room space)
{
    const hf_preview *preview = &reading->preview;
    hf_string_kind kind = preview->data.length == preview->data_length ? HF_WHOLE_TEXT : HF_START_OF_TEXT;
    if (is_bytes(reading)) {
        put(state, "Bytes.of_string ");
        kind = HF_PLAIN_BYTES;
    }
    size_t left = left_in(state, space.end);
    size_t width = space.may_cut ? HF_MAX(left, (size_t)STRING_NOTE_WIDTH + 4) - STRING_NOTE_WIDTH : left + 4;
    if (hf_append_string_literal(state->text, preview->data, kind, width) == preview->data_length)
        return;
    hf_buffer_printf(state->text, "... (%s bytes)", hf_format_count(preview->data_length).text);
    state->is_whole = false;
}

static hf_cursor data_from(const hf_reading *reading, uint64_t offset)
{
    hf_slice data = reading->preview.data;
    data = offset < data.length ? hf_slice_from(data, (size_t)offset) : hf_slice_of("");
    return hf_cursor_over(data.text, data.length, 0);
}

static void print_float(printer *state, const hf_reading *reading, uint64_t index)
{
    hf_cursor cursor = data_from(reading, index * sizeof(double));
    double number = hf_cursor_f64(&cursor);
    if (cursor.problem)
        put_unknown(state, "_");
    else
        hf_append_float(state->text, number);
}

static void print_custom(printer *state, const hf_reading *reading)
{
    const char *type = hf_code_name(state->heap->code, reading->preview.custom);
    hf_cursor cursor = data_from(reading, 0);
    int64_t number = reading->preview.data.length == sizeof(int32_t) ? (int32_t)hf_cursor_u32(&cursor)
                                                                     : (int64_t)hf_cursor_u64(&cursor);
    if (cursor.problem)
        print_opaque(state, reading);
    else
        hf_buffer_printf(state->text, "%lld%c", (long long)number,
                         strcmp(type, "int32") == 0   ? 'l'
                         : strcmp(type, "int64") == 0 ? 'L'
                                                      : 'n');
}

/* Prints it whole, and leaves it there only if it fits. */
static bool try_whole(printer *state, hf_datum datum, room space)
{
    size_t start = state->text->length;
    bool was_whole = state->is_whole;
    print(state, datum, (room){space.end, false, space.is_argument});
    if (state->text->length <= space.end)
        return true;
    state->text->length = start;
    state->is_whole = was_whole;
    return false;
}

static void print_field(printer *state, const hf_reading *block, uint64_t field, room space)
{
    if (block->syntax == HF_SYNTAX_FLOATS)
        print_float(state, block, field);
    else
        print(state, hf_reading_field(state->heap, block, field), space);
}

/* Sequences. */

typedef struct {
    printer *state;
    room space;
    uint64_t count;
    bool is_cut; /* the items from here on are only counted */
    uint64_t shown;
} sequence;

/* Either has a value, or is an element of an array. */
typedef struct {
    const hf_datum *key;
    hf_datum value;
    const hf_reading *array;
    uint64_t field;
} item;

static void print_item(printer *state, const item *next, room space)
{
    if (next->key) {
        size_t key_end = space.may_cut ? space.end - left_in(state, space.end) / 2 : space.end;
        print(state, *next->key, (room){key_end, space.may_cut});
        put(state, " -> ");
    }
    if (next->array)
        print_field(state, next->array, next->field, space);
    else
        print(state, next->value, space);
}

/* Only the first item is shown in part. */
static void add_item(sequence *items, item next, bool is_last)
{
    printer *state = items->state;
    items->count++;
    if (items->is_cut)
        return;
    size_t start = state->text->length;
    size_t reserved = !items->space.may_cut ? 0 : is_last ? 2 : NOTE_WIDTH;
    size_t end = items->space.end - HF_MIN(items->space.end, reserved);
    put(state, items->shown == 0 ? "" : state->is_haskell ? ", " : "; ");
    print_item(state, &next, (room){end});
    if (has_passed(state, end) && items->space.may_cut && items->shown == 0 && end >= start + LEAST_ITEM_WIDTH) {
        state->text->length = start;
        print_item(state, &next, (room){end, true});
    }
    items->is_cut = has_passed(state, end);
    if (items->is_cut && items->space.may_cut)
        state->text->length = start;
    else
        items->shown++;
}

static bool wants_more(const sequence *items)
{
    return !items->is_cut || (items->space.may_cut && items->count <= items->state->style.most_counted);
}

static void end_sequence(sequence *items, const hf_reading *reading, bool has_more)
{
    printer *state = items->state;
    if (!items->is_cut && !has_more)
        return;
    hf_node_id node = hf_datum_node((hf_datum){reading->value});
    uint64_t count = has_more ? HF_MIN(items->count, (uint64_t)state->style.most_counted) : items->count;
    put_unknown(state, items->shown == 0 ? " " : state->is_haskell ? ", " : "; ");
    hf_buffer_printf(state->text, "... %s%s item%s", has_more ? "at least " : "", hf_format_count(count).text,
                     hf_plural(count));
    if (node != 0 && state->style.retained)
        hf_buffer_printf(state->text, ", %s",
                         hf_format_size((double)hf_retained_bytes(state->style.retained, node)).text);
    put(state, items->shown == 0 ? " " : "");
}

static bool is_kept(const printer *state, const hf_reading *array, uint64_t field)
{
    if (array->syntax == HF_SYNTAX_FLOATS)
        return field < array->preview.data.length / sizeof(double);
    return state->is_haskell || hf_value_field(&state->heap->graph, array->value, field).kind != HF_VALUE_UNKNOWN;
}

static void print_array(printer *state, const hf_reading *array, room space)
{
    sequence items = {state, space};
    put(state, state->is_haskell ? "[" : "[|");
    for (uint64_t field = array->first_field; field < array->end_field && !items.is_cut; field++) {
        items.is_cut = !is_kept(state, array, field);
        add_item(&items, (item){.array = array, .field = field}, field + 1 == array->end_field);
    }
    items.count = array->end_field - HF_MIN(array->first_field, array->end_field);
    /* GHC's arrays have no length here, as their last elements may be static. */
    end_sequence(&items, array, state->is_haskell && items.is_cut);
    put(state, state->is_haskell ? "]" : "|]");
    state->is_whole &= !state->is_haskell;
}

static bool ends_list(const printer *state, const hf_reading *tail)
{
    if (tail->syntax == HF_SYNTAX_UNKNOWN)
        return !state->heap->graph.has_contents;
    return tail->syntax == HF_SYNTAX_IMMEDIATE || hf_slice_equals(tail->constructor, "[]");
}

/* The cells of a list may be static data, and one that has no type is a cell by following one. */
static bool is_list_cell(const printer *state, const hf_reading *tail)
{
    if (state->is_haskell)
        return tail->form == HF_FORM_LIST || hf_slice_equals(tail->constructor, "(:)");
    return tail->syntax != HF_SYNTAX_UNKNOWN && tail->preview.tag == 0 && tail->preview.words == 2;
}

/* A String, if all of it that fits is evaluated and is ASCII or Latin-1. */
static bool print_characters(printer *state, hf_reading cell, room space)
{
    hf_buffer characters = {0};
    size_t width = HF_MAX(left_in(state, space.end), (size_t)LEAST_FIELD_WIDTH);
    for (; is_list_cell(state, &cell) && characters.length <= width && !characters.failed;) {
        hf_reading head = hf_datum_read(state->heap, hf_reading_field(state->heap, &cell, 0));
        hf_value code = hf_reading_field(state->heap, &head, 0).value;
        if (!hf_slice_equals(head.constructor, "C#") || code.kind != HF_VALUE_IMMEDIATE || (uint32_t)code.number > 0xff)
            break;
        hf_buffer_u8(&characters, (uint8_t)code.number);
        cell = hf_datum_read(state->heap, hf_reading_field(state->heap, &cell, 1));
    }
    size_t length = characters.length;
    state->text->failed |= characters.failed;
    if (length > 0) {
        hf_slice bytes = {(const char *)characters.bytes, length};
        size_t taken = hf_append_string_literal(state->text, bytes, HF_PLAIN_BYTES,
                                                space.may_cut ? width - strlen("\"\"...") : width + 4);
        if (taken < length || !ends_list(state, &cell))
            put_unknown(state, "...");
    }
    hf_buffer_deinit(&characters);
    return length > 0;
}

static void print_list(printer *state, const hf_reading *first, room space)
{
    if (state->is_haskell && print_characters(state, *first, space))
        return;
    sequence items = {state, space};
    hf_reading cell = *first;
    put(state, "[");
    while (is_list_cell(state, &cell) && wants_more(&items)) {
        hf_reading tail = hf_datum_read(state->heap, hf_reading_field(state->heap, &cell, 1));
        add_item(&items, (item){.value = hf_reading_field(state->heap, &cell, 0)}, ends_list(state, &tail));
        cell = tail;
    }
    end_sequence(&items, first, !ends_list(state, &cell));
    put(state, "]");
    state->is_whole &= cell.syntax != HF_SYNTAX_UNKNOWN;
}

static hf_error *add_entry(void *context, hf_entry entry)
{
    sequence *items = context;
    const hf_heap *heap = items->state->heap;
    hf_reading cell = items->is_cut ? (hf_reading){0} : hf_datum_read(heap, hf_datum_of_node(entry.cell));
    hf_datum key = hf_reading_field(heap, &cell, entry.fields.key);
    add_item(items,
             (item){entry.fields.key != HF_NO_FIELD ? &key : NULL, hf_reading_field(heap, &cell, entry.fields.value)},
             false);
    return NULL;
}

/* Some of a tree's cells may be static data, which is not visited. */
static void print_container(printer *state, const hf_reading *container, room space)
{
    sequence items = {state, space};
    uint32_t most = space.may_cut ? HF_MAX(state->style.most_counted, 1U) : (uint32_t)left_in(state, space.end) + 1;
    hf_buffer_printf(state->text, "%s [", hf_form_name(container->form));
    hf_node_id node = hf_datum_node((hf_datum){container->value});
    state->text->failed |= hf_has_failed(hf_each_entry(state->heap, node, most, add_entry, &items));
    end_sequence(&items, container, items.count >= most);
    put_unknown(state, "]");
}

/* Blocks with a few fields. */

typedef struct {
    const char *open;
    const char *between;
    const char *close;
    bool are_arguments;
} punctuation;

static void put_label(printer *state, const hf_reading *block, uint64_t field)
{
    hf_slice label = hf_reading_label(state->heap, block, field);
    if (label.length == 0)
        return;
    put(state, block->syntax == HF_SYNTAX_TUPLE ? "~" : "");
    put_slice(state, label);
    put(state, block->syntax == HF_SYNTAX_TUPLE ? ":" : " = ");
}

/* The widest that each field may be, if those that need less take only what they need. */
static size_t fair_share(const size_t *widths, size_t count, size_t available)
{
    size_t share = available / count;
    for (size_t round = 0; round < count; round++) {
        size_t taken = 0;
        size_t wider = 0;
        for (size_t index = 0; index < count; index++) {
            taken += widths[index] <= share ? widths[index] : 0;
            wider += widths[index] > share;
        }
        if (wider == 0)
            break;
        share = (available - HF_MIN(available, taken)) / wider;
    }
    return share;
}

/* Returns how many of the fields there is room for, and stores their widths. A string often says which value this is,
 * so it gets room before further fields do. */
static size_t plan_fields(printer *state, const hf_reading *block, punctuation marks, size_t end, size_t *widths)
{
    size_t wanted[MAX_SHARING_FIELDS];
    size_t start = state->text->length;
    size_t available = left_in(state, end);
    size_t count = 0;
    for (; count < HF_COUNT(wanted) && block->first_field + count < block->end_field; count++) {
        uint64_t field = block->first_field + count;
        put(state, count > 0 ? marks.between : "");
        put_label(state, block, field);
        size_t fixed = state->text->length - start;
        print_field(state, block, field, (room){end, false, marks.are_arguments});
        size_t whole = state->text->length - start - fixed;
        bool is_text = whole > 0 && !state->text->failed && state->text->bytes[start + fixed] == '"';
        state->text->length = start;

        size_t ellipsis = field + 1 < block->end_field ? strlen("; ...") : 0;
        size_t left = available - HF_MIN(available, fixed + ellipsis);
        if (left < HF_MIN(whole, (size_t)(is_text ? LEAST_TEXT_WIDTH : LEAST_FIELD_WIDTH)))
            break;
        widths[count] = HF_MIN(HF_MIN(whole, left), (size_t)(is_text ? USUAL_TEXT_WIDTH : LEAST_FIELD_WIDTH));
        wanted[count] = whole - widths[count];
        available -= fixed + widths[count];
    }
    available -= HF_MIN(available, block->first_field + count < block->end_field ? strlen("; ...") : 0);
    size_t share = count > 0 ? fair_share(wanted, count, available) : 0;
    for (size_t index = 0; index < count; index++)
        widths[index] += HF_MIN(wanted[index], share);
    return count;
}

static void print_fields(printer *state, const hf_reading *block, punctuation marks, room space)
{
    put(state, marks.open);
    size_t end = space.end - HF_MIN(space.end, space.may_cut ? strlen(marks.close) : 0);
    size_t widths[MAX_SHARING_FIELDS];
    uint64_t count = block->end_field - block->first_field;
    uint64_t shown = space.may_cut ? plan_fields(state, block, marks, end, widths) : count;
    for (uint64_t index = 0; index < shown && (space.may_cut || !has_passed(state, end)); index++) {
        put(state, index > 0 ? marks.between : "");
        put_label(state, block, block->first_field + index);
        size_t field_end = space.may_cut && index + 1 < count ? state->text->length + widths[index] : end;
        print_field(state, block, block->first_field + index, (room){field_end, space.may_cut, marks.are_arguments});
    }
    if (shown < count) {
        put(state, shown > 0 ? marks.between : "");
        put_unknown(state, "...");
    }
    put(state, marks.close);
}

static const punctuation as_record = {"{ ", "; ", " }"};
static const punctuation as_tuple = {"(", ", ", ")"};

/* GHC's boxes of numbers and characters. */
static bool print_haskell_box(printer *state, const hf_reading *box)
{
    hf_value word = hf_value_field(&state->heap->graph, box->value, 0);
    double number;
    memcpy(&number, &word.number, sizeof number);
    if (word.kind != HF_VALUE_IMMEDIATE)
        return false;
    if (hf_slice_equals(box->constructor, "I#") || hf_slice_equals(box->constructor, "IS"))
        hf_buffer_printf(state->text, "%lld", (long long)word.number);
    else if (hf_slice_equals(box->constructor, "W#"))
        hf_buffer_printf(state->text, "%llu", (unsigned long long)word.number);
    else if (hf_slice_equals(box->constructor, "D#"))
        hf_append_float(state->text, number);
    else if (hf_slice_equals(box->constructor, "C#") && (uint32_t)word.number <= UINT8_MAX)
        hf_append_character(state->text, (uint8_t)word.number);
    else
        return false;
    return true;
}

/* Returns whether it is an application. */
static bool print_constructor(printer *state, const hf_reading *block, room space)
{
    if (state->is_haskell && print_haskell_box(state, block))
        return false;
    if (state->is_haskell && hf_slice_starts_with(block->constructor, "(,") && block->end_field > 0) {
        hf_reading tuple = *block;
        tuple.end_field = block->constructor.length - 1;
        print_fields(state, &tuple, as_tuple, space);
        return false;
    }
    if (block->constructor.length > 0)
        put_slice(state, block->constructor);
    else if (block->first_field == 0)
        hf_buffer_printf(state->text, "<tag %u>", (unsigned)block->preview.tag);
    else
        put_unknown(state, "_");
    if (block->first_field >= block->end_field)
        return false;

    put(state, " ");
    space.end -= HF_MIN(space.end, space.may_cut && space.is_argument ? strlen("()") : 0);
    if (hf_reading_label(state->heap, block, block->first_field).length > 0)
        print_fields(state, block, as_record, space);
    else if (state->is_haskell || block->first_field + 1 == block->end_field)
        print_fields(state, block, (punctuation){"", " ", "", true}, space);
    else
        print_fields(state, block, as_tuple, space);
    return true;
}

static void print_floats(printer *state, hf_reading floats, room space)
{
    floats.end_field = floats.preview.words * state->heap->graph.word_size / 64;
    if (hf_reading_label(state->heap, &floats, 0).length > 0)
        print_fields(state, &floats, as_record, space);
    else
        print_array(state, &floats, space);
}

/* Returns whether it is an application. */
static bool print_reading(printer *state, const hf_reading *reading, room space)
{
    switch (reading->syntax) {
    case HF_SYNTAX_UNKNOWN:
        put_unknown(state, "_");
        return false;
    case HF_SYNTAX_IMMEDIATE:
        print_immediate(state, reading);
        return false;
    case HF_SYNTAX_STRING:
    case HF_SYNTAX_FLOAT:
        if (!reading->preview.has_data)
            break;
        if (reading->syntax == HF_SYNTAX_FLOAT)
            print_float(state, reading, 0);
        else
            print_string(state, reading, space);
        return is_bytes(reading);
    case HF_SYNTAX_FLOATS:
        print_floats(state, *reading, space);
        return false;
    case HF_SYNTAX_CUSTOM:
        print_custom(state, reading);
        return false;
    case HF_SYNTAX_FORCED:
        put(state, "lazy ");
        print_field(state, reading, 0, (room){space.end, space.may_cut, true});
        return true;
    case HF_SYNTAX_TUPLE:
    case HF_SYNTAX_RECORD:
        print_fields(state, reading, reading->syntax == HF_SYNTAX_TUPLE ? as_tuple : as_record, space);
        return false;
    case HF_SYNTAX_CONSTRUCTOR:
        return print_constructor(state, reading, space);
    case HF_SYNTAX_ARRAY:
        print_array(state, reading, space);
        return false;
    case HF_SYNTAX_CONTAINER:
        (reading->form == HF_FORM_LIST ? print_list : print_container)(state, reading, space);
        return reading->form != HF_FORM_LIST;
    case HF_SYNTAX_CLOSURE:
    case HF_SYNTAX_OPAQUE:
        break;
    }
    print_opaque(state, reading);
    return false;
}

static void print(printer *state, hf_datum datum, room space)
{
    if (space.may_cut && try_whole(state, datum, space))
        return;
    if (state->depth == MAX_DEPTH || (!space.may_cut && has_passed(state, space.end))) {
        put_unknown(state, "...");
        return;
    }
    size_t start = state->text->length;
    hf_reading reading = hf_datum_read(state->heap, datum);
    state->depth++;
    bool is_application = print_reading(state, &reading, space);
    state->depth--;
    bool is_negative = state->text->length > start && state->text->bytes[start] == '-';
    if (space.is_argument && (is_application || is_negative))
        parenthesise(state, start);
}

bool hf_print_value(const hf_heap *heap, hf_datum datum, hf_print_style style, hf_buffer *text)
{
    printer state = {heap, style, text, hf_heap_is_haskell(heap), .is_whole = true};
    print(&state, datum, (room){text->length + HF_MIN(style.width, (size_t)HF_MAX_PRINTED_WIDTH), true});
    return state.is_whole;
}

bool hf_print_node(const hf_heap *heap, hf_node_id node, size_t width, hf_buffer *text)
{
    return hf_print_value(heap, hf_datum_of_node(node), (hf_print_style){width, QUICKLY_COUNTED}, text);
}

#include "render/heap/outside.h"
#include "render/heap/words.h"
#include "render/inspect/inspection.h"
#include "render/inspect/words.h"

enum {
    KEY_WIDTH = 32,
    LEAST_VALUE_WIDTH = 30,
    FIGURES_WIDTH = 42, /* of the columns before the key */
    LEAST_PARTS_FOR_HISTOGRAM = 10,
    BAR_WIDTH = 30,
    SHOWN_REFERRERS = 5,
};

typedef struct {
    const hf_inspection *inspection;
    const hf_heap *heap;
    hf_text *text;
    hf_buffer words;

    /* The columns of the parts' table. */
    hf_table table;
    bool has_shares;
    bool has_alone;
    bool has_keys;
    size_t value_width;
} writer;

/* Valid until more words are added, which start anew. */
static const char *take_words(writer *state)
{
    const char *words = hf_buffer_text(&state->words);
    state->words.length = 0;
    return words;
}

static void append_fact(writer *state, const char *label)
{
    if (state->words.length == 0)
        return;
    hf_text_style(state->text, HF_STYLE_DIM);
    hf_text_printf(state->text, "  %-9s", label);
    hf_text_style(state->text, HF_STYLE_PLAIN);
    hf_text_printf(state->text, "%s\n", take_words(state));
}

static void append_title(writer *state, const char *name)
{
    hf_text_style(state->text, HF_STYLE_BOLD);
    hf_text_printf(state->text, "%s", name);
    hf_text_style(state->text, HF_STYLE_PLAIN);
    hf_text_printf(state->text, " in snapshot ");
    hf_append_snapshot_name(&state->heap->source->profile, state->heap->snapshot, state->text);
    hf_text_printf(state->text, " at %s", hf_format_duration(hf_heap_entry(state->heap)->time).text);
}

static void append_block(writer *state, hf_node_id block)
{
    const hf_heap *heap = state->heap;
    hf_datum datum = hf_datum_of_node(block);
    hf_buffer_printf(&state->words, "@%lu", (unsigned long)block);
    append_title(state, take_words(state));
    hf_text_printf(state->text, " retains %s.\n", hf_size_text(state->inspection->bytes).text);

    hf_access_path_append(&state->inspection->path, &state->words);
    append_fact(state, "Path");
    const hf_shape *shape = hf_node_shape(&heap->graph, block);
    const char *type = hf_type_name(heap->code, shape->type);
    hf_buffer_printf(&state->words, "%s%s", type, shape->is_inferred ? " (inferred)" : "");
    append_fact(state, "Type");
    hf_append_description(heap, datum, &state->words);
    if (strcmp(hf_buffer_text(&state->words), type) == 0)
        state->words.length = 0;
    append_fact(state, "What");
    hf_append_value(heap, datum, state->inspection->width, &state->words);
    append_fact(state, "Value");
    const hf_owner *owner = &heap->owners.list.items[heap->owners.of_node[block]];
    hf_buffer_printf(&state->words, "%s, which owns %s", owner->name,
                     hf_size_text(hf_amount_weight(owner->owned)).text);
    append_fact(state, "Owner");
    hf_append_site(heap, block, &state->words);
    if (state->words.length == 0)
        hf_buffer_append_text(&state->words, "unknown, as the block was not sampled");
    append_fact(state, "Site");
}

static void append_subject(writer *state)
{
    const hf_inspection *inspection = state->inspection;
    size_t count = inspection->subject.nodes.count;
    if (inspection->subject.kind == HF_SUBJECT_BLOCK) {
        append_block(state, hf_inspected_block(inspection));
    } else if (inspection->subject.kind == HF_SUBJECT_ROOTS) {
        hf_append_root_node(state->heap, inspection->subject.nodes.items[0], &state->words);
        append_title(state, take_words(state));
        hf_text_printf(state->text, " retains %s", hf_size_text(inspection->bytes).text);
        hf_text_printf(state->text, count > 1 ? " in %s frames.\n" : ".\n", hf_format_count(count).text);
    } else {
        append_title(state, inspection->name);
        hf_text_printf(state->text, " is %s%s block%s of %s.\n", hf_format_count(count).text,
                       inspection->subject.is_sampled ? " sampled" : "", hf_plural(count),
                       hf_size_text(inspection->bytes).text);
    }
}

static void add_figures(writer *state, hf_style style, hf_node_id node, hf_parts_sum sum)
{
    if (node != 0)
        hf_table_cell(&state->table, style, "@%lu", (unsigned long)node);
    else
        hf_table_cell(&state->table, style, "%s", "");
    hf_table_cell(&state->table, style, "%s", hf_size_text(sum.bytes).text);
    if (state->has_alone)
        hf_table_cell(&state->table, style, "%s", hf_size_text(sum.alone_bytes).text);
    if (state->has_shares)
        hf_table_cell(&state->table, style, "%.1f%%", hf_percent(sum.alone_bytes, state->inspection->bytes));
}

static void add_part(writer *state, const hf_weighed_part *weighed)
{
    const hf_inspection *inspection = state->inspection;
    const hf_value_part *part = &weighed->part;
    add_figures(state, HF_STYLE_PLAIN, hf_part_node(part, inspection->whole),
                (hf_parts_sum){1, weighed->weight.bytes, weighed->weight.alone_bytes});
    if (state->has_keys) {
        hf_append_key(state->heap, part, KEY_WIDTH, &state->words);
        if (state->words.length == 0 && (inspection->kind == HF_FIELDS || inspection->kind == HF_ELEMENTS))
            hf_buffer_printf(&state->words, "%llu", (unsigned long long)part->position);
        if (inspection->kind == HF_MEMBERS)
            hf_buffer_append_text(
                &state->words,
                state->heap->owners.list.items[state->heap->owners.of_node[hf_datum_node(part->value)]].short_name);
        hf_table_cell(&state->table, HF_STYLE_PLAIN, "%s", take_words(state));
    }
    hf_append_value(state->heap, part->value, state->value_width, &state->words);
    if (state->words.length == 0 && hf_append_description(state->heap, part->value, &state->words))
        hf_buffer_append_text(&state->words, " (inferred)");
    if (weighed->weight.leads_back)
        hf_buffer_append_text(&state->words, " (leads back)");
    hf_table_cell(&state->table, HF_STYLE_PLAIN, "%s", take_words(state));
}

static void add_note(writer *state, hf_parts_sum sum, const char *note)
{
    add_figures(state, HF_STYLE_DIM, 0, sum);
    if (state->has_keys)
        hf_table_cell(&state->table, HF_STYLE_DIM, "%s", "");
    hf_table_cell(&state->table, HF_STYLE_DIM, "%s", note);
}

static size_t widest_key(writer *state)
{
    size_t widest = 0;
    for (size_t index = 0; index < state->inspection->parts.count; index++) {
        hf_append_key(state->heap, &state->inspection->parts.items[index].part, KEY_WIDTH, &state->words);
        widest = HF_MAX(widest, state->words.length);
        state->words.length = 0;
    }
    return state->inspection->kind == HF_MEMBERS ? KEY_WIDTH : widest;
}

static void append_parts(writer *state)
{
    static const char *const key_headings[] = {"", "FIELD", "VARIABLE", "INDEX", "KEY", "OWNER"};
    const hf_inspection *inspection = state->inspection;
    hf_parts_sum total = inspection->total;
    size_t key_width = widest_key(state);
    state->has_shares = inspection->kind != HF_MEMBERS;
    state->has_alone = state->has_shares && total.bytes - total.alone_bytes > total.bytes / 20;
    state->has_keys = key_width > 0 || inspection->kind == HF_FIELDS || inspection->kind == HF_ELEMENTS;
    size_t columns = state->text->columns > 0 ? state->text->columns : HF_PARAGRAPH_COLUMNS;
    state->value_width = HF_MAX(columns - HF_MIN(columns, FIGURES_WIDTH + key_width), (size_t)LEAST_VALUE_WIDTH);

    hf_column headings[6] = {{"ID"}, {"RETAINS", true}};
    size_t count = 2;
    headings[count] = (hf_column){"ALONE", true};
    headings[count += state->has_alone] = (hf_column){"%", true};
    headings[count += state->has_shares] = (hf_column){key_headings[inspection->kind]};
    headings[count += state->has_keys] = (hf_column){state->heap->graph.has_contents ? "VALUE" : "WHAT"};
    hf_table_init(&state->table, headings, count + 1);
    for (size_t index = 0; index < inspection->parts.count; index++)
        add_part(state, &inspection->parts.items[index]);

    hf_parts_sum rest = hf_inspection_rest(inspection);
    if (rest.count > 0)
        add_note(state, rest, hf_others_text((size_t)rest.count).text);
    if (inspection->shared_bytes > 0)
        add_note(state, (hf_parts_sum){1, inspection->shared_bytes, inspection->shared_bytes}, "(shared by its parts)");
    if (inspection->structure_bytes > 0)
        add_note(state, (hf_parts_sum){1, inspection->structure_bytes, inspection->structure_bytes},
                 "(its own blocks)");
    hf_text_printf(state->text, "\n");
    hf_table_finish(&state->table, state->text);
}

static void append_shared(writer *state)
{
    hf_text_printf(state->text, "\nThe most of what its parts share:\n");
    for (const hf_node_id *node = state->inspection->shared; *node != 0; node++) {
        bool is_inferred = hf_append_description(state->heap, hf_datum_of_node(*node), &state->words);
        hf_text_printf(state->text, "  @%lu  %s  %s%s\n", (unsigned long)*node,
                       hf_size_text(hf_retained_bytes(&state->heap->retained, *node)).text, take_words(state),
                       is_inferred ? " (inferred)" : "");
    }
}

static void append_histogram(writer *state)
{
    const hf_inspection *inspection = state->inspection;
    hf_column columns[] = {{"SIZE"}, {"COUNT", true}, {"RETAINS", true}, {""}};
    hf_table_init(&state->table, columns, HF_COUNT(columns));
    for (size_t size_class = 0; size_class < HF_SIZE_CLASSES; size_class++) {
        hf_parts_sum sum = inspection->by_size[size_class];
        if (sum.count == 0)
            continue;
        hf_table_cell(&state->table, HF_STYLE_PLAIN, size_class == 0 ? "nothing" : "under %s",
                      hf_size_text(hf_size_class_start(size_class + 1)).text);
        hf_table_cell(&state->table, HF_STYLE_PLAIN, "%s", hf_format_count(sum.count).text);
        hf_table_cell(&state->table, HF_STYLE_PLAIN, "%s", hf_size_text(sum.bytes).text);
        for (unsigned bar = 0; bar + 0.5 < hf_percent(sum.bytes, inspection->total.bytes) * BAR_WIDTH / 100; bar++)
            hf_buffer_append_text(&state->words, "#");
        hf_table_cell(&state->table, HF_STYLE_DIM, "%s", take_words(state));
    }
    hf_text_printf(state->text, "\n");
    hf_table_finish(&state->table, state->text);
}

static void append_referrers(writer *state)
{
    const hf_inspection *inspection = state->inspection;
    size_t shown = inspection->referrers.count;
    shown = shown > SHOWN_REFERRERS + 1 ? SHOWN_REFERRERS : shown;
    hf_text_printf(state->text, "\nPointed at by:\n");
    for (size_t index = 0; index < shown; index++) {
        hf_referrer referrer = inspection->referrers.items[index];
        hf_append_referrer(state->heap, referrer.node, &state->words);
        hf_text_printf(state->text, "  @%lu  %s", (unsigned long)referrer.node, take_words(state));
        hf_append_referring_field(state->heap, referrer, &state->words);
        if (state->words.length > 0)
            hf_text_printf(state->text, ", in %s", take_words(state));
        hf_owner_id owner = state->heap->owners.of_node[referrer.node];
        if (owner != 0 && owner != state->heap->owners.of_node[hf_inspected_block(inspection)])
            hf_text_printf(state->text, ", of %s", state->heap->owners.list.items[owner].short_name);
        hf_text_printf(state->text, referrer.is_weak ? ", weakly\n" : "\n");
    }
    if (inspection->referrer_count > shown)
        hf_text_printf(state->text, "  %s\n", hf_others_text((size_t)inspection->referrer_count - shown).text);
}

void hf_inspection_text(const hf_inspection *inspection, hf_text *text)
{
    writer state = {inspection, inspection->heap, text};
    append_subject(&state);
    for (size_t rank = 0; hf_append_outside_kind(inspection->outside, rank, &state.words); rank++)
        append_fact(&state, "Outside");
    if (inspection->total.count > 0)
        append_parts(&state);
    if (inspection->shared[0] != 0)
        append_shared(&state);
    bool is_collection = inspection->kind != HF_FIELDS && inspection->kind != HF_VARIABLES;
    if (is_collection && inspection->total.count >= LEAST_PARTS_FOR_HISTOGRAM && inspection->total.bytes > 0)
        append_histogram(&state);
    if (inspection->referrer_count > 0)
        append_referrers(&state);
    if (!state.heap->graph.has_contents && inspection->kind == HF_BINDINGS)
        hf_text_printf(text, "\nTo see keys and values, record with --contents.\n");
    text->buffer.failed |= state.words.failed;
    hf_buffer_deinit(&state.words);
}

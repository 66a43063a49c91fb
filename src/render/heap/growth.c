#include "render/heap/growth.h"

#include "render/heap/diff.h"
#include "render/heap/inspect_hint.h"
#include "render/heap/json_parts.h"
#include "render/heap/words.h"
#include "render/inspect/words.h"
#include "render/process/process.h"

enum {
    KEY_WIDTH = 40,
    ENTRY_WIDTH = 66, /* of a key and its value together */
    LEAST_VALUE_WIDTH = 24,
    JSON_WIDTH = 120,
};

static const char *const match_keys[] = {"key", "value", "index", "nothing"};

static const struct {
    const char *key;
    const char *word;
    const char *of_one; /* to follow a count */
    const char *of_many;
} kinds[HF_ENTRY_CHANGE_COUNT] = {
    {"new", "new", "is new", "are new"},
    {"grew", "grew", "grew", "grew"},
    {"unmatched", "new or changed", "equals no old one", "equal no old one"},
    {"alike", "alike", "cannot be told from an old one", "cannot be told from old ones"},
    {"larger", "new or grew", "is larger than any was", "are larger than any was"},
};

static const char *container_name(const hf_heap *heap, hf_node_id node)
{
    static const char *const names[HF_FORM_COUNT] = {
        [HF_FORM_HASHTBL] = "Hashtbl", [HF_FORM_MAP] = "Map",   [HF_FORM_SET] = "Set",
        [HF_FORM_QUEUE] = "Queue",     [HF_FORM_LIST] = "list", [HF_FORM_PROMISE] = "promise",
    };
    hf_reading reading = hf_datum_read(heap, hf_datum_of_node(node));
    if (reading.syntax == HF_SYNTAX_ARRAY)
        return "array";
    return names[reading.form] ? names[reading.form] : "container";
}

/* An array's key is its index. */
static void append_key(const hf_heap *heap, const hf_entry_changes *entries, const hf_value_part *part, size_t width,
                       hf_buffer *text)
{
    if (entries->match == HF_MATCH_BY_INDEX)
        hf_buffer_printf(text, "%llu", (unsigned long long)part->position);
    else
        hf_append_key(heap, part, width, text);
}

static void append_value(const hf_heap *heap, const hf_value_part *part, size_t width, hf_buffer *text)
{
    size_t start = text->length;
    hf_append_value(heap, part->value, width, text);
    if (text->length == start && hf_append_description(heap, part->value, text))
        hf_buffer_append_text(text, " (inferred)");
}

static void append_counts(const hf_entry_changes *entries, hf_buffer *words)
{
    const char *start = entries->match == HF_MATCH_BY_KEY ? " Of its keys, " : " Of those, ";
    const char *before = start;
    for (size_t kind = 0; kind < HF_ENTRY_CHANGE_COUNT; kind++) {
        uint64_t count = entries->counts[kind];
        if (count == 0)
            continue;
        hf_buffer_printf(words, "%s%s %s", before, hf_format_count(count).text,
                         count == 1 ? kinds[kind].of_one : kinds[kind].of_many);
        before = ", ";
    }
    if (entries->gone > 0)
        hf_buffer_printf(words, "%s%s %s gone", before == start ? " Of the old ones, " : "; ",
                         hf_format_count(entries->gone).text, entries->gone == 1 ? "is" : "are");
    if (before != start || entries->gone > 0)
        hf_buffer_append_text(words, ".");
}

static void append_summary_words(const hf_heap_growth *growth, const hf_grown_container *container, hf_buffer *words)
{
    const hf_entry_changes *entries = &container->entries;
    const char *kind = container_name(growth->new_heap, entries->after.node);
    const char *unit = entries->match == HF_MATCH_BY_INDEX ? "blocks"
                       : strcmp(kind, "promise") == 0      ? "callbacks"
                                                           : "entries";
    hf_buffer_printf(words, "The %s %s ", kind, container->name);
    if (!entries->has_before)
        hf_buffer_printf(words, "has %s %s in %s. The old snapshot has nothing like it in that place.",
                         hf_format_count(entries->after.count).text, unit, hf_size_text(entries->after.bytes).text);
    else
        hf_buffer_printf(words, "went from %s to %s %s, and from %s to %s.",
                         hf_format_count(entries->before.count).text, hf_format_count(entries->after.count).text, unit,
                         hf_size_text(entries->before.bytes).text, hf_size_text(entries->after.bytes).text);
    append_counts(entries, words);
    if (entries->match == HF_MATCH_NOTHING && entries->before.has_largest)
        hf_buffer_printf(words, " The largest old one had %s.", hf_size_text(entries->before.largest_bytes).text);
}

static void append_summary(const hf_heap_growth *growth, const hf_grown_container *container, hf_text *text)
{
    hf_buffer words = {0};
    append_summary_words(growth, container, &words);
    hf_text_printf(text, "\n");
    hf_buffer_u8(&words, 0);
    if (!words.failed)
        hf_text_paragraph(text, (char *)words.bytes);
    text->buffer.failed |= words.failed;
    hf_buffer_deinit(&words);
}

static void add_entry(const hf_heap *heap, const hf_entry_changes *entries, const hf_value_part *part, hf_table *cells)
{
    hf_buffer words = {0};
    append_key(heap, entries, part, KEY_WIDTH, &words);
    if (words.length > 0)
        hf_buffer_append_text(&words, " -> ");
    append_value(heap, part, ENTRY_WIDTH - HF_MIN(words.length, (size_t)ENTRY_WIDTH - LEAST_VALUE_WIDTH), &words);
    hf_table_cell(cells, HF_STYLE_PLAIN, "@%lu", (unsigned long)hf_part_node(part, 0));
    hf_table_cell(cells, HF_STYLE_PLAIN, "%s", hf_buffer_text(&words));
    cells->contents.buffer.failed |= words.failed;
    hf_buffer_deinit(&words);
}

static void add_change(const hf_entry_change *change, hf_table *cells)
{
    if (change->before.count > 1 || change->after.count > 1)
        hf_table_cell(cells, HF_STYLE_PLAIN, "%s, %s%s%s", kinds[change->kind].word,
                      change->before.count > 0 ? hf_format_count(change->before.count).text : "",
                      change->before.count > 0 ? " to " : HF_TIMES " ", hf_format_count(change->after.count).text);
    else
        hf_table_cell(cells, HF_STYLE_PLAIN, "%s", kinds[change->kind].word);
    hf_table_cell(cells, HF_STYLE_PLAIN, "%s", change->before.count > 0 ? hf_size_text(change->before.bytes).text : "");
    hf_table_cell(cells, HF_STYLE_PLAIN, "%s", hf_size_text(change->after.bytes).text);
}

/* Where nothing can be said of any entry, the largest is shown as just that. */
static bool shows_largest(const hf_entry_changes *entries)
{
    return entries->changes.count == 0 && entries->after.has_largest;
}

static void append_entries(const hf_heap *heap, const hf_entry_changes *entries, hf_text *text)
{
    static const hf_column columns[] = {{"CHANGE"}, {"OLD", true}, {"NEW", true}, {"ID"}, {"ENTRY"}};
    if (entries->changes.count == 0 && !shows_largest(entries))
        return;
    hf_table cells;
    hf_table_init(&cells, columns, HF_COUNT(columns));
    for (size_t index = 0; index < entries->changes.count; index++) {
        add_change(&entries->changes.items[index], &cells);
        add_entry(heap, entries, &entries->changes.items[index].part, &cells);
    }
    if (shows_largest(entries)) {
        hf_table_cell(&cells, HF_STYLE_DIM, "(its largest)");
        hf_table_cell(&cells, HF_STYLE_PLAIN, "%s", "");
        hf_table_cell(&cells, HF_STYLE_PLAIN, "%s", hf_size_text(entries->after.largest_bytes).text);
        add_entry(heap, entries, &entries->after.largest, &cells);
    }
    hf_table_finish(&cells, text);
}

/* An entry that has a tenth of its container, or else the first container. */
static hf_node_id next_to_inspect(const hf_heap_growth *growth)
{
    for (size_t index = 0; index < growth->containers.count; index++) {
        const hf_entry_changes *entries = &growth->containers.items[index].entries;
        const hf_entry_change *first = entries->changes.items;
        if (entries->changes.count > 0 && first->after.count == 1 && first->after.bytes >= entries->after.bytes / 10)
            return hf_part_node(&first->part, 0);
    }
    return growth->containers.items[0].entries.after.node;
}

void hf_heap_growth_text(const hf_heap_growth *growth, hf_text *text)
{
    hf_heap_diff_text(&growth->diff, text);
    hf_process_change_text(&growth->process, text);
    if (growth->diff.is_too_large_to_keep)
        hf_text_printf(text,
                       "\nTo name the entries that grew, add --entries 5; heaps this large take much memory for it.\n");
    if (growth->containers.count == 0)
        return;

    const hf_heap *heap = growth->new_heap;
    bool lacks_contents = !heap->graph.has_contents || !growth->old_heap->graph.has_contents;
    bool would_match = false;
    for (size_t index = 0; index < growth->containers.count; index++) {
        const hf_entry_changes *entries = &growth->containers.items[index].entries;
        append_summary(growth, &growth->containers.items[index], text);
        append_entries(heap, entries, text);
        would_match |= entries->match == HF_MATCH_NOTHING && entries->before.count > 0;
    }
    if (would_match && lacks_contents && !hf_heap_is_haskell(heap))
        hf_text_printf(text, "\nTo match entries by their keys and values, record both sides with --contents.\n");

    hf_append_inspect_hint(heap->source, heap->snapshot, next_to_inspect(growth), text);
}

/* Frees the buffer. Null if it is empty. */
static json_t *take_words(hf_buffer *words)
{
    json_t *taken = words->failed ? NULL : words->length > 0 ? hf_json_name(hf_buffer_text(words)) : json_null();
    hf_buffer_deinit(words);
    return taken;
}

static json_t *entry_json(const hf_heap *heap, const hf_entry_changes *entries, const hf_value_part *part,
                          uint64_t bytes)
{
    hf_buffer key = {0};
    hf_buffer value = {0};
    append_key(heap, entries, part, JSON_WIDTH, &key);
    append_value(heap, part, JSON_WIDTH, &value);
    return json_pack("{so so so so}", "id", hf_heap_json_count(hf_part_node(part, 0)), "key", take_words(&key), "value",
                     take_words(&value), "bytes", hf_heap_json_count(bytes));
}

static json_t *change_json(const hf_heap *heap, const hf_entry_changes *entries, const hf_entry_change *change)
{
    bool is_matched = change->before.count > 0;
    json_t *object = entry_json(heap, entries, &change->part, change->after.bytes);
    object = hf_json_set(object, "change", json_string(kinds[change->kind].key));
    object = hf_json_set(object, "count", hf_heap_json_count(change->after.count));
    object = hf_json_set(object, "old_count", is_matched ? hf_heap_json_count(change->before.count) : json_null());
    return hf_json_set(object, "old_bytes", is_matched ? hf_heap_json_count(change->before.bytes) : json_null());
}

static json_t *side_json(const hf_heap *heap, const hf_entry_changes *entries, const hf_container_side *side)
{
    return json_pack("{so so so so}", "id", side->node != 0 ? hf_heap_json_count(side->node) : json_null(), "count",
                     hf_heap_json_count(side->count), "bytes", hf_heap_json_count(side->bytes), "largest",
                     side->has_largest ? entry_json(heap, entries, &side->largest, side->largest_bytes) : json_null());
}

static json_t *container_json(const hf_heap_growth *growth, const hf_grown_container *container)
{
    const hf_heap *heap = growth->new_heap;
    const hf_entry_changes *entries = &container->entries;
    json_t *counts = json_pack("{so}", "gone", hf_heap_json_count(entries->gone));
    for (size_t kind = 0; kind < HF_ENTRY_CHANGE_COUNT; kind++)
        counts = hf_json_set(counts, kinds[kind].key, hf_heap_json_count(entries->counts[kind]));
    json_t *changes = json_array();
    for (size_t index = 0; index < entries->changes.count; index++)
        changes = hf_json_append(changes, change_json(heap, entries, &entries->changes.items[index]));

    hf_buffer summary = {0};
    append_summary_words(growth, container, &summary);
    json_t *owner = hf_heap_json_root(json_object(), hf_owner_label(&heap->owners.list.items[container->owner]));
    return json_pack("{so ss so so so so ss so so}", "name", hf_json_name(container->name), "kind",
                     container_name(heap, entries->after.node), "owner", owner, "summary", take_words(&summary), "old",
                     entries->has_before ? side_json(growth->old_heap, entries, &entries->before) : json_null(), "new",
                     side_json(heap, entries, &entries->after), "matched_by", match_keys[entries->match], "counts",
                     counts, "entries", changes);
}

json_t *hf_heap_growth_json(const hf_heap_growth *growth)
{
    json_t *containers = growth->new_heap ? json_array() : json_null();
    for (size_t index = 0; index < growth->containers.count; index++)
        containers = hf_json_append(containers, container_json(growth, &growth->containers.items[index]));
    json_t *object = hf_json_set(hf_heap_diff_json(&growth->diff), "containers", containers);
    object = hf_json_set(object, "process", hf_process_change_json(&growth->process));
    return hf_json_set(object, "needs_entries_flag", json_boolean(growth->diff.is_too_large_to_keep));
}

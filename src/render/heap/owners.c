#include "render/heap/owners.h"

#include <ctype.h>

#include "analysis/heap/kept_description.h"
#include "render/heap/json_parts.h"
#include "render/heap/words.h"

enum {
    LONGEST_DOUBLE_NAME = 40,
    NOTABLE_PERCENT = 10,
    MAX_LISTED_ROOTS = 20,
};

/* The name of a global, of a part or of a module says what it is. */
static bool needs_kind(const hf_owner *owner)
{
    return owner->form == HF_OWNER_WHOLE && strcmp(owner->kind, hf_root_kind_name(HF_ROOT_GLOBAL)) != 0 &&
           !strchr(owner->short_name, '(');
}

void hf_append_owner(const hf_owner *owner, hf_buffer *text)
{
    hf_buffer_append_text(text, strlen(owner->name) <= LONGEST_DOUBLE_NAME ? owner->name : owner->short_name);
    if (needs_kind(owner))
        hf_buffer_printf(text, " (%s)", owner->kind);
    if (owner->location)
        hf_buffer_printf(text, "  %s", owner->location);
}

void hf_table_owner(hf_table *table, hf_style style, const hf_owner *owner)
{
    hf_buffer label = {0};
    hf_append_owner(owner, &label);
    hf_table_cell(table, style, "%s", hf_buffer_text(&label));
    table->contents.buffer.failed |= label.failed;
    hf_buffer_deinit(&label);
}

static const char *largest_member(const hf_owners *owners, hf_owner_id module)
{
    const hf_owner *largest = owners->list.items;
    for (const hf_owner *member = largest; member < owners->list.items + owners->list.count; member++) {
        if (member->module == module && hf_amount_weight(member->owned) > hf_amount_weight(largest->owned))
            largest = member;
    }
    return largest->short_name;
}

bool hf_append_what(const hf_heap *heap, hf_owner_id owner, hf_buffer *text)
{
    const hf_owner *described = &heap->owners.list.items[owner];
    if (described->form == HF_OWNER_MODULE)
        hf_buffer_printf(text, "%s, led by %s", hf_format_count(described->member_count).text,
                         largest_member(&heap->owners, owner));
    if (described->main_value == 0)
        return false;
    if (described->value == 0)
        hf_buffer_append_text(text, described->form == HF_OWNER_WHOLE ? "chiefly " : "such as ");
    return hf_describe_block_once(heap, described->main_value, hf_amount_weight(described->reachable), text);
}

/* "Compiler__Flow.def" becomes "Flow.def", as inside that library, and still matches as a pattern. */
static void drop_library_prefixes(hf_buffer *text)
{
    char *start = (char *)hf_buffer_text(text);
    size_t kept = 0;
    for (size_t next = 0; !text->failed && next < text->length; next++) {
        bool starts_name = isupper((unsigned char)start[next]) && (kept == 0 || strchr(" (", start[kept - 1]));
        size_t unit = starts_name ? strcspn(start + next, ". ") : 0;
        for (size_t end = unit; end > 3; end--) {
            if (isupper((unsigned char)start[next + end - 1]) && memcmp(start + next + end - 3, "__", 2) == 0) {
                next += end - 1;
                break;
            }
        }
        start[kept++] = start[next];
    }
    text->length = text->failed ? text->length : kept;
}

void hf_append_what_is_held(const hf_heap *heap, hf_owner_id owner, hf_buffer *words)
{
    hf_buffer text = {0};
    bool is_inferred = hf_append_what(heap, owner, &text);
    hf_co_holders holders = {0};
    text.failed |= hf_has_failed(hf_co_holders_of(&heap->owners, owner, &holders));
    const hf_owner *list = heap->owners.list.items;
    if (hf_percent(holders.bytes[0], hf_amount_weight(list[owner].owned)) >= NOTABLE_PERCENT) {
        hf_buffer_printf(&text, "%salso in %s", text.length > 0 ? "; " : "", list[holders.owners[0]].short_name);
        if (holders.count > 1)
            hf_buffer_printf(&text, " and %s more", hf_format_count(holders.count - 1).text);
    }
    drop_library_prefixes(&text);
    hf_buffer_printf(words, "%s%s", is_inferred ? "~" : "", hf_buffer_text(&text));
    words->failed |= text.failed;
    hf_buffer_deinit(&text);
}

void hf_table_what(hf_table *table, const hf_heap *heap, hf_owner_id owner)
{
    hf_buffer text = {0};
    hf_append_what_is_held(heap, owner, &text);
    hf_table_cell(table, HF_STYLE_PLAIN, "%s", hf_buffer_text(&text));
    table->contents.buffer.failed |= text.failed;
    hf_buffer_deinit(&text);
}

const char *hf_what_heading(const hf_heap *heap, const hf_heap_row *rows, size_t count)
{
    hf_buffer unused = {0};
    bool is_inferred = false;
    for (size_t index = 0; !is_inferred && index < count; index++)
        is_inferred = hf_append_what(heap, rows[index].id, &unused);
    hf_buffer_deinit(&unused);
    return is_inferred ? "WHAT (~ is inferred)" : "WHAT";
}

void hf_append_sharing(const hf_owners *owners, hf_owner_id owner, hf_text *text)
{
    const hf_owner *described = &owners->list.items[owner];
    hf_co_holders holders;
    text->buffer.failed |= hf_has_failed(hf_co_holders_of(owners, owner, &holders));
    hf_text_printf(text, "It holds %s alone, and reaches %s.\n",
                   hf_size_text(hf_amount_weight(described->exclusive)).text,
                   hf_size_text(hf_amount_weight(described->reachable)).text);
    size_t listed = HF_MIN(holders.count, (size_t)HF_MAX_CO_HOLDERS);
    for (size_t index = 0; index < listed; index++) {
        hf_text_printf(text, "  %s of it is also held by ", hf_size_text(holders.bytes[index]).text);
        hf_append_root(hf_owner_label(&owners->list.items[holders.owners[index]]), text);
        hf_text_printf(text, "\n");
    }
    if (holders.count > listed)
        hf_text_printf(text, "  and some by %s more\n", hf_format_count(holders.count - listed).text);
}

/* At least this much would be freed if the owner of the keys went away; 0 if the keys would stay. */
static uint64_t freed_with_keys(const hf_owners *owners, const hf_owner *data)
{
    return data->dies_with_keys
               ? hf_amount_weight(data->exclusive) + hf_amount_weight(owners->list.items[data->keys].exclusive)
               : 0;
}

hf_error *hf_describe_ephemerons(const hf_heap_table *table, hf_buffer *sentences)
{
    const hf_owners *owners = &table->heap->owners;
    for (size_t index = 0; index < table->rows.count; index++) {
        const hf_owner *data = &owners->list.items[table->rows.items[index].id];
        if (!data->dies_with_keys || hf_percent(data->owned.bytes, table->heap->total.bytes) < NOTABLE_PERCENT)
            continue;
        hf_buffer_printf(sentences,
                         "%s holds %s in ephemerons, whose keys only %s keeps alive. Dropping those frees %s.",
                         owners->list.items[data->table].short_name, hf_size_text(data->owned.bytes).text,
                         owners->list.items[data->keys].short_name, hf_size_text(freed_with_keys(owners, data)).text);
        hf_buffer_u8(sentences, 0);
    }
    return hf_buffer_error(sentences);
}

static json_t *add_roots(json_t *object, const hf_owners *owners, const hf_owner *owner)
{
    json_t *list = json_array();
    uint32_t next = owner->first_root;
    for (size_t count = 0; next != 0 && count < MAX_LISTED_ROOTS; count++) {
        const hf_owner_root *root = &owners->roots.items[next];
        const hf_holder *holder = &owners->holders.list.items[root->holder];
        hf_root_label label = {root->name, hf_root_kind_name(holder->kind), holder->detail};
        list = hf_json_append(list, hf_heap_json_root(json_object(), label));
        next = root->next;
    }
    return hf_json_set(hf_json_set(object, "roots", list), "more_roots", json_boolean(next != 0));
}

static json_t *add_co_holders(json_t *object, const hf_owners *owners, hf_owner_id owner)
{
    hf_co_holders holders;
    json_t *list = hf_has_failed(hf_co_holders_of(owners, owner, &holders)) ? NULL : json_array();
    size_t listed = HF_MIN(holders.count, (size_t)HF_MAX_CO_HOLDERS);
    for (size_t index = 0; index < listed; index++) {
        json_t *holder = hf_heap_json_root(json_object(), hf_owner_label(&owners->list.items[holders.owners[index]]));
        list = hf_json_append(list, hf_json_set(holder, "bytes", hf_heap_json_count(holders.bytes[index])));
    }
    object = hf_json_set(object, "also_held_by", list);
    return hf_json_set(object, "other_holders", hf_heap_json_count(holders.count - listed));
}

static json_t *ephemeron_json(const hf_owners *owners, const hf_owner *data)
{
    return json_pack("{s:o,s:o,s:o}", "table", hf_json_name(owners->list.items[data->table].short_name), "keys",
                     data->keys != 0 ? hf_json_name(owners->list.items[data->keys].short_name) : json_null(),
                     "freed_with_keys",
                     data->dies_with_keys ? hf_heap_json_count(freed_with_keys(owners, data)) : json_null());
}

static json_t *add_what(json_t *object, const hf_heap *heap, hf_owner_id owner)
{
    hf_buffer what = {0};
    bool is_inferred = hf_append_what(heap, owner, &what);
    const char *words = hf_buffer_text(&what);
    object = hf_json_set(object, "what", what.failed ? NULL : hf_json_name(words));
    hf_buffer_deinit(&what);
    return hf_json_set(object, "inferred", json_boolean(is_inferred));
}

json_t *hf_json_set_ownership(json_t *object, const hf_heap *heap, hf_owner_id owner)
{
    const hf_owners *owners = &heap->owners;
    const hf_owner *described = &owners->list.items[owner];
    object = add_what(hf_heap_json_root(object, hf_owner_label(described)), heap, owner);
    object = hf_json_set(object, "location", described->location ? hf_json_name(described->location) : json_null());
    object = hf_json_set(object, "exclusive_bytes", hf_heap_json_count(described->exclusive.bytes));
    object = hf_json_set(object, "exclusive_outside_bytes", hf_heap_json_count(described->exclusive.outside_bytes));
    object = hf_json_set(object, "reachable_bytes", hf_heap_json_count(described->reachable.bytes));
    object = hf_json_set(object, "reachable_outside_bytes", hf_heap_json_count(described->reachable.outside_bytes));
    object = add_co_holders(add_roots(object, owners, described), owners, owner);
    if (described->whole != 0)
        object = hf_json_set(object, "part_of", hf_json_name(owners->list.items[described->whole].short_name));
    if (described->form == HF_OWNER_MODULE)
        object = hf_json_set(object, "members", hf_heap_json_count(described->member_count));
    if (described->form == HF_OWNER_EPHEMERON_DATA)
        object = hf_json_set(object, "ephemeron", ephemeron_json(owners, described));
    return object;
}

json_t *hf_owner_json(const hf_heap *heap, hf_owner_id owner)
{
    const hf_owner *described = &heap->owners.list.items[owner];
    json_t *object = hf_heap_json_amount(hf_json_set_ownership(json_object(), heap, owner), "", described->owned);
    return hf_json_set(object, "selector", hf_json_name(described->selector));
}

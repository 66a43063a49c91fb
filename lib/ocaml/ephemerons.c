/* Ephemerons and weak arrays, which the runtime links in lists.
 *
 * An ephemeron keeps its data alive while it and all its keys are alive. No single block holds such data, so it hangs
 * from one root of its own, and its pointers to blocks that the other roots hold are weak. What those roots retain is
 * thus the same as without ephemerons.
 *
 * Data can make further keys alive. So each ephemeron waits for one block that it needs, and is looked at again when
 * the walk reaches that block: a long chain takes linear time. */
#include "ocaml/walker.h"

typedef struct {
    uintptr_t block;
    uintptr_t next_key;  /* those before it are alive */
    size_t next_waiting; /* for the same block, counted from 1 */
} ephemeron;

typedef struct {
    hf_ocaml_walker *walker;
    hf_vector(ephemeron) all;
    hf_map waiting; /* the last to wait, counted from 1, by block */
    hf_u64_vector alive_data;
} ephemeron_set;

static uintptr_t target_of(const ephemeron_set *set, uintptr_t block, uintptr_t field)
{
    return hf_ocaml_block_of(set->walker, hf_space_field(set->walker->space, block, field));
}

static uint32_t number_of(const ephemeron_set *set, uintptr_t block)
{
    return block ? hf_block_number(&set->walker->numbers, block) : 0;
}

static uintptr_t size_of(const ephemeron_set *set, uintptr_t block)
{
    return hf_ocaml_words(set->walker, hf_ocaml_header(set->walker, block));
}

/* A block that the ephemeron needs and the walk has not found, or 0. */
static uintptr_t missing_block(const ephemeron_set *set, ephemeron *entry)
{
    if (!number_of(set, entry->block))
        return entry->block;
    for (; entry->next_key < size_of(set, entry->block) && !set->walker->space->faulted; entry->next_key++) {
        uintptr_t key = target_of(set, entry->block, entry->next_key);
        if (key && !number_of(set, key))
            return key;
    }
    return 0;
}

static hf_error *examine(ephemeron_set *set, size_t index)
{
    ephemeron *entry = &set->all.items[index];
    if (hf_space_field(set->walker->space, entry->block, HF_EPHEMERON_DATA) & 1)
        return NULL;

    uintptr_t missing = missing_block(set, entry);
    if (!missing)
        return hf_vector_push(&set->alive_data, target_of(set, entry->block, HF_EPHEMERON_DATA));

    uint64_t *last = hf_map_slot(&set->waiting, missing);
    if (!last)
        return &hf_out_of_memory;
    entry->next_waiting = (size_t)*last;
    *last = index + 1;
    return NULL;
}

static hf_error *wake(void *context, uintptr_t block)
{
    ephemeron_set *set = context;
    uint64_t waiting = 0;
    hf_map_remove(&set->waiting, block, &waiting);
    while (waiting) {
        size_t index = (size_t)waiting - 1;
        waiting = set->all.items[index].next_waiting;
        HF_TRY(examine(set, index));
    }
    return NULL;
}

static hf_error *add_list(ephemeron_set *set, uintptr_t head)
{
    hf_address_space *space = set->walker->space;
    for (hf_link link = hf_link_first(hf_space_word(space, head)); link.at;
         hf_link_follow(space, &link, HF_EPHEMERON_LINK))
        HF_TRY(hf_vector_push(&set->all, (ephemeron){link.at, HF_EPHEMERON_FIRST_KEY, 0}));
    return NULL;
}

static hf_error *add_lists(ephemeron_set *set)
{
    const hf_ocaml_walker *walker = set->walker;
    if (!walker->has_domains)
        return add_list(set, walker->program->runtime->caml_ephe_list_head);

    /* A domain has two lists: those that this cycle has yet to mark, and the others. */
    for (size_t index = 0; index < walker->program->domains.count; index++) {
        uintptr_t lists =
            hf_space_word(walker->space, walker->program->domains.items[index].state + walker->layout->at.ephe_info);
        HF_TRY(add_list(set, lists));
        HF_TRY(add_list(set, lists + HF_WORD_BYTES));
    }
    return NULL;
}

static hf_error *hold_alive_data(ephemeron_set *set, bool *has_root)
{
    hf_snapshot_writer *writer = &set->walker->writer;
    for (size_t index = 0; index < set->alive_data.count; index++) {
        uintptr_t data = (uintptr_t)set->alive_data.items[index];
        if (!data || number_of(set, data))
            continue;
        if (!*has_root)
            hf_snapshot_writer_root(writer, &(hf_snapshot_root){HF_ROOT_WEAK, "data of ephemerons", -1});
        else if (!writer->in_root)
            hf_snapshot_writer_resume_root(writer);
        *has_root = true;
        HF_TRY(hf_ocaml_add_edge(set->walker, data));
    }
    set->alive_data.count = 0;
    return NULL;
}

static void write_weak_edges(const ephemeron_set *set, uintptr_t block)
{
    uint32_t from = number_of(set, block);
    for (uintptr_t field = HF_EPHEMERON_DATA; from && field < size_of(set, block) && !set->walker->space->faulted;
         field++) {
        uint32_t to = number_of(set, target_of(set, block, field));
        if (to)
            hf_snapshot_writer_weak_edge(&set->walker->writer, from, to);
    }
}

/* A key that the walk has not found is as good as gone. Numbers and static data stay for ever. */
static void write_slots(const ephemeron_set *set, uintptr_t block)
{
    hf_address_space *space = set->walker->space;
    uintptr_t none_at = set->walker->program->runtime->caml_ephe_none;
    hf_weak_slots weak = {number_of(set, block)};
    if (!weak.node || !none_at)
        return;
    uintptr_t none = hf_space_word(space, none_at);
    for (uintptr_t field = HF_EPHEMERON_FIRST_KEY;
         field < size_of(set, block) && weak.slots < UINT32_MAX && !space->faulted; field++) {
        uintptr_t key = target_of(set, block, field);
        weak.slots++;
        weak.used += key ? number_of(set, key) != 0 : hf_space_field(space, block, field) != none;
    }
    hf_snapshot_writer_weak_slots(&set->walker->writer, weak);
}

static hf_error *write_all(ephemeron_set *set)
{
    HF_TRY(add_lists(set));
    for (size_t index = 0; index < set->all.count; index++)
        HF_TRY(examine(set, index));

    bool has_root = false;
    while (set->alive_data.count > 0) {
        HF_TRY(hold_alive_data(set, &has_root));
        HF_TRY(hf_ocaml_drain(set->walker));
    }
    for (size_t index = 0; index < set->all.count; index++) {
        write_weak_edges(set, set->all.items[index].block);
        write_slots(set, set->all.items[index].block);
    }
    return NULL;
}

hf_error *hf_ocaml_write_ephemerons(hf_ocaml_walker *walker)
{
    ephemeron_set set = {.walker = walker};
    walker->strongly_held = walker->node;
    walker->reached = wake;
    walker->reached_context = &set;
    hf_error *error = write_all(&set);
    walker->reached = NULL;
    walker->reached_context = NULL;
    hf_vector_deinit(&set.all);
    hf_map_deinit(&set.waiting);
    hf_vector_deinit(&set.alive_data);
    return error;
}

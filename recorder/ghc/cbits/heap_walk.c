#include "heap_walk.h"

#include "closure_contents.h"
#include "closure_names.h"
#include "closure_pointers.h"
#include "provenance.h"

enum {
    IN_HEAP = 1,
    BLOCKS_AHEAD = 8,

    /* After the collection, finalisers are started and exceptions thrown, which allocates and drops a little. */
    TOLERATED_BYTES = 1 << 18,
};

const StgClosure *hf_ghc_heap_object(const hf_ghc_walker *walker, const StgClosure *pointer)
{
    const StgClosure *object = UNTAG_CONST_CLOSURE(pointer);
    hf_region *region = hf_block_numbers_find(&walker->numbers, (uintptr_t)object);
    if (!region || !*hf_region_mark(region, (uintptr_t)object))
        return NULL;

    /* A compact region lives and dies whole, so it is one object. */
    const bdescr *block = Bdescr((StgPtr)object);
    if (!(block->flags & BF_COMPACT))
        return object;
    const bdescr *first = block->blocks ? block : block->link;
    return (const StgClosure *)((const StgCompactNFDataBlock *)first->start)->owner;
}

hf_error *hf_ghc_search_static(void *context, const StgClosure *pointer)
{
    hf_ghc_walker *walker = context;
    const StgClosure *closure = UNTAG_CONST_CLOSURE(pointer);
    unsigned type = closure ? get_itbl(closure)->type : CONSTR_NOCAF;
    if (type == CONSTR_0_1 || type == CONSTR_0_2 || type == CONSTR_NOCAF ||
        hf_map_find(&walker->seen_statics, (uintptr_t)closure))
        return NULL;
    HF_TRY(hf_map_put(&walker->seen_statics, (uintptr_t)closure, 0));
    return hf_vector_push(&walker->unsearched_statics, closure);
}

hf_error *hf_ghc_add_root(hf_ghc_walker *walker, hf_snapshot_root root, const StgClosure *pointer)
{
    const StgClosure *object = hf_ghc_heap_object(walker, pointer);
    return object ? hf_root_set_add(&walker->roots, root, (uintptr_t)object) : hf_ghc_search_static(walker, pointer);
}

static hf_error *visit_static_field(void *walker, StgClosure *const *slot)
{
    return hf_ghc_add_root(walker, (hf_snapshot_root){HF_ROOT_RUNTIME, "static data", -1}, *slot);
}

static hf_error *search_statics(hf_ghc_walker *walker)
{
    const hf_pointer_visitor visitor = {visit_static_field, hf_ghc_search_static, walker};
    while (walker->unsearched_statics.count > 0) {
        const StgClosure *closure = walker->unsearched_statics.items[--walker->unsearched_statics.count];
        if (get_itbl(closure)->type != IND_STATIC) {
            HF_TRY(hf_closure_pointers(closure, &visitor));
            continue;
        }
        const StgIndStatic *caf = (const StgIndStatic *)closure;
        hf_ghc_name name = {""};
        if (hf_ghc_heap_object(walker, caf->indirectee))
            name = hf_name_of_caf(&walker->symbols, caf);
        HF_TRY(hf_ghc_add_root(walker, (hf_snapshot_root){HF_ROOT_CAF, name.text, -1}, caf->indirectee));
    }
    return NULL;
}

static hf_error *link_object(hf_ghc_walker *walker, uint64_t field, const StgClosure *object)
{
    uint32_t *number = hf_region_number(hf_block_numbers_find(&walker->numbers, (uintptr_t)object), (uintptr_t)object);
    if (*number > walker->held_earlier) {
        hf_snapshot_writer_old_edge(&walker->writer, field, *number);
    } else if (!*number) {
        HF_TRY(hf_vector_push(&walker->nodes, object));
        *number = hf_snapshot_writer_new_edge(&walker->writer, field);
    } else if (!walker->writer.in_root) {
        hf_snapshot_writer_weak_edge(&walker->writer, walker->node, *number);
    }
    return NULL;
}

static hf_error *link_from_root(void *context, uintptr_t object)
{
    hf_ghc_walker *walker = context;
    return link_object(walker, walker->writer.next_field, (const StgClosure *)object);
}

static hf_error *visit_field(void *context, StgClosure *const *slot)
{
    hf_ghc_walker *walker = context;
    const StgClosure *object = hf_ghc_heap_object(walker, *slot);
    if (!object)
        return hf_ghc_search_static(walker, *slot);
    return link_object(walker, (uint64_t)(slot - walker->nodes.items[walker->node - 1]->payload), object);
}

static uint32_t define_shape(hf_ghc_walker *walker, const StgClosure *object, uint64_t words)
{
    hf_ghc_name type = hf_type_of_closure(&walker->symbols, object);
    hf_snapshot_shape shape = {
        .bytes = words * sizeof(StgWord),
        .space = HF_SPACE_HEAP,
        .type = type.text,
        .location = hf_closure_has_code(object) ? hf_provenance_location(&walker->writer, object->header.info) : 0,
        .tag = get_itbl(object)->type,
        .cell = hf_cell_of_type(type.text),
    };
    return hf_snapshot_writer_shape(&walker->writer, &shape);
}

static hf_error *find_shape(hf_ghc_walker *walker, const StgClosure *object, uint64_t words, uint32_t *shape_out)
{
    uint64_t *info = hf_map_slot(&walker->info_numbers, (uintptr_t)object->header.info);
    if (!info)
        return &hf_out_of_memory;
    if (!*info)
        *info = walker->info_numbers.count;

    /* No object has 2^40 words, and no program 2^24 info tables. */
    uint64_t *shape = hf_map_slot(&walker->shapes, *info << 40 | words);
    if (!shape)
        return &hf_out_of_memory;
    if (!*shape)
        *shape = define_shape(walker, object, words);
    *shape_out = (uint32_t)*shape;
    return NULL;
}

/* The runtime's own function counts in 32 bits. */
static uint64_t words_of(const StgClosure *object)
{
    unsigned type = get_itbl(object)->type;
    if (type == ARR_WORDS)
        return arr_words_sizeW((StgArrBytes *)object);
    return type == COMPACT_NFDATA ? ((const StgCompactNFData *)object)->totalW : closure_sizeW(object);
}

static hf_error *link_pinned_block(hf_ghc_walker *walker, const StgClosure *object, uint64_t words)
{
    hf_snapshot_writer *writer = &walker->writer;
    hf_pinned_block *block;
    HF_TRY(hf_pinned_blocks_use(&walker->pinned, object, words * sizeof(StgWord), &block));
    if (!block)
        return NULL;
    if (block->node > walker->held_earlier) {
        hf_snapshot_writer_old_edge(writer, writer->next_field, block->node);
    } else if (block->node) {
        hf_snapshot_writer_weak_edge(writer, walker->node, block->node);
    } else {
        HF_TRY(hf_vector_push(&walker->nodes, NULL));
        block->node = hf_snapshot_writer_new_edge(writer, writer->next_field);
    }
    return NULL;
}

static hf_error *write_object(hf_ghc_walker *walker, const StgClosure *object)
{
    if (!object) {
        hf_pinned_blocks_begin_node(&walker->pinned, &walker->writer);
        return NULL;
    }
    uint64_t words = words_of(object);
    uint32_t shape;
    HF_TRY(find_shape(walker, object, words, &shape));
    hf_snapshot_writer_node(&walker->writer, shape);
    HF_TRY(hf_cost_centres_sample(&walker->centres, walker->node, object));
    if (!(Bdescr((StgPtr)object)->flags & (BF_LARGE | BF_PINNED | BF_COMPACT)))
        walker->small_bytes += words * sizeof(StgWord);
    if (walker->writer.description.has_contents)
        HF_TRY(hf_ghc_keep_contents(walker, object));
    if (get_itbl(object)->type == ARR_WORDS)
        return link_pinned_block(walker, object, words);

    bool has_frames_as_roots = walker->node <= walker->thread_nodes && get_itbl(object)->type == STACK;
    const hf_pointer_visitor visitor = {visit_field, hf_ghc_search_static, walker};
    return has_frames_as_roots ? NULL : hf_closure_pointers(object, &visitor);
}

static hf_error *write_roots(hf_ghc_walker *walker)
{
    HF_TRY(search_statics(walker));
    return hf_root_set_write(&walker->roots, &walker->writer, link_from_root, walker);
}

/* Objects lead to code, and so to further CAFs. */
static hf_error *write_phase(hf_ghc_walker *walker)
{
    do {
        HF_TRY(write_roots(walker));
        while (walker->node < walker->nodes.count && !walker->writer.failed) {
            if (walker->node + BLOCKS_AHEAD < walker->nodes.count)
                HF_PREFETCH(walker->nodes.items[walker->node + BLOCKS_AHEAD]);
            HF_TRY(write_object(walker, walker->nodes.items[walker->node++]));
        }
    } while (walker->unsearched_statics.count > 0);
    walker->held_earlier = walker->node;
    return NULL;
}

static hf_error *mark_heap(hf_ghc_walker *walker)
{
    void *state;
    for (char *block = getFirstMBlock(&state); block; block = getNextMBlock(&state, block))
        HF_TRY(hf_block_numbers_mark(&walker->numbers, (uintptr_t)block, (uintptr_t)block + MBLOCK_SIZE, IN_HEAP));
    return NULL;
}

/* A later GHC could keep objects in a way that is not known here. Its own count tells. */
static hf_error *check_total(const hf_ghc_walker *walker, const GCDetails *collection)
{
    uint64_t expected = collection->live_bytes - collection->large_objects_bytes - collection->compact_bytes;
    if (walker->writer.failed || walker->small_bytes + TOLERATED_BYTES + expected / 100 >= expected)
        return NULL;
    return hf_error_create(HF_ERROR_UNRECOGNISED,
                           "the collector kept %llu bytes of small objects, but the roots lead to only %llu",
                           (unsigned long long)expected, (unsigned long long)walker->small_bytes);
}

static hf_error *write_graph(hf_ghc_walker *walker)
{
    HF_TRY(hf_symbols_load_own(&walker->symbols));
    HF_TRY(hf_cost_centres_init(&walker->centres));
    HF_TRY(mark_heap(walker));

    HF_TRY(hf_ghc_add_threads(walker));
    HF_TRY(write_roots(walker));
    walker->thread_nodes = walker->held_earlier = (uint32_t)walker->nodes.count;
    HF_TRY(hf_ghc_add_strong_roots(walker));
    HF_TRY(write_phase(walker));
    HF_TRY(hf_ghc_add_weak_roots(walker));
    HF_TRY(write_phase(walker));
    hf_ghc_write_weak_edges(walker);
    return NULL;
}

static size_t resolve(void *centres, uintptr_t key, hf_source_frame *frames)
{
    return hf_provenance_owns(key) ? hf_provenance_resolve(key, frames) : hf_cost_centres_resolve(centres, key, frames);
}

static hf_error *write_snapshot(hf_ghc_walker *walker, hf_chunk_output output, hf_snapshot_description description,
                                const GCDetails *collection, hf_memory_sizes memory)
{
    walker->centres.writer = &walker->writer;
    hf_code_resolver resolver = {resolve, &walker->centres};
    HF_TRY(hf_snapshot_writer_init(&walker->writer, output, resolver, description));
    if (description.has_contents)
        HF_TRY(hf_contents_writer_init(&walker->contents, output, description.time));
    HF_TRY(write_graph(walker));
    HF_TRY(check_total(walker, collection));
    if (description.has_contents)
        HF_TRY(hf_ghc_finish_contents(walker));

    uint64_t nurseries = (uint64_t)RtsFlags.GcFlags.minAllocAreaSize * BLOCK_SIZE * enabled_capabilities;
    memory.minor_heaps = HF_MIN(nurseries, collection->mem_in_use_bytes);
    memory.major_heap = collection->mem_in_use_bytes - memory.minor_heaps;
    memory.major_free = memory.major_heap - HF_MIN(collection->live_bytes, memory.major_heap);
    uint64_t pinned_bytes = hf_pinned_blocks_finish(&walker->pinned, &walker->writer);
    memory.major_heap -= HF_MIN(pinned_bytes, memory.major_heap);
    return hf_snapshot_writer_finish(&walker->writer, &memory);
}

hf_error *hf_ghc_walk(hf_chunk_output output, hf_snapshot_description description, const GCDetails *collection,
                      hf_memory_sizes memory, uint64_t *live_bytes_out)
{
    description.word_size = BITS_IN(StgWord);
    description.sample_rate = rts_isProfiled() ? 1 : 0;
    hf_ghc_walker walker = {0};
    hf_error *error = write_snapshot(&walker, output, description, collection, memory);
    if (error)
        hf_snapshot_abandon(output, description, error->message);
    *live_bytes_out = hf_snapshot_writer_live_bytes(&walker.writer);

    hf_snapshot_writer_deinit(&walker.writer);
    hf_contents_writer_deinit(&walker.contents);
    hf_block_numbers_deinit(&walker.numbers);
    hf_vector_deinit(&walker.nodes);
    hf_pinned_blocks_deinit(&walker.pinned);
    hf_map_deinit(&walker.seen_statics);
    hf_vector_deinit(&walker.unsearched_statics);
    hf_root_set_deinit(&walker.roots);
    hf_symbols_deinit(&walker.symbols);
    hf_cost_centres_deinit(&walker.centres);
    hf_map_deinit(&walker.info_numbers);
    hf_map_deinit(&walker.shapes);
    return error;
}

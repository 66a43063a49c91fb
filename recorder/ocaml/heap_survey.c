#include "ocaml/heap_survey.h"

#include "base/shared_word.h"
#include "core/session.h"
#include "ocaml/bigarray.h"
#include "ocaml/host.h"
#include "ocaml/walker.h"

enum {
    /* Looking for Bigarrays takes a pass over the heap, so it needs a reason and has an end. */
    LEAST_BYTES_FOR_BIGARRAYS = 4 << 20,
    MOST_BLOCKS_FOR_BIGARRAYS = 500000,
};

/* OCaml 4. */
static struct {
    hf_function earlier_hook;
    bool is_beginning;
} minor_collection;

/* What C had when a pass over the major heap last found that little of it was in Bigarrays; or 0. */
static uint64_t c_bytes_without_bigarrays;

/* OCaml 5. Guarded by the platform's lock. */
static struct {
    uintptr_t compactions;
    uint64_t most_pool_bytes; /* since the latest compaction, which alone gives pools back to the system */
    uintptr_t minor_collections;
    uint64_t major_bytes_since; /* that collection */
    bool had_domains;
} seen;

static uintptr_t word_at(uintptr_t address)
{
    return (uintptr_t)hf_shared_load((hf_shared_word *)address);
}

static uintptr_t field_of(uintptr_t address, size_t index)
{
    return word_at(address + index * HF_WORD_BYTES);
}

static uint64_t resident_in(hf_survey *survey, uintptr_t start, uintptr_t end)
{
    uint64_t bytes = end - start;
    if ((survey->flags & HF_SURVEY_HEAPS_ARE_RESIDENT) && !hf_platform_resident_in(start, end, &bytes))
        survey->flags &= ~(unsigned)HF_SURVEY_HEAPS_ARE_RESIDENT;
    return bytes;
}

static uintptr_t minor_table(uintptr_t state, size_t index)
{
    const hf_ocaml_layout *layout = &hf_host.runtime.layout;
    uintptr_t tables = state + layout->at.minor_tables;
    return layout->has_domains ? word_at(tables) + index * HF_TABLE_WORDS * HF_WORD_BYTES
                               : word_at(tables + index * HF_STATE_FIELD_BYTES);
}

/* They are in proportion to the minor heap, and seldom touched. Gives their size, and adds what is resident to `survey`
 * unless that is NULL. */
static uint64_t measure_minor_tables(hf_survey *survey, uintptr_t state)
{
    uint64_t bytes = 0;
    for (size_t index = 0; index < HF_MINOR_TABLE_COUNT; index++) {
        uintptr_t start = field_of(minor_table(state, index), HF_TABLE_START);
        uintptr_t end = start ? field_of(minor_table(state, index), HF_TABLE_END) : 0;
        uint64_t resident = survey ? resident_in(survey, start, end) : 0;
        if (survey && (survey->flags & HF_SURVEY_HEAPS_ARE_RESIDENT))
            survey->bytes[HF_SURVEY_MINOR_HEAPS] += resident;
        bytes += end - start;
    }
    return bytes;
}

/* ---- OCaml 4 ---- */

/* What a custom block would free. Slices share their buffer equally. */
static uint64_t bigarray_bytes(uintptr_t block)
{
    if (strcmp((const char *)word_at(word_at(block)), "_bigarr02") != 0 ||
        !(field_of(block, HF_BIGARRAY_FLAGS) & HF_BIGARRAY_IS_ALLOCATED))
        return 0;
    uintptr_t shared = field_of(block, HF_BIGARRAY_SHARED);
    if (!shared)
        return hf_bigarray_bytes(&(hf_address_space){0}, block);
    return hf_malloc_block_bytes(field_of(shared, HF_BIGARRAY_SHARED_DATA)) /
           HF_MAX(field_of(shared, HF_BIGARRAY_SHARED_COUNT), 1);
}

/* A collection may begin before the latest block has been filled in. */
static void add_young_bigarrays(hf_survey *survey, uintptr_t state, bool with_latest)
{
    const size_t entry_bytes = (size_t)HF_CUSTOM_ENTRY_WORDS * HF_WORD_BYTES;
    uintptr_t table = minor_table(state, HF_CUSTOM_TABLE);
    uintptr_t end = field_of(table, HF_TABLE_NEXT);
    for (uintptr_t entry = field_of(table, HF_TABLE_START); entry + (with_latest ? 0 : entry_bytes) < end;
         entry += entry_bytes) {
        uintptr_t block = word_at(entry);
        uint64_t bytes = bigarray_bytes(block);
        survey->bytes[HF_SURVEY_BIGARRAYS] += bytes;
        if (bytes > 0 && field_of(entry, HF_CUSTOM_ENTRY_DECLARED) == 0 && !field_of(block, HF_BIGARRAY_SHARED))
            survey->bytes[HF_SURVEY_UNTOLD_BIGARRAYS] += bytes;
    }
}

/* Bigarrays that the collector was not told of are at their most just before it frees them. */
static void before_minor_collection(void)
{
    if (minor_collection.earlier_hook)
        minor_collection.earlier_hook();
    hf_survey young = {0};
    add_young_bigarrays(&young, (uintptr_t)hf_host.current_domain(), false);
    if (young.bytes[HF_SURVEY_UNTOLD_BIGARRAYS] < LEAST_BYTES_FOR_BIGARRAYS)
        return;
    hf_platform_lock();
    minor_collection.is_beginning = true;
    hf_session_survey(HF_SURVEY_IF_DUE);
    minor_collection.is_beginning = false;
    hf_platform_unlock();
}

static uintptr_t chunk_end(uintptr_t chunk)
{
    return chunk + word_at(chunk + (uintptr_t)hf_host.runtime.layout.at.chunk_size);
}

static uintptr_t next_chunk(uintptr_t chunk)
{
    return word_at(chunk + (uintptr_t)hf_host.runtime.layout.at.chunk_next);
}

/* A block that has been finalised is free, or has another tag. */
static void add_old_bigarrays(hf_survey *survey)
{
    uintptr_t size_mask = (uintptr_t)((UINT64_C(1) << hf_host.runtime.layout.at.size_bits) - 1);
    size_t blocks = 0;
    for (uintptr_t chunk = word_at(hf_host.runtime.caml_heap_start); chunk; chunk = next_chunk(chunk)) {
        for (uintptr_t at = chunk; at < chunk_end(chunk) && blocks < MOST_BLOCKS_FOR_BIGARRAYS; blocks++) {
            uintptr_t header = word_at(at);
            uintptr_t words = header >> HF_HEADER_SIZE_SHIFT & size_mask;
            if (hf_ocaml_tag(header) == HF_TAG_CUSTOM && words >= HF_BIGARRAY_DIMENSIONS &&
                (header & HF_HEADER_STATIC_COLOUR) != HF_HEADER_FREE_COLOUR)
                survey->bytes[HF_SURVEY_BIGARRAYS] += bigarray_bytes(at + HF_WORD_BYTES);
            at += (words + 1) * HF_WORD_BYTES;
        }
    }
}

static void count_bigarrays(hf_survey *survey, uintptr_t state, uint64_t major, uint64_t by_c)
{
    add_young_bigarrays(survey, state, !minor_collection.is_beginning);
    uint64_t young = survey->bytes[HF_SURVEY_BIGARRAYS];
    uint64_t rest = by_c - HF_MIN(by_c, young);
    if (rest < HF_MAX(major / 4, (uint64_t)LEAST_BYTES_FOR_BIGARRAYS) || rest < 4 * c_bytes_without_bigarrays)
        return;
    add_old_bigarrays(survey);
    c_bytes_without_bigarrays = survey->bytes[HF_SURVEY_BIGARRAYS] - young < rest / 16 ? rest : 0;
}

static uint64_t survey_ocaml_4(hf_survey *survey, uintptr_t state, const hf_allocator_memory *allocator)
{
    const hf_ocaml_runtime *runtime = &hf_host.runtime;
    uint64_t major = 0;
    uint64_t resident = allocator ? 0 : survey->bytes[HF_SURVEY_MAJOR_HEAP];
    for (uintptr_t chunk = word_at(runtime->caml_heap_start); chunk; chunk = next_chunk(chunk)) {
        major += chunk_end(chunk) - chunk;
        resident += allocator ? resident_in(survey, chunk, chunk_end(chunk)) : 0;
    }
    uint64_t used = major - HF_MIN(major, (uint64_t)word_at(runtime->caml_fl_cur_wsz) * HF_WORD_BYTES);
    survey->bytes[HF_SURVEY_MAJOR_USED] = used;
    survey->bytes[HF_SURVEY_MAJOR_HEAP] = allocator ? resident : HF_MIN(HF_MAX(resident, used), major);

    uintptr_t start = word_at(state + runtime->layout.at.young_start);
    uintptr_t end = word_at(state + runtime->layout.at.young_end);
    uint64_t minor = allocator ? resident_in(survey, start, end) : survey->bytes[HF_SURVEY_MINOR_HEAPS];
    survey->bytes[HF_SURVEY_MINOR_HEAPS] = HF_MIN(minor, (uint64_t)(end - start));
    uint64_t allocated = major + (end - start) + measure_minor_tables(allocator ? survey : NULL, state);
    if (allocator)
        count_bigarrays(survey, state, major, allocator->in_use - HF_MIN(allocator->in_use, allocated));
    return allocated;
}

/* ---- OCaml 5 ---- */

void hf_ocaml_survey_on_major_allocation(uint64_t bytes)
{
    if (!hf_host.optional.caml_minor_collections_count)
        return;
    uintptr_t collections = word_at(hf_host.optional.caml_minor_collections_count);
    seen.major_bytes_since = (collections == seen.minor_collections ? seen.major_bytes_since : 0) + bytes;
    seen.minor_collections = collections;
}

/* The statistics of other domains are those of the latest minor collection. Samples tell what has come since. */
static void read_statistics(uintptr_t state, bool is_alone, intptr_t *statistics)
{
    if (is_alone) {
        hf_collector_5->caml_collect_heap_stats_sample((void *)word_at(state + hf_host.runtime.layout.at.shared_heap),
                                                       statistics);
        hf_collector_5->caml_accum_orphan_heap_stats(statistics);
        return;
    }
    struct {
        uint64_t allocations[HF_ALLOCATION_STATISTICS];
        intptr_t heap[HF_STATISTICS_WORDS];
    } all;
    ((void (*)(void *))hf_host.optional.caml_compute_gc_stats)(&all);
    memcpy(statistics, all.heap, sizeof all.heap);
    hf_ocaml_survey_on_major_allocation(0);
    statistics[HF_STATISTICS_LARGE_WORDS] += (intptr_t)(seen.major_bytes_since / HF_WORD_BYTES);
}

/* The runtime counts only the pools that are in use. Its own maximum holds for one domain that has never compacted. */
static uint64_t mapped_pool_bytes(const intptr_t *statistics)
{
    uintptr_t compactions = word_at(hf_host.optional.caml_compactions_count);
    size_t figure = compactions == 0 && !seen.had_domains ? HF_STATISTICS_MOST_POOL_WORDS : HF_STATISTICS_POOL_WORDS;
    seen.most_pool_bytes = HF_MAX(compactions == seen.compactions ? seen.most_pool_bytes : 0,
                                  (uint64_t)statistics[figure] * HF_WORD_BYTES);
    seen.compactions = compactions;
    return seen.most_pool_bytes;
}

static uint64_t minor_heaps_of_5(hf_survey *survey, uintptr_t state, uintptr_t domains)
{
    uintptr_t start = word_at(state + hf_host.runtime.layout.at.young_start);
    uintptr_t end = word_at(state + hf_host.runtime.layout.at.young_end);
    uint64_t resident = domains <= 1 ? resident_in(survey, start, end)
                                     : resident_in(survey, word_at(hf_host.optional.caml_minor_heaps_start),
                                                   word_at(hf_host.optional.caml_minor_heaps_end));
    return survey->flags & HF_SURVEY_HEAPS_ARE_RESIDENT ? resident : (uint64_t)(end - start) * domains;
}

static uint64_t survey_ocaml_5(hf_survey *survey, uintptr_t state, bool is_full)
{
    const hf_ocaml_runtime *runtime = &hf_host.runtime;
    uintptr_t domains = word_at(runtime->caml_num_domains_running);
    intptr_t statistics[HF_STATISTICS_WORDS] = {0};
    seen.had_domains |= domains > 1;
    read_statistics(state, domains <= 1, statistics);
    uint64_t large = (uint64_t)statistics[HF_STATISTICS_LARGE_WORDS] * HF_WORD_BYTES;
    survey->bytes[HF_SURVEY_MAJOR_HEAP] = mapped_pool_bytes(statistics) + large;
    survey->bytes[HF_SURVEY_MAJOR_USED] = (uint64_t)statistics[HF_STATISTICS_POOL_USED_WORDS] * HF_WORD_BYTES + large;

    if (is_full)
        survey->bytes[HF_SURVEY_MINOR_HEAPS] = minor_heaps_of_5(survey, state, domains);
    survey->flags |= HF_SURVEY_STACKS_ARE_ALLOCATED;
    return large + measure_minor_tables(is_full ? survey : NULL, state) * domains;
}

static bool has_symbols_of_5(const hf_optional_symbols *symbols)
{
    return symbols->caml_compute_gc_stats && symbols->caml_compactions_count && symbols->caml_minor_heaps_start &&
           symbols->caml_minor_heaps_end;
}

static uint64_t survey_heaps(hf_survey *survey, const hf_allocator_memory *allocator)
{
    bool has_domains = hf_host.runtime.layout.has_domains;
    uintptr_t state = hf_host.snapshot_obstacle ? 0 : (uintptr_t)hf_host.current_domain();
    if (!state || (has_domains && !has_symbols_of_5(&hf_host.optional)))
        return 0;
    if (allocator)
        *survey = (hf_survey){.flags = HF_SURVEY_HAS_HEAPS | HF_SURVEY_HEAPS_ARE_RESIDENT};
    return has_domains ? survey_ocaml_5(survey, state, allocator != NULL) : survey_ocaml_4(survey, state, allocator);
}

/* The hook stays for good, since the program may chain its own to it. */
void hf_ocaml_survey_start(bool has_samples)
{
    static bool has_hook;
    hf_surveys_start(survey_heaps, has_samples);
    if (has_hook || hf_host.snapshot_obstacle || hf_host.runtime.layout.has_domains)
        return;
    has_hook = true;
    minor_collection.earlier_hook = *hf_host.gc_hooks.minor_begin;
    *hf_host.gc_hooks.minor_begin = before_minor_collection;
}

/* Each stack is reduced to a key as it arrives: its number in the table, or its site. Either costs only the locations
 * that it does not share with the stack before. The sample goes to the key's sums at once if it can be judged at its
 * start, and otherwise the key waits with it, as its tag, for its end. */
#include "analysis/stacks/weigh.h"

#include "analysis/stacks/sample_stream.h"
#include "analysis/stacks/sites.h"

enum {
    NEARBY_LOCATIONS = 24
};

typedef struct {
    hf_stack_table *table;
    const hf_bounds *bounds;
    bool by_site;
    bool needs_end;
    bool counts_all; /* there is one column, and what is delivered is within its bounds */

    hf_sites sites;
    hf_sites path;   /* the sites of a recent stack's prefixes, by depth */
    uint32_t shared; /* with that stack */
    hf_site_counts site_samples[HF_MAX_COLUMNS];
} weigher;

/* Most stacks have a frame of the user's near their inner end, and then the others do not matter. */
static inline bool find_site_nearby(const hf_site *sites, const hf_stack *stack, hf_site *site_out)
{
    hf_location_id innermost = 0;
    size_t last = stack->depth - HF_MIN(stack->depth, (uint32_t)NEARBY_LOCATIONS);
    for (size_t depth = stack->depth; depth > last; depth--) {
        const hf_site *site = &sites[stack->locations[depth - 1]];
        innermost = innermost ? innermost : site->innermost;
        if (site->origin == HF_CODE_OWN) {
            *site_out = (hf_site){innermost, site->user};
            return true;
        }
    }
    return false;
}

static hf_error *find_site_by_prefixes(weigher *state, const hf_stack *stack, hf_site *site_out)
{
    HF_TRY(hf_vector_extend(&state->path, (size_t)stack->depth + 1));
    const hf_site *sites = state->sites.items;
    hf_site *path = state->path.items;
    hf_site site = path[state->shared];
    for (size_t depth = state->shared, end = stack->depth; depth < end; depth++) {
        site = hf_site_extend(site, sites[stack->locations[depth]]);
        path[depth + 1] = site;
    }
    state->shared = stack->depth;
    *site_out = site;
    return NULL;
}

static inline hf_error *count(weigher *state, size_t column, uint64_t key, uint64_t samples)
{
    if (state->by_site)
        return hf_site_counts_add(&state->site_samples[column], key, samples);

    double *sums;
    HF_TRY(hf_stack_table_row(state->table, (hf_stack_id)key, &sums));
    sums[column] += (double)samples;
    return NULL;
}

static hf_error *judge(void *context, const hf_sample *sample, uint64_t key)
{
    weigher *state = context;
    for (size_t column = 0; column < state->table->column_count; column++) {
        if (hf_bounds_admit(&state->bounds[column], sample))
            HF_TRY(count(state, column, key, sample->count));
    }
    return NULL;
}

static inline hf_error *take_key(weigher *state, const hf_sample *sample, uint64_t key)
{
    if (state->counts_all)
        return count(state, 0, key, sample->count);
    return state->needs_end ? NULL : judge(state, sample, key);
}

static hf_error *start_site(void *context, const hf_sample *sample, const hf_stack *stack, uint64_t *key_out)
{
    weigher *state = context;
    const hf_stack_table *table = state->table;
    if (HF_UNLIKELY(state->sites.count < hf_code_location_count(table->code)))
        HF_TRY(hf_sites_update(&state->sites, table->code, table->frames));

    hf_site site;
    state->shared = HF_MIN(state->shared, stack->shared);
    if (table->frames->drops_stacks || !find_site_nearby(state->sites.items, stack, &site)) {
        HF_TRY(find_site_by_prefixes(state, stack, &site));
        *key_out = HF_UNTAGGED;
        if (!hf_frame_filter_keeps(table->frames, site.matches))
            return NULL;
    }
    *key_out = hf_site_key(site);
    return take_key(state, sample, *key_out);
}

static hf_error *start_stack(void *context, const hf_sample *sample, const hf_stack *stack, uint64_t *key_out)
{
    weigher *state = context;
    hf_stack_id id;
    HF_TRY(hf_stack_builder_add(&state->table->builder, stack, &id));
    *key_out = id;
    return take_key(state, sample, id);
}

/* Each site becomes the shortest stack that has it. */
static hf_error *add_sites(hf_stack_table *table, size_t column, hf_site_counts *counts)
{
    HF_TRY(hf_site_counts_finish(counts));
    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(&counts->by_key, &position));) {
        hf_site site = hf_site_of_key(entry->key);
        hf_location_id locations[] = {site.user, site.innermost};
        double *sums;
        HF_TRY(hf_stack_table_find(table, &(hf_stack){locations, HF_COUNT(locations), 0}, &sums));
        sums[column] += (double)entry->value;
    }
    return NULL;
}

static hf_error *weigh(weigher *state, hf_source *source)
{
    hf_stack_table *table = state->table;
    hf_bounds any = state->bounds[0];
    for (size_t column = 0; column < table->column_count; column++) {
        any = hf_bounds_widen_start(&any, &state->bounds[column]);
        state->needs_end |= state->bounds[column].needs_end;
    }
    state->counts_all = table->column_count == 1 && !state->needs_end;

    hf_sample_sink sink = {.context = state,
                           .form = HF_SHOW_UNFILTERED,
                           .start = state->by_site ? start_site : start_stack,
                           .end = state->needs_end ? judge : NULL,
                           .judges_ends = true};
    HF_TRY(hf_sample_stream_read(source, &any, table->frames, &sink));
    for (size_t column = 0; column < table->column_count; column++)
        HF_TRY(add_sites(table, column, &state->site_samples[column]));

    /* Sites have passed the filter already, and may have lost the frame that it asks for. */
    return hf_stack_table_seal(table, state->by_site ? NULL : table->frames);
}

hf_error *hf_source_weigh(hf_source *source, const hf_bounds *bounds, hf_stack_detail detail, hf_stack_table *table)
{
    weigher state = {table, bounds, detail != HF_WHOLE_STACKS};
    hf_error *error = weigh(&state, source);
    hf_vector_deinit(&state.sites);
    hf_vector_deinit(&state.path);
    for (size_t column = 0; column < HF_MAX_COLUMNS; column++)
        hf_site_counts_deinit(&state.site_samples[column]);
    return error;
}

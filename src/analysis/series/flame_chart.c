#include "analysis/series/flame_chart.h"

enum {
    SLACK = 3,            /* a sample lasts until the next if that comes within this many times its own length */
    BRIDGES_IN_RANGE = 40 /* a pause is short if this many fit in the range */
};

/* A prefix of the current stack. */
typedef struct {
    hf_stack_id stack;
    uint32_t boxes; /* how many it has */
} prefix;

typedef struct {
    const hf_store *store;
    hf_flame_chart *chart;
    prefix *prefixes; /* by depth in locations */
    uint32_t depth;
    hf_vector(hf_chart_box) open; /* by depth; `samples` holds those that came before the box */
    uint64_t samples;             /* so far */
    uint64_t closing_time;        /* of the boxes that the current sample ends */
    hf_u32_vector shown;          /* the thread's samples in the range */
    hf_u32_vector rootless;       /* the stacks of one location that stands in for outer frames */
} painter;

static hf_error *choose_thread(const hf_store *store, const hf_u32_vector *selected, hf_u64_vector *sums,
                               hf_flame_chart *chart)
{
    for (size_t i = 0; i < selected->count; i++) {
        uint32_t thread = store->thread[selected->items[i]];
        HF_TRY(hf_vector_extend(sums, (size_t)thread + 1));
        sums->items[thread] += store->samples[selected->items[i]];
    }
    chart->has_thread = selected->count > 0;
    for (uint32_t thread = 0; thread < sums->count; thread++) {
        if (sums->items[thread] > sums->items[chart->thread])
            chart->thread = thread;
    }
    return NULL;
}

static hf_error *close_boxes(painter *state, size_t kept)
{
    while (state->open.count > kept) {
        hf_chart_box box = state->open.items[--state->open.count];
        box.to = state->closing_time;
        box.samples = state->samples - box.samples;
        if (box.to - box.from >= state->chart->least_length)
            HF_TRY(hf_vector_push(&state->chart->boxes, box));
    }
    return NULL;
}

static bool has_box(const painter *state, uint32_t depth, hf_label label)
{
    return depth < state->open.count && state->open.items[depth].label == label;
}

/* Makes the box at this depth one of this label; a box that already is goes on. */
static hf_error *place_box(painter *state, uint32_t depth, hf_label label, const hf_frame *frame, uint64_t time)
{
    if (has_box(state, depth, label))
        return NULL;
    HF_TRY(close_boxes(state, depth));
    return hf_vector_push(&state->open, (hf_chart_box){label, depth, frame, time, time, state->samples});
}

/* Only the locations in which the stack differs from the last are looked at. */
static hf_error *enter_stack(painter *state, hf_stack_id stack, uint64_t time)
{
    const hf_stack_node *nodes = state->store->stacks.nodes;
    const hf_labels *labels = &state->chart->labels;
    hf_stack_id shared = stack;
    for (; nodes[shared].depth > state->depth || state->prefixes[nodes[shared].depth].stack != shared;
         shared = nodes[shared].parent)
        state->prefixes[nodes[shared].depth].stack = shared;

    uint32_t boxes = state->prefixes[nodes[shared].depth].boxes;
    state->depth = nodes[stack].depth;
    for (uint32_t depth = nodes[shared].depth + 1; depth <= state->depth; depth++) {
        hf_location_id location = nodes[state->prefixes[depth].stack].location;
        for (uint32_t i = labels->first[location]; i < labels->first[location + 1]; i++) {
            if (boxes == 0 || !has_box(state, boxes - 1, labels->labels.items[i]))
                HF_TRY(place_box(state, boxes++, labels->labels.items[i], labels->frames.items[i], time));
        }
        state->prefixes[depth].boxes = boxes;
    }
    if (boxes == 0)
        HF_TRY(place_box(state, boxes++, 0, NULL, time));
    return close_boxes(state, boxes);
}

/* When the sample would end if it lasted this many times as long as it stands for. */
static uint64_t end_of(const hf_store *store, uint32_t sample, unsigned times)
{
    uint64_t time = store->start_time[sample];
    double length = (double)hf_cpu_period(store) * (double)store->samples[sample] * times;
    return length < (double)(UINT64_MAX - time) / 2 ? time + (uint64_t)length : UINT64_MAX;
}

static hf_error *list_shown(painter *state, const hf_u32_vector *selected)
{
    const hf_store *store = state->store;
    hf_time_range range = state->chart->range;
    for (size_t i = 0; i < selected->count; i++) {
        uint32_t sample = selected->items[i];
        if (hf_microsecond_of(store->start_time[sample]) > range.to_us)
            break;
        if (store->thread[sample] == state->chart->thread && end_of(store, sample, 1) / 1000 >= range.from_us)
            HF_TRY(hf_vector_push(&state->shown, sample));
    }
    return NULL;
}

/* Stand-ins, such as HF_NAME_INCOMPLETE, are the names in angle brackets. */
static hf_error *list_rootless(painter *state)
{
    const hf_stacks *stacks = &state->store->stacks;
    const hf_code *code = &state->store->profile->code;
    for (hf_stack_id id = 1; id < stacks->count; id = stacks->nodes[id].end) {
        hf_frames frames = hf_code_frames(code, stacks->nodes[id].location);
        if (frames.count > 0 && hf_code_name(code, frames.items[0].function)[0] == '<')
            HF_TRY(hf_vector_push(&state->rootless, id));
    }
    return NULL;
}

static bool is_rootless(const painter *state, uint32_t sample)
{
    hf_stack_id stack = state->store->stack[sample];
    for (size_t i = 0; i < state->rootless.count; i++) {
        hf_stack_id first = state->rootless.items[i];
        if (stack >= first && stack < state->store->stacks.nodes[first].end)
            return true;
    }
    return false;
}

static bool is_bridged(const painter *state, uint32_t earlier, uint32_t later)
{
    uint64_t time = state->store->start_time[later];
    uint64_t end = end_of(state->store, earlier, 1);
    return time <= end || time - end <= state->chart->bridged_length;
}

static void skip_short_rootless_runs(painter *state)
{
    uint32_t *shown = state->shown.items;
    size_t kept = 0;
    size_t after_rooted = 0; /* `kept` when the last sample with a root had been */
    for (size_t i = 0; i < state->shown.count; i++) {
        uint32_t sample = shown[i];
        if (!is_rootless(state, sample)) {
            bool skips = after_rooted > 0 && is_bridged(state, shown[after_rooted - 1], sample);
            while (skips && kept > after_rooted)
                state->chart->skipped_samples += state->store->samples[shown[--kept]];
            after_rooted = kept + 1;
        }
        shown[kept++] = sample;
    }
    state->shown.count = kept;
}

static hf_error *paint_samples(painter *state, const hf_u32_vector *selected)
{
    const hf_store *store = state->store;
    HF_TRY(list_shown(state, selected));
    HF_TRY(list_rootless(state));
    skip_short_rootless_runs(state);

    for (size_t i = 0; i < state->shown.count; i++) {
        const uint32_t *sample = &state->shown.items[i];
        HF_TRY(enter_stack(state, store->stack[*sample], store->start_time[*sample]));
        state->samples += store->samples[*sample];

        bool is_last = i + 1 == state->shown.count;
        bool pauses = is_last || store->start_time[sample[1]] > end_of(store, *sample, SLACK);
        state->closing_time = pauses ? end_of(store, *sample, 1) : store->start_time[sample[1]];
        if (is_last || (pauses && !is_bridged(state, sample[0], sample[1]))) {
            HF_TRY(close_boxes(state, 0));
            state->depth = 0;
        }
    }
    return NULL;
}

static int compare_starts(const void *left_box, const void *right_box)
{
    const hf_chart_box *left = left_box;
    const hf_chart_box *right = right_box;
    return left->from != right->from ? HF_COMPARE(left->from, right->from) : HF_COMPARE(left->depth, right->depth);
}

/* A box thus comes after the one that it stands on. */
static int compare_lengths(const void *left_box, const void *right_box)
{
    const hf_chart_box *left = left_box;
    const hf_chart_box *right = right_box;
    int by_length = HF_COMPARE(right->to - right->from, left->to - left->from);
    return by_length ? by_length : compare_starts(left, right);
}

static void keep_longest(hf_flame_chart *chart, size_t limit)
{
    if (chart->boxes.count > limit) {
        hf_vector_sort(&chart->boxes, compare_lengths);
        chart->least_length = chart->boxes.items[limit].to - chart->boxes.items[limit].from;
        chart->boxes.count = limit;
    }
    hf_vector_sort(&chart->boxes, compare_starts);
}

hf_error *hf_flame_chart_compute(const hf_store *store, const hf_u32_vector *selected, hf_frame_filter *frames,
                                 hf_time_range range, size_t limit, hf_flame_chart *chart)
{
    *chart = (hf_flame_chart){store, range};
    chart->least_length = HF_MAX((range.to_us - range.from_us) / range.slices * 1000, 1);
    chart->bridged_length = (range.to_us - range.from_us) / BRIDGES_IN_RANGE * 1000;
    HF_TRY(hf_labels_compute(&store->profile->code, frames, HF_BY_FUNCTION, &chart->labels));

    hf_u64_vector sums = {0};
    painter state = {store, chart, hf_array_new(prefix, (size_t)store->stacks.max_depth + 1)};
    hf_error *error = state.prefixes ? choose_thread(store, selected, &sums, chart) : &hf_out_of_memory;
    if (!error)
        error = paint_samples(&state, selected);
    hf_vector_deinit(&state.rootless);
    hf_vector_deinit(&state.shown);
    hf_vector_deinit(&state.open);
    hf_free(state.prefixes);
    hf_vector_deinit(&sums);
    keep_longest(chart, limit);
    return error;
}

void hf_flame_chart_deinit(hf_flame_chart *chart)
{
    hf_vector_deinit(&chart->boxes);
    hf_labels_deinit(&chart->labels);
}

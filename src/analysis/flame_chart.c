#include "analysis/flame_chart.h"

/* A thread counts as busy until its next sample if that comes within this many times the sample's own length. */
enum {
    SLACK = 3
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

static hf_error *close_boxes(painter *state, size_t kept, uint64_t time)
{
    while (state->open.count > kept) {
        hf_chart_box box = state->open.items[--state->open.count];
        box.to = time;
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
    HF_TRY(close_boxes(state, depth, time));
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
    return close_boxes(state, boxes, time);
}

static uint64_t later_by(uint64_t time, double nanoseconds)
{
    return nanoseconds < (double)(UINT64_MAX - time) / 2 ? time + (uint64_t)nanoseconds : UINT64_MAX;
}

static hf_error *paint_samples(painter *state, const hf_u32_vector *selected)
{
    const hf_store *store = state->store;
    hf_time_range range = state->chart->range;
    double period = (double)hf_cpu_period(store);
    uint64_t end = 0; /* of the last sample */
    uint64_t idle_after = 0;
    for (size_t i = 0; i < selected->count; i++) {
        uint32_t sample = selected->items[i];
        uint64_t time = store->start_time[sample];
        double length = period * (double)store->samples[sample];
        if (hf_microsecond_of(time) > range.to_us)
            break;
        if (store->thread[sample] != state->chart->thread || later_by(time, length) / 1000 < range.from_us)
            continue;

        if (time > idle_after) {
            HF_TRY(close_boxes(state, 0, end));
            state->depth = 0;
        }
        HF_TRY(enter_stack(state, store->stack[sample], time));
        state->samples += store->samples[sample];
        end = later_by(time, length);
        idle_after = later_by(time, SLACK * length);
    }
    return close_boxes(state, 0, end);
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
    chart->range = range;
    chart->least_length = HF_MAX((range.to_us - range.from_us) / range.slices * 1000, 1);
    HF_TRY(hf_labels_compute(&store->profile->code, frames, HF_BY_FUNCTION, &chart->labels));

    hf_u64_vector sums = {0};
    painter state = {store, chart, hf_array_new(prefix, (size_t)store->stacks.max_depth + 1)};
    hf_error *error = state.prefixes ? choose_thread(store, selected, &sums, chart) : &hf_out_of_memory;
    if (!error)
        error = paint_samples(&state, selected);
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

#include "formats/eventlog/log.h"

typedef struct {
    hf_ghc_event event; /* the next one */
    hf_ghc_walker walker;
    const hf_ghc_runs *runs;
    size_t next_run;
    unsigned capability;
} stream;

typedef struct {
    unsigned contents;
    stream *streams;
    stream **queue; /* a binary heap, earliest first */
    size_t count;
} merger;

static hf_error *advance_to_next_run(const merger *state, stream *current, bool *found_out)
{
    *found_out = false;
    while (!*found_out && current->next_run < current->runs->count) {
        const hf_ghc_run *run = &current->runs->items[current->next_run++];
        if (run->contents & state->contents) {
            hf_ghc_walker_seek(&current->walker, run->start, run->end);
            HF_TRY(hf_ghc_walker_next(&current->walker, &current->event, found_out));
        }
    }
    return NULL;
}

static void sift_down(merger *state, size_t index)
{
    stream **queue = state->queue;
    stream *moving = queue[index];
    for (size_t child = 2 * index + 1; child < state->count; index = child, child = 2 * index + 1) {
        child += child + 1 < state->count && queue[child + 1]->event.time < queue[child]->event.time;
        if (moving->event.time <= queue[child]->event.time)
            break;
        queue[index] = queue[child];
    }
    queue[index] = moving;
}

static hf_error *start_streams(merger *state, hf_ghc_log *log)
{
    for (size_t index = 0; index < log->streams.count; index++) {
        stream *current = &state->streams[index];
        *current = (stream){.walker = {log->input, &log->sizes},
                            .runs = &log->streams.items[index],
                            .capability = index ? (unsigned)index - 1 : HF_GHC_NO_CAPABILITY};
        bool found;
        HF_TRY(advance_to_next_run(state, current, &found));
        if (found)
            state->queue[state->count++] = current;
    }
    for (size_t index = state->count; index > 0; index--)
        sift_down(state, index - 1);
    return NULL;
}

static hf_error *merge(merger *state, hf_ghc_log *log, hf_ghc_visitor *visit, void *context)
{
    HF_TRY(start_streams(state, log));
    while (state->count > 0) {
        stream *current = state->queue[0];
        HF_TRY(visit(context, &current->event, current->capability));

        bool found;
        HF_TRY(hf_ghc_walker_next(&current->walker, &current->event, &found));
        if (!found)
            HF_TRY(advance_to_next_run(state, current, &found));
        if (!found)
            state->queue[0] = state->queue[--state->count];
        sift_down(state, 0);
    }
    return NULL;
}

hf_error *hf_ghc_merge(hf_ghc_log *log, unsigned contents, hf_ghc_visitor *visit, void *context)
{
    merger state = {contents, hf_array_new(stream, log->streams.count), hf_array_new(stream *, log->streams.count)};
    hf_error *error = state.streams && state.queue ? merge(&state, log, visit, context) : &hf_out_of_memory;
    for (size_t index = 0; state.streams && index < log->streams.count; index++)
        hf_ghc_walker_deinit(&state.streams[index].walker);
    hf_free(state.streams);
    hf_free((void *)state.queue);
    return error;
}

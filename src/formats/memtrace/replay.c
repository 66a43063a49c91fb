/* Merges the domains' events by time.
 *
 * Packets lie in the order of flushing, so each domain reads its own. A heap orders the domains by their next event,
 * and the first plays until it reaches the second's. A domain has a stream only from its first event to its last. */
#include "formats/memtrace/stream.h"

enum {
    MAX_DOMAINS_AT_ONCE = 4096 /* as in OCaml */
};

typedef struct {
    hf_memtrace_turn turn;
    uint32_t domain;
    hf_memtrace_stream *stream; /* NULL before its first turn */
} player;

typedef hf_vector(player) player_heap;

static int compare_players(const void *left_pointer, const void *right_pointer)
{
    const hf_memtrace_turn *left = &((const player *)left_pointer)->turn;
    const hf_memtrace_turn *right = &((const player *)right_pointer)->turn;
    return left->time != right->time ? HF_COMPARE(left->time, right->time) : HF_COMPARE(left->offset, right->offset);
}

/* The earlier of a node's children, or NULL. */
static player *first_child(const player_heap *heap, const player *parent)
{
    size_t left = 2 * (size_t)(parent - heap->items) + 1;
    if (left >= heap->count)
        return NULL;
    bool right_is_first = left + 1 < heap->count && compare_players(&heap->items[left + 1], &heap->items[left]) < 0;
    return &heap->items[left + right_is_first];
}

static void sink_root(player_heap *heap)
{
    player *node = heap->items;
    for (player *child; (child = first_child(heap, node)) && compare_players(child, node) < 0; node = child) {
        player moved = *node;
        *node = *child;
        *child = moved;
    }
}

static hf_error *line_up(const hf_memtrace_trace *trace, player_heap *heap)
{
    for (uint32_t number = 0; number < trace->domains.count; number++) {
        const hf_memtrace_domain *domain = &trace->domains.items[number];
        if (domain->event_packets.count == 0)
            continue;
        hf_memtrace_turn turn = {domain->first_event_time, domain->event_packets.items[0].offset};
        HF_TRY(hf_vector_push(heap, (player){turn, number, NULL}));
    }
    hf_vector_sort(heap, compare_players);
    return NULL;
}

static hf_error *play(hf_memtrace_playback *playback, player_heap *heap)
{
    size_t stream_count = 0;
    while (heap->count > 0) {
        player *first = heap->items;
        if (!first->stream && stream_count++ == MAX_DOMAINS_AT_ONCE)
            return hf_error_create(HF_ERROR_LIMIT, "more than %d domains run at once", MAX_DOMAINS_AT_ONCE);
        if (!first->stream)
            HF_TRY(hf_memtrace_stream_create(playback, first->domain, &first->stream));

        const player *second = first_child(heap, first);
        HF_TRY(hf_memtrace_stream_play(first->stream, second ? second->turn : HF_MEMTRACE_NEVER, &first->turn));
        if (first->turn.time == HF_MEMTRACE_NEVER.time) {
            hf_memtrace_stream_destroy(first->stream);
            stream_count--;
            *first = heap->items[--heap->count];
        }
        sink_root(heap);
    }
    return NULL;
}

hf_error *hf_memtrace_replay(hf_memtrace_trace *trace, const hf_sink *sink)
{
    if (!sink->allocation && !sink->promotion && !sink->collection)
        return NULL;

    hf_memtrace_playback playback = {.trace = trace, .sink = sink, .latest_time = trace->start_time};
    player_heap heap = {0};
    hf_error *error = line_up(trace, &heap);
    if (!error)
        error = play(&playback, &heap);

    for (size_t i = 0; i < heap.count; i++)
        hf_memtrace_stream_destroy(heap.items[i].stream);
    hf_vector_deinit(&heap);
    return error;
}

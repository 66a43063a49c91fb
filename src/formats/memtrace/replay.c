/* Merges the domains' events by time.
 *
 * Packets lie in the order of flushing, so each domain reads its own. A queue orders the domains by their next event,
 * and the first plays until it reaches the second's. A domain has a stream only from its first event to its last. */
#include "base/queue.h"
#include "formats/memtrace/stream.h"

enum {
    MAX_DOMAINS_AT_ONCE = 4096, /* as in OCaml */
    DOMAIN_BITS = 16,
};

typedef struct {
    hf_memtrace_playback playback;
    hf_queue turns;                          /* a value is an offset above a domain */
    hf_vector(hf_memtrace_stream *) streams; /* by domain */
    size_t open_streams;
} merger;

static hf_error *wait_for_turn(merger *merge, uint32_t domain, hf_memtrace_turn turn)
{
    return hf_queue_push(&merge->turns, turn.time, turn.offset << DOMAIN_BITS | domain);
}

static hf_memtrace_turn next_turn(const merger *merge)
{
    if (merge->turns.count == 0)
        return HF_MEMTRACE_NEVER;
    return (hf_memtrace_turn){merge->turns.items[0].priority, merge->turns.items[0].value >> DOMAIN_BITS};
}

static hf_error *take_turn(merger *merge, uint32_t domain)
{
    hf_memtrace_stream **stream = &merge->streams.items[domain];
    if (!*stream) {
        if (merge->open_streams++ == MAX_DOMAINS_AT_ONCE)
            return hf_error_create(HF_ERROR_LIMIT, "more than %d domains run at once", MAX_DOMAINS_AT_ONCE);
        HF_TRY(hf_memtrace_stream_create(&merge->playback, domain, stream));
    }

    hf_memtrace_turn turn;
    HF_TRY(hf_memtrace_stream_play(*stream, next_turn(merge), &turn));
    if (turn.time != HF_MEMTRACE_NEVER.time)
        return wait_for_turn(merge, domain, turn);
    hf_memtrace_stream_destroy(*stream);
    *stream = NULL;
    merge->open_streams--;
    return NULL;
}

static hf_error *play(merger *merge)
{
    const hf_memtrace_trace *trace = merge->playback.trace;
    HF_TRY(hf_vector_extend(&merge->streams, trace->domains.count));
    for (uint32_t number = 0; number < trace->domains.count; number++) {
        const hf_memtrace_domain *domain = &trace->domains.items[number];
        if (domain->event_packets.count == 0)
            continue;
        hf_memtrace_turn first = {domain->first_event_time, domain->event_packets.items[0].offset};
        HF_TRY(wait_for_turn(merge, number, first));
    }
    while (merge->turns.count > 0)
        HF_TRY(take_turn(merge, (uint16_t)hf_queue_pop(&merge->turns).value));
    return NULL;
}

hf_error *hf_memtrace_replay(hf_memtrace_trace *trace, const hf_sink *sink)
{
    if (!sink->allocation && !sink->promotion && !sink->collection)
        return NULL;

    merger merge = {.playback = {.trace = trace, .sink = sink, .latest_time = trace->start_time}};
    hf_error *error = play(&merge);
    for (size_t domain = 0; domain < merge.streams.count; domain++)
        hf_memtrace_stream_destroy(merge.streams.items[domain]);
    hf_vector_deinit(&merge.streams);
    hf_vector_deinit(&merge.turns);
    return error;
}

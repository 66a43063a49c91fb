/* Decides from the headers which packets to read.
 *
 * Before memtrace 0.2.2 a forked child went on writing to its parent's file. Its packets carry its own pid, but for
 * the one that was open at the fork: that is a twin of the parent's, with the same pid, first id and first time, and
 * either may come first. So the newest packet of a domain is held back with any twins, until the next one shows which
 * of them the parent went on from. */
#include <inttypes.h>

#include "formats/memtrace/trace.h"

enum {
    PEEK_BYTES = HF_MEMTRACE_HEADER_BYTES + 2 + 4, /* the longest header, and the start of an event */
    SEARCH_BYTES = 65536,
    MAX_TWINS = 256,
};

typedef struct {
    hf_memtrace_packet place;
    hf_memtrace_header header;
    uint32_t first_word; /* of the first event; 0 if there is none */
    bool near_child;     /* a packet with another pid leads up to it or goes on from it */
} candidate;

typedef hf_vector(candidate) candidates;

/* How often something happened, and where first. */
typedef struct {
    uint64_t count;
    uint64_t first_offset;
} tally;

typedef struct {
    hf_memtrace_trace *trace;
    hf_buffer storage;
    hf_vector(candidates) held; /* by domain */
    hf_memtrace_header previous;
    uint64_t latest_time;
    bool bytes_were_lost;
    tally foreign;
    tally repeated;
} indexer;

static void tally_add(tally *total, uint64_t offset)
{
    if (total->count++ == 0 || offset < total->first_offset)
        total->first_offset = offset;
}

static bool goes_on_from(const hf_memtrace_header *later, const hf_memtrace_header *earlier)
{
    return later->first_id == earlier->end_id && later->first_time >= earlier->last_time;
}

static bool are_twins(const hf_memtrace_header *later, const hf_memtrace_header *earlier)
{
    return later->first_id == earlier->first_id && later->first_time == earlier->first_time &&
           !goes_on_from(later, earlier);
}

static int likeness_to_parent(const candidate *twin, const hf_memtrace_header *next)
{
    bool continued = next && goes_on_from(next, &twin->header);
    return 2 * continued - twin->near_child;
}

/* Of equally likely twins this takes the last, since a parent tends to wait for its children. */
static const candidate *parent_among(const candidates *twins, const hf_memtrace_header *next)
{
    const candidate *best = &twins->items[0];
    for (size_t i = 1; i < twins->count; i++) {
        if (likeness_to_parent(&twins->items[i], next) >= likeness_to_parent(best, next))
            best = &twins->items[i];
    }
    return best;
}

static hf_error *release(indexer *index, candidates *twins, const candidate *chosen)
{
    for (size_t i = 0; i < twins->count; i++) {
        if (&twins->items[i] != chosen)
            tally_add(&index->foreign, twins->items[i].place.offset);
    }
    twins->count = 0;

    hf_memtrace_domain *domain = &index->trace->domains.items[chosen->place.domain];
    if (domain->event_packets.count == 0)
        domain->first_event_time = hf_memtrace_event_time(&chosen->header, chosen->first_word);
    return hf_vector_push(&domain->event_packets, chosen->place);
}

/* In version 3 a domain takes its ids in blocks, so there a gap alone proves nothing. */
static void check_for_gap(indexer *index, candidate *packet, uint64_t expected_id)
{
    if (packet->header.first_id == expected_id || (index->trace->version >= 3 && !index->bytes_were_lost))
        return;
    packet->place.follows_loss = true;
    hf_warn(index->trace->source->warnings,
            "%s: events are missing before byte %" PRIu64 "; later stacks show as " HF_NAME_DAMAGED
            ", and blocks freed in the gap stay live",
            index->trace->source->name, packet->place.offset);
}

static hf_error *add_event_packet(indexer *index, candidate *packet)
{
    candidates *twins = &index->held.items[packet->place.domain];
    if (twins->count == 0) {
        check_for_gap(index, packet, 0);
        return hf_vector_push(twins, *packet);
    }
    if (are_twins(&packet->header, &twins->items[0].header) && twins->count < MAX_TWINS) {
        packet->place.follows_loss = twins->items[0].place.follows_loss;
        return hf_vector_push(twins, *packet);
    }

    const candidate *chosen = parent_among(twins, &packet->header);
    if (packet->header.first_id < chosen->header.end_id) {
        tally_add(&index->repeated, packet->place.offset);
        return NULL;
    }
    check_for_gap(index, packet, chosen->header.end_id);
    HF_TRY(release(index, twins, chosen));
    return hf_vector_push(twins, *packet);
}

static void skip_foreign_packet(indexer *index, const candidate *packet)
{
    tally_add(&index->foreign, packet->place.offset);
    if (packet->place.domain >= index->held.count)
        return;
    candidates *twins = &index->held.items[packet->place.domain];
    for (size_t i = 0; i < twins->count; i++)
        twins->items[i].near_child |= goes_on_from(&packet->header, &twins->items[i].header);
}

static hf_error *add_packet(indexer *index, candidate *packet)
{
    hf_memtrace_trace *trace = index->trace;
    packet->near_child = index->previous.pid != trace->pid && goes_on_from(&packet->header, &index->previous);
    index->previous = packet->header;
    if (packet->header.pid != trace->pid) {
        skip_foreign_packet(index, packet);
        return NULL;
    }

    index->latest_time = HF_MAX(index->latest_time, packet->header.last_time);
    HF_TRY(hf_vector_extend(&trace->domains, packet->place.domain + 1));
    HF_TRY(hf_vector_extend(&index->held, packet->place.domain + 1));
    if (packet->first_word >> HF_MEMTRACE_TIME_BITS != HF_MEMTRACE_LOCATION)
        return add_event_packet(index, packet);

    /* Lost bytes may have held locations, and without those the name lists are wrong. */
    if (index->bytes_were_lost)
        return NULL;
    return hf_vector_push(&trace->domains.items[packet->place.domain].location_packets, packet->place);
}

/* `*problem_out` says what is wrong if no packet of this trace starts at `offset`. */
static hf_error *peek(indexer *index, uint64_t offset, candidate *packet_out, const char **problem_out)
{
    hf_cursor cursor;
    HF_TRY(hf_input_view(index->trace->input, offset, PEEK_BYTES, &index->storage, &cursor));
    hf_memtrace_header header = hf_memtrace_header_read(&cursor);
    if (header.version != index->trace->version)
        hf_cursor_fail(&cursor, "a packet has another format version");
    *problem_out = cursor.problem;
    *packet_out = (candidate){.place = {offset, header.size, header.domain}, .header = header};
    if (hf_cursor_offset(&cursor) < offset + header.size)
        packet_out->first_word = hf_cursor_u32(&cursor);
    return NULL;
}

/* Moves `*offset` to the next packet, or to the end of the file. */
static hf_error *find_packet(indexer *index, uint64_t *offset)
{
    uint64_t size = hf_input_size(index->trace->input);
    for (; *offset + PEEK_BYTES <= size; *offset += SEARCH_BYTES) {
        hf_cursor window;
        HF_TRY(hf_input_view(index->trace->input, *offset, SEARCH_BYTES + PEEK_BYTES, &index->storage, &window));
        for (size_t i = 0; i < SEARCH_BYTES && hf_cursor_remaining(&window) > 0; i++) {
            hf_cursor attempt = window;
            hf_cursor_u8(&window);
            if (attempt.next[0] != (HF_MEMTRACE_MAGIC & 0xff))
                continue;
            if (hf_memtrace_header_read(&attempt).version == index->trace->version && !attempt.problem) {
                *offset += i;
                return NULL;
            }
        }
    }
    *offset = size;
    return NULL;
}

static hf_error *skip_damage(indexer *index, const char *problem, uint64_t *offset)
{
    const hf_source *source = index->trace->source;
    uint64_t start = (*offset)++;
    HF_TRY(find_packet(index, offset));
    hf_warn(source->warnings, "%s: %s at byte %" PRIu64 "; skipped %" PRIu64 " bytes", source->name, problem, start,
            *offset - start);
    index->bytes_were_lost = true;
    return NULL;
}

static void warn_of_cut(const indexer *index, uint64_t offset)
{
    const hf_memtrace_trace *trace = index->trace;
    hf_warn(trace->source->warnings,
            "%s: the file ends inside the packet at byte %" PRIu64 "; read %.3f s, and lost that packet's %" PRIu64
            " bytes and all that followed",
            trace->source->name, offset, (double)(index->latest_time - trace->start_time) / 1e6,
            hf_input_size(trace->input) - offset);
}

static hf_error *scan(indexer *index, uint64_t offset)
{
    uint64_t size = hf_input_size(index->trace->input);
    while (offset < size) {
        candidate packet;
        const char *problem;
        HF_TRY(peek(index, offset, &packet, &problem));
        if (size - offset < (problem ? PEEK_BYTES : packet.place.size)) {
            warn_of_cut(index, offset);
            break;
        }
        if (problem) {
            HF_TRY(skip_damage(index, problem, &offset));
            continue;
        }
        HF_TRY(add_packet(index, &packet));
        offset += packet.place.size;
    }
    return NULL;
}

static void warn_of_skipped(const hf_source *source, const tally *skipped, const char *reason)
{
    if (skipped->count > 0)
        hf_warn(source->warnings, "%s: skipped %" PRIu64 " packet%s %s, the first at byte %" PRIu64, source->name,
                skipped->count, skipped->count == 1 ? "" : "s", reason, skipped->first_offset);
}

static hf_error *finish(indexer *index)
{
    for (size_t domain = 0; domain < index->held.count; domain++) {
        candidates *twins = &index->held.items[domain];
        if (twins->count > 0)
            HF_TRY(release(index, twins, parent_among(twins, NULL)));
    }
    warn_of_skipped(index->trace->source, &index->foreign, "from another pid, such as a forked child");
    warn_of_skipped(index->trace->source, &index->repeated, "out of sequence");
    return NULL;
}

hf_error *hf_memtrace_index(hf_memtrace_trace *trace, uint64_t offset)
{
    indexer index = {.trace = trace, .previous.pid = trace->pid, .latest_time = trace->start_time};
    hf_error *error = scan(&index, offset);
    if (!error)
        error = finish(&index);

    for (size_t domain = 0; domain < index.held.count; domain++)
        hf_vector_deinit(&index.held.items[domain]);
    hf_vector_deinit(&index.held);
    hf_buffer_deinit(&index.storage);
    return error;
}

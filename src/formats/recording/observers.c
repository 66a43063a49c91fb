#include "formats/recording/observers.h"

#include "base/memory.h"
#include "recording/records.h"

/* Only so many earlier runs under one pid are looked at. */
enum {
    MAX_CANDIDATES = 256
};

/* An observer does not begin so long before its process. */
#define MAX_LEAD UINT64_C(10000000000)

typedef struct {
    hf_recording *recording;
    hf_map latest_host; /* by pid, from 1 */
    uint32_t *earlier;  /* by host: the one before it with its pid, from 1 */
} joiner;

static const char *executable_name(const hf_profile *profile, size_t index)
{
    return hf_base_name(hf_code_name(&profile->code, profile->processes.items[index].executable));
}

static unsigned stream_bit(const hf_recorded_process *observer)
{
    return 1U << (observer->observes >> 8);
}

static hf_error *add_host(joiner *join, size_t index)
{
    uint64_t *latest = hf_map_slot(&join->latest_host, join->recording->source->profile.processes.items[index].pid);
    if (!latest)
        return &hf_out_of_memory;
    join->earlier[index] = (uint32_t)*latest;
    *latest = index + 1;
    return NULL;
}

/* Of those with the observer's pid and executable, the one that started nearest in time; or NULL. */
static hf_recorded_process *find_host(const joiner *join, size_t index)
{
    const hf_profile *profile = &join->recording->source->profile;
    const hf_recorded_process *observer = &join->recording->processes.items[index];
    const uint64_t *latest = hf_map_find(&join->latest_host, profile->processes.items[index].pid);
    hf_recorded_process *best = NULL;
    uint64_t best_distance = UINT64_MAX;
    uint32_t number = latest ? (uint32_t)*latest : 0;
    for (int tried = 0; number && tried < MAX_CANDIDATES; tried++, number = join->earlier[number - 1]) {
        hf_recorded_process *host = &join->recording->processes.items[number - 1];
        uint64_t distance =
            HF_MAX(host->first_time, observer->first_time) - HF_MIN(host->first_time, observer->first_time);
        if (distance < best_distance && !(host->observed & stream_bit(observer)) &&
            strcmp(executable_name(profile, number - 1), executable_name(profile, index)) == 0) {
            best = host;
            best_distance = distance;
        }
    }
    return best;
}

/* The observer's end says nothing of the host's. */
static hf_error *move_chunks(hf_recorded_process *observer, hf_recorded_process *host)
{
    for (size_t position = 0; position < observer->chunks.count; position++) {
        if (observer->chunks.items[position].type != HF_CHUNK_END)
            HF_TRY(hf_vector_push(&host->chunks, observer->chunks.items[position]));
    }
    host->native_rate = HF_MAX(host->native_rate, observer->native_rate);
    host->first_time = HF_MIN(host->first_time, observer->first_time);
    host->last_time = HF_MAX(host->last_time, observer->last_time);
    hf_vector_deinit(&observer->chunks);
    return NULL;
}

static hf_error *join_observer(joiner *join, size_t index)
{
    hf_recording *recording = join->recording;
    hf_recorded_process *observer = &recording->processes.items[index];
    hf_recorded_process *host = find_host(join, index);
    uint64_t *until = hf_map_slot(&recording->observed_until, recording->source->profile.processes.items[index].pid);
    if (!until)
        return &hf_out_of_memory;
    *until = host ? HF_MAX(*until, observer->first_time + MAX_LEAD) : UINT64_MAX;
    (host ? host : observer)->observed |= stream_bit(observer);
    if (!host)
        return add_host(join, index);
    HF_TRY(hf_map_put(&recording->host_by_observer, observer->key, host->key));
    return move_chunks(observer, host);
}

static hf_error *join_all(joiner *join)
{
    hf_recording *recording = join->recording;
    const hf_recorded_process *processes = recording->processes.items;
    size_t count = recording->processes.count;
    for (size_t index = 0; index < count; index++) {
        if (processes[index].observes)
            continue;
        const uint64_t *until =
            hf_map_find(&recording->observed_until, recording->source->profile.processes.items[index].pid);
        recording->is_stale |= index >= recording->known_processes && until && processes[index].first_time < *until;
        HF_TRY(add_host(join, index));
    }
    for (size_t index = 0; index < count; index++) {
        if (processes[index].observes)
            HF_TRY(index < recording->known_processes ? add_host(join, index) : join_observer(join, index));
    }
    return NULL;
}

static hf_error *remove_joined(hf_recording *recording)
{
    hf_profile *profile = &recording->source->profile;
    size_t kept = 0;
    for (size_t index = 0; index < recording->processes.count; index++) {
        if (recording->processes.items[index].chunks.count == 0)
            continue;
        recording->processes.items[kept] = recording->processes.items[index];
        profile->processes.items[kept++] = profile->processes.items[index];
    }
    recording->processes.count = kept;
    profile->processes.count = kept;

    hf_map_deinit(&recording->process_by_key);
    for (size_t index = 0; index < kept; index++)
        HF_TRY(hf_map_put(&recording->process_by_key, recording->processes.items[index].key, index));
    return NULL;
}

hf_error *hf_recording_join_observers(hf_recording *recording)
{
    joiner join = {.recording = recording, .earlier = hf_array_new(uint32_t, recording->processes.count)};
    hf_error *error = join.earlier ? join_all(&join) : &hf_out_of_memory;
    hf_map_deinit(&join.latest_host);
    hf_free(join.earlier);
    return error ? error : remove_joined(recording);
}

#include "query/index/index.h"

#include "arch/checksum.h"
#include "base/units.h"
#include "os/os.h"
#include "query/index/shelf_file.h"

#define DEFAULT_BOUND UINT64_C(20000000000)
#define DEFAULT_LEAST_BLOCKS 1e6

typedef struct {
    hf_index index; /* first, so that it leads back here */
    hf_source *source;
    double least_blocks;
    hf_index_directory directory;

    /* Found when the first large snapshot is asked about. */
    bool is_set_up;
    bool is_usable;
    uint64_t build;
    hf_map fingerprints; /* by snapshot */
} file_index;

static bool hash_own_executable(uint64_t *hash_out)
{
    size_t length;
    const void *bytes = hf_path_map(hf_own_executable(), &length);
    if (!bytes)
        return false;
    *hash_out = hf_checksum_wide(bytes, length);
    hf_path_unmap(bytes, length);
    return true;
}

static hf_error *find_fingerprint(file_index *state, size_t snapshot, uint64_t *fingerprint_out)
{
    const uint64_t *known = hf_map_find(&state->fingerprints, snapshot);
    if (known) {
        *fingerprint_out = *known;
        return NULL;
    }
    HF_TRY(state->source->fingerprint(state->source, snapshot, fingerprint_out));
    return hf_map_put(&state->fingerprints, snapshot, *fingerprint_out);
}

/* False if the snapshot gets no index. */
static bool identify(file_index *state, size_t snapshot, hf_slice key, hf_shelf_identity *identity_out)
{
    if ((double)state->source->profile.snapshots.items[snapshot].total_blocks < state->least_blocks)
        return false;
    if (!state->is_set_up)
        state->is_usable = hash_own_executable(&state->build) && hf_cache_directory("index", &state->directory.path);
    state->is_set_up = true;
    if (!state->is_usable)
        return false;

    uint64_t parts[2] = {state->build};
    hf_error *error = find_fingerprint(state, snapshot, &parts[1]);
    bool is_known = !error;
    hf_error_destroy(error);
    *identity_out = (hf_shelf_identity){hf_hash_bytes(parts, sizeof parts), hf_hash_bytes(key.text, key.length)};
    return is_known;
}

static hf_shelf *find(hf_index *index, size_t snapshot, hf_slice key)
{
    file_index *state = (file_index *)index;
    hf_shelf_identity identity;
    return identify(state, snapshot, key, &identity) ? hf_shelf_file_open(&state->directory, identity) : NULL;
}

static hf_shelf *start(hf_index *index, size_t snapshot, hf_slice key)
{
    file_index *state = (file_index *)index;
    hf_shelf_identity identity;
    return identify(state, snapshot, key, &identity) ? hf_shelf_file_create(&state->directory, identity) : NULL;
}

/* 0 turns the index off, as does a mistake: the user may have meant a small bound. */
static uint64_t read_bound(hf_warnings *warnings)
{
    const char *text = hf_environment("HOLDFAST_INDEX");
    uint64_t bound = DEFAULT_BOUND;
    if (!text || !*text || hf_parse_size(hf_slice_of(text), &bound))
        return bound;
    if (strcmp(text, "off") != 0)
        hf_warn(warnings, "HOLDFAST_INDEX is \"%s\", not off or a size such as 4GB; no index is kept", text);
    return 0;
}

static double read_least_blocks(hf_warnings *warnings)
{
    const char *text = hf_environment("HOLDFAST_INDEX_BLOCKS");
    double blocks = DEFAULT_LEAST_BLOCKS;
    if (!text || !*text || hf_parse_number(hf_slice_of(text), &blocks))
        return blocks;
    hf_warn(warnings, "HOLDFAST_INDEX_BLOCKS is \"%s\", not a number such as 1e6; it is ignored", text);
    return DEFAULT_LEAST_BLOCKS;
}

hf_error *hf_index_attach(hf_source *source)
{
    uint64_t bound = source->fingerprint && source->profile.snapshots.count > 0 ? read_bound(source->warnings) : 0;
    if (bound == 0)
        return NULL;
    file_index *state = hf_new(file_index);
    if (!state)
        return &hf_out_of_memory;
    *state = (file_index){{find, start}, source, read_least_blocks(source->warnings), {.bound = bound}};
    source->index = &state->index;
    return NULL;
}

void hf_index_detach(hf_source *source)
{
    file_index *state = source ? (file_index *)source->index : NULL;
    if (!state)
        return;
    hf_buffer_deinit(&state->directory.path);
    hf_map_deinit(&state->fingerprints);
    hf_free(state);
    source->index = NULL;
}

#include "ocaml/random_streams.h"

#include "base/map.h"
#include "base/system.h"
#include "core/function_hook.h"
#include "core/random.h"
#include "ocaml/host.h"
#include "recording/options.h"

enum {
    STATE_WORDS = 4 * HF_RANDOM_LANES,
    SEARCHED_BYTES = 4096, /* on each side of a variable that OCaml 4 exports from the same file */
    PROBED_WORDS = 1237,
};

static const double probing_rate = 1e-12;

typedef struct {
    uint32_t *state;
    uint32_t *position;
    uintptr_t *gap;
} generator;

static struct {
    double rate; /* 0 unless we sample */
    bool is_fixed;
    uint64_t lineage; /* differs between the processes of a run, and between their starts */
    uint64_t seed;
    generator of_ocaml_4;
    volatile double *rate_of_ocaml_4;
    hf_function_hook spawn_hook;
    hf_value (*earlier_domain_hook)(void);
    bool sees_new_domains;
} streams;

static const hf_ocaml_offsets *const at = &hf_host.runtime.layout.at;
static const hf_optional_symbols *const symbols = &hf_host.optional;

static void seed_generator(generator target, uint64_t *random)
{
    for (size_t index = 0; index < STATE_WORDS; index++)
        target.state[index] = (uint32_t)hf_random_next(random);
    *target.position = HF_RANDOM_LANES;
    *target.gap = hf_random_gap(random, streams.rate);
}

/* The runtime's own way to draw the next young sample would crash in a thread that has released it. */
static void seed_ocaml_4(const char *domain, uint64_t random)
{
    seed_generator(streams.of_ocaml_4, &random);
    if (streams.rate_of_ocaml_4 && *streams.rate_of_ocaml_4 == 0)
        return;
    uintptr_t start = *(const uintptr_t *)(domain + at->young_start);
    uintptr_t next = *(const uintptr_t *)(domain + at->young_ptr);
    uintptr_t gap = hf_random_gap(&random, streams.rate);
    *(uintptr_t *)symbols->caml_memprof_young_trigger =
        gap < (next - start) / HF_WORD_BYTES ? next - gap * HF_WORD_BYTES : start;
    ((void (*)(void))symbols->caml_update_young_limit)();
}

static void seed_ocaml_5(char *domain, uint64_t random)
{
    char *samples = *(char **)(domain + at->memprof);
    seed_generator((generator){(uint32_t *)(samples + at->random_state), (uint32_t *)(samples + at->random_position),
                               (uintptr_t *)(samples + at->random_gap)},
                   &random);
    ((void (*)(void *))symbols->caml_memprof_set_trigger)(domain);
    ((void (*)(void *))symbols->caml_reset_young_limit)(domain);
}

static void seed_this_domain(void)
{
    char *domain = streams.rate > 0 ? hf_host.current_domain() : NULL;
    if (domain && streams.of_ocaml_4.state)
        seed_ocaml_4(domain, streams.seed);
    else if (domain && symbols->caml_memprof_set_trigger)
        seed_ocaml_5(domain, hf_random_mix(streams.seed, *(const uint32_t *)(domain + at->unique_id)));
}

/* ---- OCaml 4's variables ---- */

typedef struct {
    uint8_t *start;
    size_t length;
    uint8_t *before; /* a copy */
} watched_memory;

static uint32_t *find_position(const watched_memory *memory)
{
    const uint32_t draws = 3;
    memcpy(memory->before, memory->start, memory->length);
    for (uint32_t draw = 0; draw < draws; draw++)
        ((void (*)(void))symbols->caml_memprof_renew_minor_sample)();

    const uint32_t *before = (const uint32_t *)memory->before;
    uint32_t *now = (uint32_t *)memory->start;
    for (size_t index = 0; index < memory->length / sizeof *now; index++) {
        if (now[index] <= HF_RANDOM_LANES && now[index] == before[index] + draws)
            return &now[index];
    }
    return NULL;
}

static uintptr_t *find_gap(const watched_memory *memory)
{
    hf_value any_block = hf_host.gc_get(hf_value_of_int(0));
    memcpy(memory->before, memory->start, memory->length);
    ((void (*)(hf_value, uintptr_t))symbols->caml_memprof_track_custom)(any_block, PROBED_WORDS * sizeof(hf_value));

    const uintptr_t *before = (const uintptr_t *)memory->before;
    uintptr_t *now = (uintptr_t *)memory->start;
    for (size_t index = 0; index < memory->length / sizeof *now; index++) {
        if (now[index] == before[index] - PROBED_WORDS)
            return &now[index];
    }
    return NULL;
}

/* In a step of xoshiro128, a generator's first word is combined with its second and its fourth. */
static bool has_stepped(const uint32_t *before, const uint32_t *now)
{
    const size_t lanes = HF_RANDOM_LANES;
    for (size_t lane = 0; lane < lanes; lane++) {
        uint32_t expected = before[lane] ^ before[lanes + lane] ^ before[3 * lanes + lane];
        if (now[lane] != expected || now[lane] == before[lane])
            return false;
    }
    return true;
}

static uint32_t *find_state(const watched_memory *memory)
{
    memcpy(memory->before, memory->start, memory->length);
    for (int draw = 0; draw < HF_RANDOM_LANES; draw++)
        ((void (*)(void))symbols->caml_memprof_renew_minor_sample)();

    uint32_t *now = (uint32_t *)memory->start;
    for (size_t index = 0; index + STATE_WORDS <= memory->length / sizeof *now; index++) {
        if (has_stepped((const uint32_t *)memory->before + index, now + index))
            return &now[index];
    }
    return NULL;
}

/* Memprof is running at the probing rate, and is stopped here. */
static double *find_rate(const watched_memory *memory)
{
    memcpy(memory->before, memory->start, memory->length);
    hf_host.stop_memprof();

    double *now = (double *)memory->start;
    for (size_t index = 0; index < memory->length / sizeof *now; index++) {
        double before;
        memcpy(&before, memory->before + index * sizeof before, sizeof before);
        if (before == probing_rate && now[index] == 0)
            return &now[index];
    }
    return NULL;
}

static void find_variables(void)
{
    uintptr_t before[2 * (size_t)SEARCHED_BYTES / sizeof(uintptr_t)];
    uintptr_t start = symbols->caml_memprof_young_trigger - SEARCHED_BYTES;
    uintptr_t end = symbols->caml_memprof_young_trigger + SEARCHED_BYTES;
    if (!hf_platform_is_mapped(start))
        start = end / SEARCHED_BYTES * SEARCHED_BYTES - SEARCHED_BYTES;
    if (!hf_platform_is_mapped(end - 1))
        end = end / SEARCHED_BYTES * SEARCHED_BYTES;

    watched_memory memory = {(uint8_t *)start, end - start, (uint8_t *)before};
    generator found = {.position = find_position(&memory)};
    found.gap = find_gap(&memory);
    found.state = find_state(&memory);
    if (found.state && found.position && found.gap)
        streams.of_ocaml_4 = found;
    streams.rate_of_ocaml_4 = find_rate(&memory);
}

void hf_random_streams_prepare(void)
{
    if (streams.of_ocaml_4.state || !symbols->caml_memprof_young_trigger || hf_host.start_memprof(probing_rate, 0))
        return;
    find_variables();
}

/* ---- New domains and processes ---- */

/* Before OCaml 5.5 the hook has no result. */
static hf_value in_new_domain(void)
{
    seed_this_domain();
    return streams.earlier_domain_hook();
}

static void hook_new_domains(void)
{
    uintptr_t address = symbols->caml_domain_initialize_hook_exn ? symbols->caml_domain_initialize_hook_exn
                                                                 : symbols->caml_domain_initialize_hook;
    hf_value (**hook)(void) = (hf_value(**)(void))address;
    streams.earlier_domain_hook = *hook;
    *hook = in_new_domain;
}

/* The threads library replaces that hook when it starts, which it must do before there is a second domain. */
static hf_value at_first_spawn(hf_value work, hf_value result)
{
    hf_function_hook_remove(&streams.spawn_hook);
    hook_new_domains();
    return ((hf_value(*)(hf_value, hf_value))symbols->caml_domain_spawn)(work, result);
}

static void watch_for_domains(void)
{
    if (!symbols->caml_domain_spawn || streams.sees_new_domains || streams.earlier_domain_hook)
        return;
    hf_function_hook_install(&streams.spawn_hook, (hf_function)symbols->caml_domain_spawn, (hf_function)at_first_spawn);
    streams.sees_new_domains = true;
    if (streams.spawn_hook.displaced_length > 0)
        return;

    /* Where code is not patched, that library is started early instead. It starts only once. */
    if (symbols->caml_thread_initialize)
        ((hf_primitive)symbols->caml_thread_initialize)(hf_value_of_int(0));
    hook_new_domains();
}

static void in_forked_child(void)
{
    streams.lineage = hf_random_mix(streams.lineage, hf_platform_fork_count());
    streams.seed = hf_random_mix(streams.seed, streams.lineage);
    seed_this_domain();
}

void hf_random_streams_init(void)
{
    const char *text = hf_recorder_variable(HF_VARIABLE_SEED);
    uint64_t seed = 0;
    hf_error *error = text ? hf_parse_seed(text, &seed) : NULL;
    streams.is_fixed = text && !error;
    hf_error_destroy(error);
    if (!streams.is_fixed)
        return;
    streams.lineage = hf_random_mix(seed, hf_random_place_in_run("stream"));
    hf_platform_on_fork(in_forked_child);
}

void hf_random_streams_start(double rate)
{
    hf_platform_on_fork(in_forked_child);
    hf_platform_lock();
    streams.lineage = hf_random_mix(streams.lineage, streams.is_fixed ? 0 : hf_unique_number());
    streams.seed = streams.lineage;
    streams.rate = rate;
    hf_platform_unlock();
    seed_this_domain();
    watch_for_domains();
}

void hf_random_streams_switch(bool draws)
{
    if (!streams.rate_of_ocaml_4 || streams.rate == 0)
        return;
    *streams.rate_of_ocaml_4 = draws ? streams.rate : 0;
    ((void (*)(void))symbols->caml_memprof_renew_minor_sample)();
}

void hf_random_streams_stop(void)
{
    streams.rate = 0;
}

bool hf_random_streams_are_independent(void)
{
    return streams.of_ocaml_4.state || streams.sees_new_domains;
}

bool hf_random_streams_are_fixed(void)
{
    return streams.is_fixed;
}

uint64_t hf_random_streams_spare_seed(void)
{
    return hf_random_mix(streams.seed, UINT64_MAX);
}

#include "core/random.h"

#include "base/map.h"
#include "os/os.h"
#include "recording/options.h"

/* SplitMix64. */
uint64_t hf_random_next(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

uint64_t hf_random_mix(uint64_t seed, uint64_t number)
{
    uint64_t state = hf_random_next(&seed) ^ number;
    return hf_random_next(&state);
}

double hf_random_fraction(uint64_t *state)
{
    return (double)(hf_random_next(state) >> 11) * 0x1p-53;
}

/* The bits of a geometric variable are independent, which spares a logarithm. */
uintptr_t hf_random_gap(uint64_t *state, double rate)
{
    uintptr_t gap = 0;
    double odds = 1 - rate;
    for (uintptr_t bit = 1; bit < UINTPTR_MAX / 4; bit *= 2) {
        if (hf_random_fraction(state) * (1 + odds) < odds)
            gap |= bit;
        odds *= odds;
    }
    return gap;
}

/* Programs that are executed all get the same variable. Each is told apart by its name and by how many of that name
 * came before it in the run; or else, at the price of not repeating, by its process id. */
uint64_t hf_random_place_in_run(const char *sampler)
{
    hf_slice folder;
    hf_platform_lock();
    hf_slice name = hf_slice_of(hf_own_identity().executable);
    hf_slice_split_last(name, '/', &folder, &name);
    uint64_t program = hf_hash_bytes(name.text, name.length);
    hf_platform_unlock();

    const char *scratch = hf_recorder_variable(HF_VARIABLE_SCRATCH);
    if (!scratch)
        return hf_random_mix(program, hf_recorder_switch(HF_VARIABLE_APPEND) ? hf_process_id() : 0);
    for (unsigned earlier = 0;; earlier++) {
        hf_buffer path = {0};
        hf_buffer_printf(&path, "%s/%08x-%u.%s", scratch, (unsigned)program, earlier, sampler);
        bool is_ours = hf_path_claim(hf_buffer_text(&path));
        hf_buffer_deinit(&path);
        if (is_ours)
            return hf_random_mix(program, earlier);
    }
}

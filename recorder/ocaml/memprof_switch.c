#include "ocaml/memprof_switch.h"

#include "ocaml/host.h"
#include "ocaml/random_streams.h"

static const hf_ocaml_offsets *const at = &hf_host.runtime.layout.at;
static const hf_optional_symbols *const symbols = &hf_host.optional;

/* The runtime never reads a profile's rate again, so a negative one tells ours from one that has really stopped. */
static void switch_profile(hf_value profile, bool draws)
{
    hf_value *status = &hf_value_fields(profile)[HF_PROFILE_STATUS];
    double *rate = (double *)hf_value_fields(profile)[HF_PROFILE_RATE];
    if (draws ? *rate >= 0 : *status != hf_value_of_int(HF_PROFILE_SAMPLING))
        return;
    *rate = -*rate;
    *status = hf_value_of_int(draws ? HF_PROFILE_SAMPLING : HF_PROFILE_STOPPED);
}

static void switch_domains(void *should_draw, void *const *domains, size_t domain_count)
{
    bool draws = (*(bool (**)(void))should_draw)();
    for (size_t index = 0; index < domain_count; index++) {
        const char *samples = *(char *const *)((const char *)domains[index] + at->memprof);
        hf_value profile = samples ? *(const hf_value *)(samples + at->samples_table + at->table_profile) : 1;
        if (profile & 1)
            continue;
        switch_profile(profile, draws);
        ((void (*)(void *))symbols->caml_memprof_set_trigger)(domains[index]);
        ((void (*)(void *))symbols->caml_reset_young_limit)(domains[index]);
    }
}

void hf_memprof_switch(bool (*should_draw)(void))
{
    if (hf_collector_5 && symbols->caml_memprof_set_trigger)
        hf_host.collector->stop_world(switch_domains, (void *)&should_draw);
    else
        hf_random_streams_switch(should_draw());
}

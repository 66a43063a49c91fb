/* Gives Memprof's random numbers a seed of their own in every run, process and domain.
 *
 * The runtime seeds them with a constant, or with a domain's slot, and a fork inherits them. Workers that do the same
 * work would then all sample the same blocks, and the error of their sum would be far larger than it seems.
 *
 * There is no function to seed them, so we write to the runtime's variables: the generators' state, the position in the
 * batch of numbers that is drawn ahead, and the gap to the next sample outside the minor heap. OCaml 5 keeps them with
 * each domain. OCaml 4's are static, and are found by watching what a few calls change. */
#ifndef HF_RECORDER_OCAML_RANDOM_STREAMS_H
#define HF_RECORDER_OCAML_RANDOM_STREAMS_H

#include <stdbool.h>
#include <stdint.h>

/* As early as possible, so that a fixed seed differs between forks that start sampling later. */
void hf_random_streams_init(void);

/* Before Memprof starts, after it has started, and when it stops. All need the runtime. */
void hf_random_streams_prepare(void);
void hf_random_streams_start(double rate);
void hf_random_streams_stop(void);

/* OCaml 4's share of hf_memprof_switch. Its rate is found with those variables. */
void hf_random_streams_switch(bool draws);

/* False if this runtime's variables or its new domains are out of our reach. */
bool hf_random_streams_are_independent(void);

/* Whether HOLDFAST_SEED is set. The recorder's own allocations must then not depend on the clock. */
bool hf_random_streams_are_fixed(void);

/* For another sampler in this process. */
uint64_t hf_random_streams_spare_seed(void);

#endif

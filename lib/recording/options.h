/* What to record. The flags of `holdfast run` and the HOLDFAST variables are parsed by the same functions. */
#ifndef HF_RECORDING_OPTIONS_H
#define HF_RECORDING_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/slice.h"

#define HF_VARIABLE_FILE "HOLDFAST"
#define HF_VARIABLE_RATE "HOLDFAST_RATE"
#define HF_VARIABLE_SNAPSHOT "HOLDFAST_SNAPSHOT"
#define HF_VARIABLE_NO_COLLECT "HOLDFAST_NO_COLLECT"
#define HF_VARIABLE_CPU "HOLDFAST_CPU"
#define HF_VARIABLE_CPU_FREQUENCY "HOLDFAST_CPU_FREQUENCY"
#define HF_VARIABLE_NATIVE "HOLDFAST_NATIVE"
#define HF_VARIABLE_SEED "HOLDFAST_SEED"
#define HF_VARIABLE_TIMELINE "HOLDFAST_TIMELINE"
#define HF_VARIABLE_CONTENTS "HOLDFAST_CONTENTS"
#define HF_VARIABLE_MAX_SIZE "HOLDFAST_MAX_SIZE"
#define HF_VARIABLE_STANDBY "HOLDFAST_STANDBY"
#define HF_VARIABLE_CONTROL "HOLDFAST_CONTROL"
#define HF_VARIABLE_RUN "HOLDFAST_RUN"
#define HF_VARIABLE_APPEND "HOLDFAST_APPEND"
#define HF_VARIABLE_SCRATCH "HOLDFAST_SCRATCH"

enum {
    HF_MAX_SNAPSHOT_PLACES = 16
};

/* FILE:LINE or Module.function, and after either perhaps @COUNT. The slices borrow the text that was parsed. */
typedef struct {
    hf_slice name;  /* all of it */
    hf_slice where; /* the file or the function */
    uint64_t line;  /* 0 for a function */
    uint64_t count;
} hf_snapshot_place;

typedef struct {
    bool chosen; /* by the user, not by default */
    bool at_peak;
    bool at_exit;
    uint64_t interval_ns; /* or 0 */
    hf_snapshot_place places[HF_MAX_SNAPSHOT_PLACES];
    size_t place_count;
} hf_snapshot_schedule;

typedef struct {
    double rate; /* 0 to sample no allocations */
    hf_snapshot_schedule snapshots;
    bool collect; /* garbage, before a mark and before the end */
    bool timeline;
} hf_recorder_options;

/* Errors are of kind HF_ERROR_USAGE, and don't name the flag or the variable. */
hf_error *hf_parse_rate(const char *text, double *rate_out) HF_MUST_USE;

hf_error *hf_parse_seed(const char *text, uint64_t *seed_out) HF_MUST_USE;

/* From samples a second to the CPU time between two. */
hf_error *hf_parse_cpu_frequency(const char *text, uint64_t *period_ns_out) HF_MUST_USE;

/* The period that the variable sets, or else the default. */
uint64_t hf_recorder_cpu_period_ns(void);

/* The rate of C's allocations: the variable's, or the default if that is 0. */
double hf_recorder_native_rate(void);

/* A list with commas, such as "peak,every=10s". */
hf_error *hf_parse_snapshot_schedule(const char *text, hf_snapshot_schedule *schedule_out) HF_MUST_USE;

/* Also refuses a `schedule` that a capped recording cannot keep. */
hf_error *hf_parse_max_size(const char *text, const hf_snapshot_schedule *schedule, uint64_t *bytes_out) HF_MUST_USE;

/* The cap that the variable sets, or 0. */
uint64_t hf_recorder_max_size(void);

/* Defaults stand in for variables that are unset or empty. */
hf_error *hf_recorder_options_from_variables(hf_recorder_options *options_out) HF_MUST_USE;

/* For options that were changed afterwards: whether they suit the cap, if there is one. */
hf_error *hf_recorder_options_check_cap(const hf_recorder_options *options) HF_MUST_USE;

/* The variable's value, or NULL if it is unset or empty. */
const char *hf_recorder_variable(const char *name);

/* Whether the variable is set to anything but "" or "0". */
bool hf_recorder_switch(const char *name);

#endif

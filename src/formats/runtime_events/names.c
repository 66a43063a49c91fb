#include "formats/runtime_events/names.h"

#include "base/compiler.h"

/* In the order of their numbers. A runtime numbers only those that it has, so an addition moves the later ones. */
static const struct {
    const char *name;
    unsigned since;
} phases[] = {
    {"explicit_gc_set", 500},
    {"explicit_gc_stat", 500},
    {"explicit_gc_minor", 500},
    {"explicit_gc_major", 500},
    {"explicit_gc_full_major", 500},
    {"explicit_gc_compact", 500},
    {"major", 500},
    {"major_sweep", 500},
    {"major_mark_roots", 500},
    {"major_memprof_roots", 503},
    {"major_mark", 500},
    {"minor", 500},
    {"minor_local_roots", 500},
    {"minor_memprof_roots", 503},
    {"minor_memprof_clean", 503},
    {"minor_finalized", 500},
    {"explicit_gc_major_slice", 500},
    {"finalise_update_first", 500},
    {"finalise_update_last", 500},
    {"interrupt_remote", 500},
    {"major_ephe_mark", 500},
    {"major_ephe_sweep", 500},
    {"major_finish_marking", 500},
    {"major_gc_cycle_domains", 500},
    {"major_gc_phase_change", 500},
    {"major_gc_stw", 500},
    {"major_mark_opportunistic", 500},
    {"major_slice", 500},
    {"major_finish_cycle", 500},
    {"minor_clear", 500},
    {"minor_finalizers_oldify", 500},
    {"minor_global_roots", 500},
    {"minor_leave_barrier", 500},
    {"stw_api_barrier", 500},
    {"stw_handler", 500},
    {"stw_leader", 500},
    {"major_finish_sweeping", 500},
    {"major_memprof_clean", 503},
    {"minor_finalizers_admin", 500},
    {"minor_remembered_set", 500},
    {"minor_remembered_set_promote", 500},
    {"minor_local_roots_promote", 500},
    {"domain_condition_wait", 500},
    {"domain_resize_heap_reservation", 500},
    {"compaction", 502},
    {"compaction_evacuate", 502},
    {"compaction_forward", 502},
    {"compaction_release", 502},
    {"empty_minor", 504},
    {"minor_ephe_clean", 504},
};

static const char *const counters[] = {
    "force_minor_alloc_small",
    "force_minor_make_vect",
    "force_minor_set_minor_heap_size",
    "force_minor_memprof",
    "minor_promoted",
    "minor_allocated",
    "request_major_alloc_shr",
    "request_major_adjust_gc_speed",
    "request_minor_realloc_ref_table",
    "request_minor_realloc_ephe_ref_table",
    "request_minor_realloc_custom_table",
    "major_heap_pool_words",
    "major_heap_pool_live_words",
    "major_heap_large_words",
    "major_heap_pool_frag_words",
    "major_heap_pool_live_blocks",
    "major_heap_large_blocks",
    "major_heap_words",
    "major_allocated_words",
    "major_allocated_work",
    "major_dependent_work",
    "major_extra_work",
    "major_work_counter",
    "major_alloc_counter",
    "major_slice_target",
    "major_slice_budget",
    "minor_allocated_words",
    "minor_promoted_words",
};

static const char *const lifecycles[] = {
    "ring_start",  "ring_stop",  "ring_pause",   "ring_resume",
    "fork_parent", "fork_child", "domain_spawn", "domain_terminate",
};

const char *hf_runtime_phase_name(unsigned version, unsigned number)
{
    for (size_t index = 0; index < HF_COUNT(phases); index++) {
        if (phases[index].since <= version && number-- == 0)
            return phases[index].name;
    }
    return NULL;
}

const char *hf_runtime_counter_name(unsigned number)
{
    return number < HF_COUNT(counters) ? counters[number] : NULL;
}

const char *hf_runtime_lifecycle_name(unsigned number)
{
    return number < HF_COUNT(lifecycles) ? lifecycles[number] : NULL;
}

hf_span_kind hf_runtime_phase_kind(hf_slice name)
{
    if (hf_slice_equals(name, "major") || hf_slice_equals(name, "stw_leader") ||
        hf_slice_equals(name, "interrupt_remote"))
        return HF_SPAN_GC_PAUSE;
    return hf_slice_equals(name, "domain_condition_wait") ? HF_SPAN_SLEEP : HF_SPAN_GC_PHASE;
}

/* The first screen: how large the process became and why, who owns a snapshot and who allocated that, and where the CPU
 * time went. Without a snapshot, the samples that are live stand in for the owners. */
#ifndef HF_ANALYSIS_FINDINGS_EXPLANATION_H
#define HF_ANALYSIS_FINDINGS_EXPLANATION_H

#include "analysis/findings/process_peaks.h"
#include "analysis/heap/report.h"
#include "analysis/process/causes.h"

enum {
    HF_EXPLAINED_OWNERS = 3,
    HF_EXPLAINED_SITES = 2,
};

/* The sites that allocated most of a large owner. If the first is a library's, the second is the program's own. */
typedef struct {
    const hf_heap_row *row;
    hf_main_site sites[HF_EXPLAINED_SITES];
    size_t site_count;
    bool is_partly_sampled; /* some of it was allocated in standby */
} hf_owner_sites;

typedef struct {
    hf_selection selection; /* without a source if it is not shown */
    hf_flat_table table;
} hf_sampled_view;

typedef struct {
    const hf_source *source;
    const char *path; /* as a command would take it */
    size_t limit;

    hf_resident_peak peak; /* of the snapshot's process, unless another became far larger */
    hf_process_parts at_snapshot;
    bool starts_at_peak;      /* rather than at a snapshot that was asked for */
    hf_process_causes causes; /* where it starts */

    hf_heap_report report; /* by owner; without a heap if there is no snapshot */
    hf_named_moment moment;
    bool is_largest;               /* of the whole file */
    bool is_peak;                  /* the largest that the recorder took at a peak of its process */
    const hf_heap_ranking *owners; /* by their blocks, or by their buffers outside the heap if those are larger */
    bool leaves_out_outside;       /* the causes tell of nearly all of that */
    hf_owner_sites allocators[HF_EXPLAINED_OWNERS];
    size_t allocator_count;

    hf_sampled_view live;
    hf_sampled_view cpu;
    hf_process_peaks processes; /* empty for a single process without a snapshot */
    size_t shown_processes;
    const hf_process_peak *missed_peak; /* the snapshot's process, if its peak was elsewhere */
} hf_explanation;

/* For one whose `path`, `limit` and `causes.history` are set. Reads `at` and `process`. `heap` is the snapshot that
 * those choose, with its samples and fields, or NULL. */
hf_error *hf_explanation_compute(hf_samples *samples, hf_heap *heap, const hf_settings *settings,
                                 hf_explanation *explanation) HF_MUST_USE;
void hf_explanation_deinit(hf_explanation *explanation);

#endif

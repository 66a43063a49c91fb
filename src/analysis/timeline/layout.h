/* Gives each line of a timeline its row. */
#ifndef HF_ANALYSIS_TIMELINE_LAYOUT_H
#define HF_ANALYSIS_TIMELINE_LAYOUT_H

#include "analysis/timeline/store.h"

/* A line takes the first row from its parent's down that is free when it starts. A loop whose every turn starts the
 * next would sink for ever, so a line that outlives its parent goes back to the first free row of all once that is
 * over this many rows up. */
enum {
    HF_MAX_ROW_DRIFT = 12
};

/* The last step of loading. It also counts the tasks into the totals. */
hf_error *hf_timeline_lay_out(hf_timeline *timeline) HF_MUST_USE;

#endif

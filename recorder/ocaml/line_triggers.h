/* Snapshots at lines of the program's source. */
#ifndef HF_RECORDER_OCAML_LINE_TRIGGERS_H
#define HF_RECORDER_OCAML_LINE_TRIGGERS_H

#include "recording/options.h"

/* Makes the program call `take`, where the runtime could collect, once for each of the schedule's lines that it
 * reaches. What cannot be done gives a notice. Only the first call with any lines counts. */
void hf_line_triggers_arm(const hf_snapshot_schedule *schedule, void (*take)(hf_slice name));

#endif

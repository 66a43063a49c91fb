/* What the commands that report on one snapshot have in common. */
#ifndef HF_CLI_SNAPSHOT_REPORT_H
#define HF_CLI_SNAPSHOT_REPORT_H

#include "cli/command.h"
#include "report/heap/answers.h"
#include "report/heap/text.h"

/* --at. */
extern const hf_option hf_snapshot_options[];

/* Loads the chosen snapshot of the first operand, with these hf_graph_parts, and prints one of the two reports. */
hf_error *hf_snapshot_report(hf_invocation *invocation, unsigned parts, hf_heap_report *as_text,
                             hf_heap_answer *as_json) HF_MUST_USE;

#endif

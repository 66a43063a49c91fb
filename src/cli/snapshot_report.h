/* What the commands that report on one snapshot have in common. */
#ifndef HF_CLI_SNAPSHOT_REPORT_H
#define HF_CLI_SNAPSHOT_REPORT_H

#include "analysis/merged/heap.h"
#include "cli/command.h"
#include "render/heap/answers.h"
#include "render/heap/text.h"

/* --at. */
extern const hf_option hf_snapshot_options[];

/* Loads the chosen snapshot of the first operand, with these hf_graph_parts, and prints one of the two reports. */
hf_error *hf_snapshot_report(hf_invocation *invocation, unsigned parts, hf_heap_report *as_text,
                             hf_heap_answer *as_json) HF_MUST_USE;

/* Prints the sum of the chosen snapshots of the first operands. */
hf_error *hf_merged_snapshot_report(hf_invocation *invocation, size_t file_count, hf_heap_merger *merge) HF_MUST_USE;

#endif

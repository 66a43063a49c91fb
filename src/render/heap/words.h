/* Phrases that several heap reports share. */
#ifndef HF_RENDER_HEAP_WORDS_H
#define HF_RENDER_HEAP_WORDS_H

#include "analysis/heap/names.h"
#include "analysis/heap/table.h"
#include "render/figures.h"
#include "render/shares.h"

#define HF_TIMES "\xc3\x97"

static inline hf_short_text hf_size_text(uint64_t bytes)
{
    return hf_format_size((double)bytes);
}

/* "Server.loop (stack, server.ml:88)". */
void hf_append_root(hf_root_label root, hf_text *text);

/* A cell with the same. See hf_holder_append_label. */
void hf_table_holder(hf_table *table, hf_style style, const hf_holders *holders, hf_holder_id holder, bool in_full);

/* "(212 others)". */
hf_short_text hf_others_text(size_t count);

/* Appends "12 MB in 300 blocks", and what is outside the heap. */
void hf_append_amount(hf_amount amount, bool exact, hf_text *text);

/* Of the column that names the rows. */
const char *hf_heap_heading(hf_heap_grouping by);

/* Appends a snapshot's name in quotes, as --at takes it: "every#3". */
void hf_append_snapshot_name(const hf_profile *profile, size_t index, hf_text *text);

/* Which few structures hold most of the heap: a few short paragraphs, each followed by a NUL. They hold raw names:
 * escape them for the place where they are shown. For each it appends the group of the dominator tree that it is
 * about, or 0. */
hf_error *hf_heap_describe_groups(hf_heap *heap, hf_buffer *sentences, hf_u32_vector *subjects) HF_MUST_USE;

/* Those paragraphs for a table by root. For one by ref: which cells are largest, who filled them, and who holds them.
 */
hf_error *hf_heap_describe(const hf_heap_table *table, hf_buffer *sentences) HF_MUST_USE;

#endif

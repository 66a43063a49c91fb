/* Streams a source's samples of one measure, those within some bounds, and follows each to its end if that is wanted.
 * It keeps only the live ones. */
#ifndef HF_ANALYSIS_STACKS_SAMPLE_STREAM_H
#define HF_ANALYSIS_STACKS_SAMPLE_STREAM_H

#include "analysis/select/filter.h"
#include "analysis/stacks/shown_stacks.h"

/* The tag of a sample whose end is not wanted. */
#define HF_UNTAGGED UINT64_MAX

typedef struct {
    void *context;
    hf_stack_form form;

    /* The stack's `shared` refers to the last one that was delivered. `*tag` comes back with the calls below. Unless it
     * is changed, it is a small number that no other live sample has. */
    hf_error *(*start)(void *context, const hf_sample *sample, const hf_stack *stack, uint64_t *tag);

    /* Comes once for each allocation or band, at the latest when the events end. Either may be NULL, and promotions
     * need ends. */
    hf_error *(*end)(void *context, const hf_sample *sample, uint64_t tag);
    hf_error *(*promotion)(void *context, uint64_t time, uint64_t tag);

    /* If set, every sample whose start is within the bounds is delivered. Otherwise, bounds on how samples end cost an
     * earlier reading, and a bit for each sample. */
    bool judges_ends;
} hf_sample_sink;

/* `frames` is that of the bounds' filter. */
hf_error *hf_sample_stream_read(hf_source *source, const hf_bounds *bounds, hf_frame_filter *frames,
                                const hf_sample_sink *sink) HF_MUST_USE;

/* The same in pieces, for a source that grows, and bounds that do not depend on how samples end. A sample that stays
 * live gets no end. The arguments of the first must outlive the stream, but for `sink`. */
typedef struct hf_sample_stream hf_sample_stream;

hf_error *hf_sample_stream_create(hf_source *source, const hf_bounds *bounds, hf_frame_filter *frames,
                                  const hf_sample_sink *sink, hf_sample_stream **stream_out) HF_MUST_USE;
void hf_sample_stream_destroy(hf_sample_stream *state);

/* Always with the same bookmark. */
hf_error *hf_sample_stream_resume(hf_sample_stream *state, hf_source *source, hf_bookmark *bookmark) HF_MUST_USE;

#endif

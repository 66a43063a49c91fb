/* A survey as an event among a process's allocations: its flags, the number of its figures, and those. */
#ifndef HF_RECORDING_SURVEY_CODEC_H
#define HF_RECORDING_SURVEY_CODEC_H

#include "base/bytes.h"
#include "recording/event_codec.h"
#include "recording/event_writer.h"

static inline void hf_survey_write(hf_event_writer *writer, const hf_survey *survey)
{
    uint8_t body[(2 + HF_SURVEY_FIGURE_COUNT) * HF_VARINT_MAX_BYTES];
    uint8_t *next = hf_store_varint(hf_store_varint(body, survey->flags), HF_SURVEY_FIGURE_COUNT);
    for (size_t figure = 0; figure < HF_SURVEY_FIGURE_COUNT; figure++)
        next = hf_store_varint(next, survey->bytes[figure]);
    hf_event_write_sized(writer, survey->time, HF_EVENT_SURVEY, body, (size_t)(next - body));
}

/* For a survey whose figures are 0. Those that the writer did not know of stay so. */
static inline void hf_survey_decode(hf_cursor *cursor, hf_survey *survey)
{
    survey->flags = (unsigned)hf_cursor_varint(cursor);
    uint64_t count = hf_cursor_varint(cursor);
    for (size_t figure = 0; figure < HF_MIN(count, (uint64_t)HF_SURVEY_FIGURE_COUNT); figure++)
        survey->bytes[figure] = hf_cursor_varint_below(cursor, HF_MAX_EVENT_WORDS);
}

#endif

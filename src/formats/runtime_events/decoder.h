/* Turns the records of one process's Runtime_events rings, in time order, into timeline events. */
#ifndef HF_FORMATS_RUNTIME_EVENTS_DECODER_H
#define HF_FORMATS_RUNTIME_EVENTS_DECODER_H

#include "formats/eio.h"
#include "recording/ring_record.h"

/* Zeroed but for the version, it is ready. */
typedef struct {
    unsigned version; /* OCaml's, as 503 for 5.3 */
    hf_eio eio;
} hf_ring_decoder;

void hf_ring_decoder_deinit(hf_ring_decoder *decoder);

/* For the output's current record. `name` is a user event's; `payload` is what follows the time. */
hf_error *hf_ring_decode(hf_ring_decoder *decoder, hf_timeline_output *output, hf_ring_record record, hf_slice name,
                         hf_cursor payload) HF_MUST_USE;

/* Says that events of the output's current lane are missing. */
hf_error *hf_ring_decode_loss(hf_ring_decoder *decoder, hf_timeline_output *output) HF_MUST_USE;

#endif

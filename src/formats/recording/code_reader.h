/* Reads what code_writer.h writes: turns one stream's numbers for names and locations into the profile's. */
#ifndef HF_FORMATS_RECORDING_CODE_READER_H
#define HF_FORMATS_RECORDING_CODE_READER_H

#include "formats/recording/index.h"

/* The stream's number N is item N; a definition that was lost reads as 0. A zeroed reader is empty. */
typedef struct {
    hf_u32_vector names;
    hf_u32_vector locations;
} hf_code_reader;

void hf_code_reader_deinit(hf_code_reader *reader);

/* Damage is a warning. */
hf_error *hf_code_reader_load(hf_code_reader *reader, hf_recording *recording, const hf_chunk_entry *chunk,
                              hf_buffer *storage) HF_MUST_USE;

static inline hf_location_id hf_code_reader_location(const hf_code_reader *reader, uint64_t number)
{
    return number < reader->locations.count ? reader->locations.items[number] : 0;
}

static inline hf_string_id hf_code_reader_name(const hf_code_reader *reader, uint64_t number)
{
    return number < reader->names.count ? reader->names.items[number] : 0;
}

#endif

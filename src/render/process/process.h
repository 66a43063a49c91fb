/* The parts of a process's resident size, as text and as JSON. */
#ifndef HF_RENDER_PROCESS_PROCESS_H
#define HF_RENDER_PROCESS_PROCESS_H

#include "analysis/process/causes.h"
#include "analysis/process/series.h"
#include "render/json.h"
#include "render/text.h"

/* The name of its row in a table. */
const char *hf_process_part_name(hf_process_part part);

/* "1.20 MB/s", with a sign; empty for no growth. */
hf_short_text hf_format_rate(double growth, uint64_t duration);

/* A table, after an empty line. For a change that is unknown, nothing. */
void hf_process_parts_text(const hf_process_parts *parts, hf_text *text);
void hf_process_change_text(const hf_process_change *change, hf_text *text);

/* Each gives null for what is unknown. */
json_t *hf_process_parts_json(const hf_process_parts *parts);
json_t *hf_resident_peak_json(const hf_profile *profile, const hf_resident_peak *peak);
json_t *hf_c_sites_json(const hf_c_sites *sites);
json_t *hf_process_change_json(const hf_process_change *change);
json_t *hf_process_series_json(const hf_process_series *series);

/* ---- Sentences, in words.c ---- */

/* Appends "checksum (stub.c:5) < Server.handle (server.ml:13)", or the same without the places. */
void hf_append_c_site(const hf_c_site *site, bool with_places, hf_buffer *text);

/* Appends ": 412 MB live, 160 MB allocated by C, 83 MB other", or nothing if no part is large enough to name. */
void hf_append_largest_parts(const hf_process_parts *parts, hf_buffer *text);

/* Appends a sentence, followed by a NUL, on a part that hf_process_causes has found: what it is, and the next step. */
void hf_append_cause(const hf_process_causes *causes, hf_process_part part, hf_buffer *text);

#endif

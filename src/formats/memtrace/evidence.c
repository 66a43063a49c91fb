#include "formats/memtrace/evidence.h"

#include <ctype.h>
#include <math.h>

#include "formats/memtrace/repair.h"

#define FOREIGN_MODULE_COST 20.0
#define MAX_DISTANCE_COST 6.0

/* Distances within which a function's frames usually lie. */
#define NEAR_LINES 8.0
#define NEAR_CODES 64.0

void hf_evidence_deinit(hf_evidence *evidence)
{
    hf_strings_deinit(&evidence->names);
    hf_vector_deinit(&evidence->sightings);
    hf_map_deinit(&evidence->file_modules);
}

static hf_slice module_of(const hf_evidence *evidence, hf_string_id function)
{
    const char *name = hf_strings_text(&evidence->names, function);
    return (hf_slice){name, strcspn(name, ".")};
}

static uint64_t file_module_key(hf_string_id file, hf_slice module)
{
    return hf_pair(file, (uint32_t)hf_hash_bytes(module.text, module.length));
}

hf_error *hf_evidence_note(hf_evidence *evidence, hf_string_id new_file, hf_string_id function, hf_sighting sighting)
{
    if (new_file)
        HF_TRY(hf_map_put(&evidence->file_modules, file_module_key(new_file, module_of(evidence, function)), 1));

    HF_TRY(hf_vector_extend(&evidence->sightings, function + 1));
    hf_sightings *known = &evidence->sightings.items[function];
    for (size_t i = 0; i < HF_MIN(known->count, HF_COUNT(known->recent)); i++) {
        if (known->recent[i].line == sighting.line && known->recent[i].code == sighting.code)
            return NULL;
    }
    known->recent[known->count++ % HF_COUNT(known->recent)] = sighting;
    return NULL;
}

/* An end column counts from the start of the expression's first line, so most are small and a few are huge. One that
 * overflowed keeps only its low bits, which take any value equally often. */
static double overflow_cost(const hf_memtrace_frame *frame)
{
    bool was_clamped =
        frame->end_column == HF_MEMTRACE_MAX_END_COLUMN && (frame->file_index & HF_OVERFLOW_BITS) == HF_OVERFLOW_BITS;
    if (was_clamped || frame->end_column < frame->start_column)
        return 0;
    return frame->end_column < 100 ? 7 : frame->end_column < 200 ? 4.5 : frame->end_column < 400 ? 3 : 1.5;
}

double hf_evidence_index_cost(const hf_memtrace_frame *frame, unsigned file_index)
{
    if (file_index == frame->file_index)
        return 0;
    /* A move-to-front list is mostly used near its front. */
    return overflow_cost(frame) + log((file_index + 1.0) / (frame->file_index + 1.0)) / 2 + 1;
}

/* Whether Library__Parser, say, is named after src/parser.mly. */
static bool is_named_after(hf_slice module, const char *path)
{
    const char *stem = hf_base_name(path);
    size_t length = strcspn(stem, ".");
    if (length == 0 || length > module.length)
        return false;
    const char *tail = module.text + module.length - length;
    return tail[0] == toupper((unsigned char)stem[0]) && memcmp(tail + 1, stem + 1, length - 1) == 0;
}

double hf_evidence_new_function_cost(const hf_evidence *evidence, hf_string_id file, hf_string_id function)
{
    hf_slice module = module_of(evidence, function);
    bool belongs = hf_map_find(&evidence->file_modules, file_module_key(file, module)) ||
                   is_named_after(module, hf_strings_text(&evidence->names, file));
    return belongs ? 0 : FOREIGN_MODULE_COST;
}

static uint64_t distance(uint64_t left, uint64_t right)
{
    return left > right ? left - right : right - left;
}

static double distance_cost(uint64_t gap, double near)
{
    return fmin(log1p((double)gap / near), MAX_DISTANCE_COST);
}

double hf_evidence_known_function_cost(const hf_evidence *evidence, hf_string_id function, hf_sighting sighting)
{
    const hf_sightings *known = &evidence->sightings.items[function];
    uint64_t lines = UINT64_MAX;
    uint64_t codes = UINT64_MAX;
    for (size_t i = 0; i < HF_MIN(known->count, HF_COUNT(known->recent)); i++) {
        lines = HF_MIN(lines, distance(known->recent[i].line, sighting.line));
        if (sighting.code && known->recent[i].code)
            codes = HF_MIN(codes, distance(known->recent[i].code, sighting.code));
    }
    double line_cost = distance_cost(lines, NEAR_LINES);
    return line_cost + (codes == UINT64_MAX ? line_cost : distance_cost(codes, NEAR_CODES));
}

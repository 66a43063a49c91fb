#include "formats/timeline_output.h"

enum {
    MAX_NAME_BYTES = 1024
};

void hf_timeline_aside(hf_timeline_output *output, uint64_t clock, uint32_t lane)
{
    hf_timeline_record(output, clock, lane);
    output->counted = true;
}

hf_error *hf_timeline_name(hf_timeline_output *output, hf_slice name, hf_string_id *id_out)
{
    hf_code *code = &output->source->profile.code;
    name.length = HF_MIN(name.length, (size_t)MAX_NAME_BYTES);
    size_t hash = name.length * 61 + (size_t)(uint8_t)name.text[0] * 7 + (uint8_t)name.text[name.length - 1];
    hf_string_id *recent = &output->recent_names[hash % HF_COUNT(output->recent_names)];
    if (hf_strings_length(&code->names, *recent) != name.length ||
        memcmp(hf_code_name(code, *recent), name.text, name.length) != 0)
        HF_TRY(hf_code_intern_name(code, name, recent));
    *id_out = *recent;
    return NULL;
}

hf_error *hf_timeline_emit_span(hf_timeline_output *output, bool begins, hf_span_kind span, uint64_t task,
                                hf_slice name)
{
    hf_timeline_kind kind = begins ? HF_TIMELINE_BEGIN : HF_TIMELINE_END;
    return hf_timeline_emit(output, (hf_timeline_event){.kind = kind, .task = task, .other = HF_NO_TASK, .span = span},
                            name);
}

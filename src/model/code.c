#include "model/code.h"

void hf_code_deinit(hf_code *code)
{
    hf_strings_deinit(&code->names);
    hf_strings_deinit(&code->locations);
}

hf_error *hf_code_intern_function(hf_code *code, hf_slice name, hf_location_id *id_out)
{
    hf_frame frame = {0};
    HF_TRY(hf_code_intern_name(code, name, &frame.function));
    return hf_code_intern_location(code, &frame, 1, id_out);
}

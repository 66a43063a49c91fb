#include "model/code.h"

void hf_code_deinit(hf_code *code)
{
    hf_strings_deinit(&code->names);
    hf_strings_deinit(&code->locations);
    hf_map_deinit(&code->installed_files);
}

hf_error *hf_code_intern_function(hf_code *code, hf_slice name, hf_location_id *id_out)
{
    hf_frame frame = {0};
    HF_TRY(hf_code_intern_name(code, name, &frame.function));
    return hf_code_intern_location(code, &frame, 1, id_out);
}

hf_error *hf_code_copy_location(hf_code *to, const hf_code *from, hf_location_id location, hf_location_id *copy_out)
{
    hf_frames frames = hf_code_frames(from, location);
    hf_frame *copies = hf_array_new(hf_frame, frames.count);
    hf_error *error = copies ? NULL : &hf_out_of_memory;
    for (size_t index = 0; !error && index < frames.count; index++) {
        copies[index] = frames.items[index];
        error = hf_code_copy_name(to, from, &copies[index].function);
        if (!error)
            error = hf_code_copy_name(to, from, &copies[index].file);
        if (!error && hf_map_find(&from->installed_files, frames.items[index].file))
            error = hf_map_put(&to->installed_files, copies[index].file, 0);
    }
    if (!error)
        error = hf_code_intern_location(to, copies, frames.count, copy_out);
    hf_free(copies);
    return error;
}

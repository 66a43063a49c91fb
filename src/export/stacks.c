#include "export/stacks.h"

#include <inttypes.h>

#include "analysis/heap/names.h"

void hf_function_list_deinit(hf_function_list *list)
{
    hf_numbering_deinit(&list->names);
    hf_vector_deinit(&list->files);
}

hf_error *hf_function_list_use(hf_function_list *list, const hf_frame *frame, uint64_t *number_out)
{
    HF_TRY(hf_numbering_use(&list->names, frame->function, number_out));
    HF_TRY(hf_vector_extend(&list->files, (size_t)*number_out + 1));
    if (list->files.items[*number_out] == 0)
        list->files.items[*number_out] = frame->file;
    return NULL;
}

void hf_append_track_name(const hf_stack_sums *sums, const hf_sample_track *track, hf_buffer *text)
{
    const hf_profile *profile = &sums->source->profile;
    const hf_process *process = hf_profile_process(profile, track->process);
    const char *executable = hf_base_name(hf_code_name(&profile->code, process->executable));
    hf_buffer_append_text(text, *executable ? executable : hf_base_name(sums->source->name));
    if (process->pid)
        hf_buffer_printf(text, " %" PRIu64, process->pid);

    const hf_thread *thread = hf_profile_thread(profile, track->thread);
    if (!sums->cpu)
        hf_buffer_printf(text, ", domain %" PRIu32, track->thread);
    else if (thread->id)
        hf_buffer_printf(text, ", %s %" PRIu64, thread->name ? hf_code_name(&profile->code, thread->name) : "thread",
                         thread->id);
}

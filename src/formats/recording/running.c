#include "formats/recording/running.h"

#include "os/presence.h"
#include "recording/records.h"

bool hf_recorded_process_has_ended(const hf_recorded_process *process)
{
    for (size_t position = process->chunks.count; position-- > 0;) {
        if (process->chunks.items[position].type == HF_CHUNK_END)
            return true;
    }
    return false;
}

bool hf_recording_has_writer(const hf_recording *recording)
{
    const hf_handle *file = hf_input_handle(recording->input);
    uint64_t pid;
    return file && hf_presence_find(file, HF_ANY_WRITER, &pid);
}

void hf_recording_find_running(const hf_recording *recording)
{
    bool has_writer = hf_recording_has_writer(recording);
    for (size_t index = 0; index < recording->processes.count; index++) {
        hf_process *process = &recording->source->profile.processes.items[index];
        uint64_t local_pid = 0;
        process->is_running = has_writer && process->pid != HF_ANY_WRITER && !process->replaced &&
                              hf_presence_find(hf_input_handle(recording->input), process->pid, &local_pid) &&
                              !hf_recorded_process_has_ended(&recording->processes.items[index]);
        process->local_pid = process->is_running ? local_pid : 0;
    }
}

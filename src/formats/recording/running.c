#include "formats/recording/running.h"

#include "os/presence.h"

bool hf_recording_has_writer(const hf_recording *recording)
{
    const hf_handle *file = hf_input_handle(recording->input);
    uint64_t pid;
    return file && hf_presence_find(file, HF_ANY_WRITER, &pid);
}

static void look_for(const hf_recording *recording, hf_process *process)
{
    uint64_t local_pid = 0;
    process->is_running = hf_presence_find(hf_input_handle(recording->input), process->pid, &local_pid);
    process->local_pid = process->is_running ? local_pid : 0;
}

void hf_recording_find_running(const hf_recording *recording)
{
    bool has_writer = hf_recording_has_writer(recording);
    for (size_t index = 0; index < recording->processes.count; index++) {
        const hf_recorded_process *recorded = &recording->processes.items[index];
        hf_process *process = &recording->source->profile.processes.items[index];
        if (process->replaced || recorded->has_ended || process->pid == HF_ANY_WRITER) {
            process->is_running = false;
            process->local_pid = 0;
        } else if (has_writer && !process->is_running && recorded->known_chunks < recorded->chunks.count) {
            look_for(recording, process);
        }
    }
}

void hf_recording_find_stopped(const hf_recording *recording)
{
    for (size_t index = 0; index < recording->processes.count; index++) {
        hf_process *process = &recording->source->profile.processes.items[index];
        if (!process->is_running)
            continue;
        look_for(recording, process);
        recording->processes.items[index].has_stopped = !process->is_running;
    }
}

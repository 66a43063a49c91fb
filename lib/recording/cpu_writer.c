#include "recording/cpu_writer.h"

enum {
    MAX_THREAD_NAME_BYTES = 100
};

void hf_cpu_write_thread(hf_event_writer *writer, uint64_t time, uint32_t thread, const char *name)
{
    uint8_t body[2 * HF_VARINT_MAX_BYTES + MAX_THREAD_NAME_BYTES];
    size_t length = HF_MIN(strlen(name), (size_t)MAX_THREAD_NAME_BYTES);
    uint8_t *next = hf_store_varint(hf_store_varint(body, thread), length);
    memcpy(next, name, length);
    hf_event_write_sized(writer, time, HF_EVENT_THREAD, body, (size_t)(next - body) + length);
}

void hf_cpu_write_sample(hf_event_writer *writer, uint64_t time, uint32_t thread, uint64_t samples,
                         const uintptr_t *stack, size_t depth)
{
    uint8_t *next = hf_event_room(writer, &time, depth);
    if (!next)
        return;
    bool complete = depth > 0 && stack[depth - 1] != HF_INCOMPLETE_KEY;
    next = hf_event_store_head(writer, next, complete ? HF_EVENT_COMPLETE_SAMPLE : HF_EVENT_INCOMPLETE_SAMPLE, time);
    next = hf_store_varint(hf_store_varint(next, thread), samples);
    hf_event_commit(writer, hf_event_store_stack(writer, next, stack, depth));
}

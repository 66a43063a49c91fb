#include "capture/attach/windows/c_frames.h"

#include "capture/attach/process_memory.h"
#include "capture/windows/native.h"

enum {
    MOST_FRAMES = 256
};

static bool find_image(HANDLE process, uintptr_t address, hf_pe_image *image_out)
{
    MEMORY_BASIC_INFORMATION region;
    size_t bytes;
    return VirtualQueryEx(process, (const void *)address, &region, sizeof region) && region.Type == MEM_IMAGE &&
           hf_native_read_image(process, (uintptr_t)region.AllocationBase, image_out, &bytes);
}

static hf_call_place unwind(HANDLE process, hf_address_space *space, hf_machine machine)
{
    for (size_t depth = 0; depth < MOST_FRAMES && !space->faulted; depth++) {
        hf_pe_image image;
        if (!find_image(process, machine.address, &image))
            break;
        uintptr_t entry = hf_unwind_data_find(space, &image, machine.address - (depth > 0));
        if (!entry && depth > 0)
            return (hf_call_place){machine.address, machine.registers[HF_RSP]};
        if (!entry)
            machine.address = hf_machine_pop(&machine, space);
        else if (!hf_unwind_data_apply(space, &image, entry, depth == 0, &machine))
            break;
    }
    return (hf_call_place){0};
}

hf_call_place hf_leave_c_frames(HANDLE process, hf_machine machine)
{
    hf_process_memory memory = {.pid = (int)GetProcessId(process)};
    hf_address_space space = hf_process_memory_space(&memory);
    hf_call_place place = unwind(process, &space, machine);
    hf_process_memory_deinit(&memory);
    return place;
}

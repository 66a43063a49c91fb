#include "capture/outside.h"

#ifndef HF_CAN_SNAPSHOT_FROM_OUTSIDE

static hf_error *refuse(void)
{
    return hf_error_create(HF_ERROR_UNRECOGNISED, "snapshots of a running process or a core file need x86-64 Linux; "
                                                  "link the holdfast library and call Holdfast.snapshot instead");
}

hf_error *hf_snapshot_process(int pid, uint64_t patience_ns, hf_buffer *recording)
{
    (void)pid;
    (void)patience_ns;
    (void)recording;
    return refuse();
}

hf_error *hf_snapshot_core(const char *core, const char *executable, hf_buffer *recording)
{
    (void)core;
    (void)executable;
    (void)recording;
    return refuse();
}

#endif

#include "os/os.h"

#include "base/map.h"

uint64_t hf_unique_number(void)
{
    static uint64_t previous;
    previous = hf_hash_u64(hf_hash_u64(previous + hf_process_id()) + hf_unix_ns() + hf_monotonic_ns());
    return previous | 1;
}

/* Earlier names of three functions of os.h. */
#ifndef HF_OS_PLATFORM_H
#define HF_OS_PLATFORM_H

#include "os/os.h"

#define hf_platform_monotonic_ns hf_monotonic_ns
#define hf_platform_unix_ns hf_unix_ns
#define hf_platform_unique_number hf_unique_number

#endif

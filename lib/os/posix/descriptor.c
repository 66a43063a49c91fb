#include "os/posix/descriptor.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

hf_error *hf_errno_error(const char *name, const char *action)
{
    return hf_error_create(HF_ERROR_SYSTEM, "%s: %s: %s", name, action, strerror(errno));
}

bool hf_descriptor_retry(int descriptor, bool writing)
{
    if (errno != EAGAIN)
        return errno == EINTR;
    struct pollfd ready = {descriptor, writing ? POLLOUT : POLLIN, 0};
    return poll(&ready, 1, -1) >= 0 || errno == EINTR;
}

hf_error *hf_descriptor_write(int descriptor, const char *name, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = write(descriptor, (const char *)bytes + done, HF_MIN(length - done, (size_t)INT_MAX));
        if (count >= 0)
            done += (size_t)count;
        else if (!hf_descriptor_retry(descriptor, true))
            return hf_errno_error(name, "cannot write to it");
    }
    return NULL;
}

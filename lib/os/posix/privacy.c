#define _XOPEN_SOURCE 700
#define _FILE_OFFSET_BITS 64

#include "os/privacy.h"

#include <errno.h>
#include <sys/stat.h>

static bool is_shared(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) != 0 || (S_ISREG(status.st_mode) && status.st_mode & (S_IRWXG | S_IRWXO));
}

/* A file system without modes may accept the change and ignore it. */
const char *hf_handle_make_private(const hf_handle *handle)
{
    int saved_errno = errno;
    int descriptor = (int)handle->number;
    bool failed = is_shared(descriptor) && (fchmod(descriptor, S_IRUSR | S_IWUSR) != 0 || is_shared(descriptor));
    errno = saved_errno;
    return failed ? "others can read it, and its mode cannot be changed" : NULL;
}

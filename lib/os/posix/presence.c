#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define _DARWIN_C_SOURCE 1
#define _FILE_OFFSET_BITS 64

#include "os/presence.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/system.h"

/* Linux has a lock that belongs to one opening of a file, so that our libraries in one process take turns too. It has
 * had it for longer than glibc's headers. */
#ifndef HF_USES_LINUX
#define TAKE_TURN F_SETLK
#elif defined(F_OFD_SETLK)
#define TAKE_TURN F_OFD_SETLK
#else
#define TAKE_TURN 37
#endif

/* No process has the pid 0, so its byte serves for the turns. */
static struct flock bytes_of(short type, uint64_t first_pid, uint64_t count)
{
    return (struct flock){
        .l_type = type,
        .l_whence = SEEK_SET,
        .l_start = (off_t)((UINT64_C(1) << 62) + first_pid),
        .l_len = (off_t)count,
    };
}

void hf_presence_show(const hf_handle *file)
{
    int saved_errno = errno;
    struct flock lock = bytes_of(F_WRLCK, (uint64_t)getpid(), 1);
    fcntl((int)file->number, F_SETLK, &lock);
    errno = saved_errno;
}

bool hf_presence_take_turn(int descriptor, bool takes)
{
    struct flock lock = bytes_of(takes ? F_WRLCK : F_UNLCK, 0, 1);
    return fcntl(descriptor, TAKE_TURN, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

bool hf_presence_find(const hf_handle *file, uint64_t pid, uint64_t *local_pid_out)
{
    int saved_errno = errno;
    struct flock lock = pid == HF_ANY_WRITER ? bytes_of(F_RDLCK, 1, UINT32_MAX) : bytes_of(F_RDLCK, pid, 1);

    /* A lock of more bytes is some other program's. */
    bool is_there =
        pid <= UINT32_MAX && fcntl((int)file->number, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK && lock.l_len == 1;
    *local_pid_out = is_there && lock.l_pid > 0 ? (uint64_t)lock.l_pid : 0;
    errno = saved_errno;
    return is_there;
}

/* Copies the process by a bare clone that has no exit signal.
 *
 * Such a child raises no SIGCHLD and is reported only to a wait that asks for clones, so the program cannot notice it.
 * Nor do the program's fork handlers run. In return the C library has not prepared for it: another thread may have held
 * malloc's lock, so the child takes its memory straight from the kernel. */
#include "core/process_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/memory.h"

enum {
    POOL_BYTES = 1 << 20,
    OWN_MAPPING_BYTES = 64 << 10, /* a smaller block comes from a pool, and is not reused */
    HUGE_PAGE_BYTES = 2 << 20,
    MAX_CLOSED_ONE_BY_ONE = 1 << 16,
    MAX_ZOMBIES = 64,
};

typedef struct {
    _Alignas(max_align_t) size_t bytes; /* this header included */
} block_header;

static _Atomic pid_t copies[HF_MAX_PROCESS_COPIES];
static _Atomic pid_t zombies[MAX_ZOMBIES];
static atomic_size_t zombie_count;
static atomic_int fatal_signal;
static atomic_long faults_at_copy;
static size_t allowance; /* in a copy */

static bool take_from_allowance(size_t bytes)
{
    if (bytes > allowance)
        return false;
    allowance -= bytes;
    return true;
}

static void prefer_huge_pages(void *pages, size_t bytes)
{
    if (bytes >= HUGE_PAGE_BYTES)
        madvise(pages, bytes, MADV_HUGEPAGE);
}

static void *map_pages(size_t bytes)
{
    if (!take_from_allowance(bytes))
        return NULL;
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    prefer_huge_pages(pages, bytes);
    return pages;
}

static void *take_from_pool(size_t bytes)
{
    static char *next;
    static size_t remaining;
    if (bytes > remaining) {
        next = map_pages(POOL_BYTES);
        remaining = next ? POOL_BYTES : 0;
    }
    if (!next)
        return NULL;
    next += bytes;
    remaining -= bytes;
    return next - bytes;
}

static size_t with_header(size_t bytes)
{
    return (bytes + 2 * sizeof(block_header) - 1) / sizeof(block_header) * sizeof(block_header);
}

static void *allocate_zeroed(size_t wanted)
{
    size_t bytes = with_header(wanted);
    block_header *header = bytes < OWN_MAPPING_BYTES ? take_from_pool(bytes) : map_pages(bytes);
    if (!header)
        return NULL;
    header->bytes = bytes;
    return header + 1;
}

static void release(void *memory)
{
    block_header *header = memory ? (block_header *)memory - 1 : NULL;
    if (!header || header->bytes < OWN_MAPPING_BYTES)
        return;
    allowance += header->bytes;
    munmap(header, header->bytes);
}

static void *remap(block_header *header, size_t bytes)
{
    if (bytes > header->bytes && !take_from_allowance(bytes - header->bytes))
        return NULL;
    block_header *moved = mremap(header, header->bytes, bytes, MREMAP_MAYMOVE);
    if (moved == MAP_FAILED)
        return NULL;
    prefer_huge_pages(moved, bytes);
    moved->bytes = bytes;
    return moved + 1;
}

static void *reallocate(void *memory, size_t wanted)
{
    block_header *header = memory ? (block_header *)memory - 1 : NULL;
    if (header && header->bytes >= OWN_MAPPING_BYTES && wanted >= OWN_MAPPING_BYTES)
        return remap(header, with_header(wanted));

    void *moved = allocate_zeroed(wanted);
    if (moved && header) {
        memcpy(moved, memory, HF_MIN(wanted, header->bytes - sizeof *header));
        release(memory);
    }
    return moved;
}

static void close_between(unsigned first, unsigned last)
{
#ifdef SYS_close_range
    if (syscall(SYS_close_range, first, last, 0) == 0)
        return;
#endif
    for (unsigned descriptor = first; descriptor <= last && descriptor < MAX_CLOSED_ONE_BY_ONE; descriptor++)
        close((int)descriptor);
}

/* If memory runs short, the kernel should end the copy and not the program. */
static void volunteer_for_killing(void)
{
    static const char most_willing[] = "1000";
    int descriptor = open("/proc/self/oom_score_adj", O_WRONLY);
    if (descriptor >= 0) {
        ssize_t ignored = write(descriptor, most_willing, sizeof most_willing - 1);
        (void)ignored;
        close(descriptor);
    }
}

/* The program's pipes, sockets and locks must end when it closes them. */
static void detach(int kept_descriptor)
{
    static const hf_allocator allocator = {allocate_zeroed, reallocate, release};
    hf_replacement_allocator = &allocator;
    if (kept_descriptor > 0)
        close_between(0, (unsigned)kept_descriptor - 1);
    close_between((unsigned)kept_descriptor + 1, ~0U);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_NAME, "holdfast");
    volunteer_for_killing();
}

/* After unshare, a copy would be the first process of the program's new namespace, and its end that namespace's. */
static bool would_leave_namespace(void)
{
    struct stat own;
    struct stat of_children;
    const char *path = "/proc/thread-self/ns/pid_for_children";
    if (lstat(path, &of_children) != 0 || stat("/proc/thread-self/ns/pid", &own) != 0)
        return false;
    return stat(path, &of_children) != 0 || of_children.st_ino != own.st_ino;
}

static long count_page_faults(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

uint64_t hf_process_copy_changed_bytes(void)
{
    return (uint64_t)(count_page_faults() - faults_at_copy) * (uint64_t)sysconf(_SC_PAGESIZE);
}

bool hf_process_copy_start(hf_copy_task task)
{
    if (would_leave_namespace())
        return false;
    hf_process_copy_wait(HF_MAX_PROCESS_COPIES - 1);
    size_t slot = 0;
    while (copies[slot])
        slot++;

    /* The copy keeps all signals blocked: the program's handlers are not for it, and Ctrl-C must let it finish. */
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pid_t copy = (pid_t)syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
    if (copy == 0) {
        allowance = (size_t)HF_MIN(task.allowance, (uint64_t)SIZE_MAX / 2);
        detach(task.kept_descriptor);
        task.work(task.context);
        syscall(SYS_exit_group, 0);
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (copy > 0)
        copies[slot] = copy;
    faults_at_copy = count_page_faults();
    return copy > 0;
}

static void replace_zombie(size_t place, pid_t copy)
{
    pid_t earlier = atomic_exchange(&zombies[place], copy);
    if (earlier)
        waitpid(earlier, NULL, WNOHANG | (int)__WCLONE);
}

void hf_process_copy_release(void)
{
    int program_errno = errno;
    hf_process_copy_wait(0);
    for (size_t place = 0; place < MAX_ZOMBIES; place++)
        replace_zombie(place, 0);
    errno = program_errno;
}

int hf_process_copy_fatal_signal(void)
{
    return atomic_exchange(&fatal_signal, 0);
}

/* Whether the slot is still taken. A fork of the program inherits slots whose copies are not its children. */
static bool is_taken(size_t slot, int options)
{
    pid_t copy = copies[slot];
    if (!copy)
        return false;
    siginfo_t end = {0};
    int result = waitid(P_PID, (id_t)copy, &end, options | WEXITED | WNOWAIT | (int)__WCLONE);
    if (result == 0 ? end.si_pid == 0 : errno == EINTR)
        return true;
    if (!atomic_compare_exchange_strong(&copies[slot], &copy, 0) || result != 0)
        return false;
    if (end.si_code != CLD_EXITED)
        fatal_signal = end.si_status;
    replace_zombie(zombie_count++ % MAX_ZOMBIES, copy);
    return false;
}

size_t hf_process_copy_wait(size_t at_most)
{
    int program_errno = errno;
    size_t running = 0;
    for (size_t slot = 0; slot < HF_MAX_PROCESS_COPIES; slot++) {
        bool is_running = is_taken(slot, WNOHANG);
        while (is_running && running == at_most)
            is_running = is_taken(slot, 0);
        running += is_running;
    }
    errno = program_errno;
    return running;
}

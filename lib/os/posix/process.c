#include "os/os.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <malloc.h>
#endif

#include "base/compiler.h"
#include "base/system.h"
#include "os/posix/identity.h"
#ifdef __APPLE__
#include "os/macos/own_process.h"
#endif

enum {
    COMMAND_LINE_MAX_BYTES = 8192,
    HOST_MAX_BYTES = 256,
    STATUS_MAX_BYTES = 1 << 16, /* the sizes come after the list of the user's groups */

    /* Untouched pages come in long runs, so in a large range the first pages of each stride stand for the others. */
    STRIDE_PAGES = 256,
    PROBED_PAGES = 32,
    LARGE_RANGE_PAGES = 4096,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t hf_monotonic_ns(void)
{
#ifdef __APPLE__
    /* The other counts whole microseconds there, so events that follow each other would share a time. */
    return read_clock(CLOCK_MONOTONIC_RAW);
#else
    return read_clock(CLOCK_MONOTONIC);
#endif
}

uint64_t hf_unix_ns(void)
{
    return read_clock(CLOCK_REALTIME);
}

uint64_t hf_process_cpu_ns(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

void hf_sleep_ms(unsigned milliseconds)
{
    struct timespec pause = {milliseconds / 1000, (long)(milliseconds % 1000) * 1000000};
    nanosleep(&pause, NULL);
}

void hf_yield_processor(void)
{
    sched_yield();
}

uint64_t hf_process_id(void)
{
    return (uint64_t)getpid();
}

uint64_t hf_parent_process_id(void)
{
    return (uint64_t)getppid();
}

#ifdef HF_USES_LINUX

/* This process's own, so a fork opens it anew. */
static hf_handle memory_status;

static const char *read_command_line(void)
{
    static char text[COMMAND_LINE_MAX_BYTES];
    hf_handle file = {0};
    size_t length = 0;
    if (!hf_handle_open("/proc/self/cmdline", HF_ACCESS_READ, &file))
        hf_handle_read(&file, NULL, text, sizeof text, &length);
    hf_handle_close(&file);
    for (size_t index = 0; index < length; index++) {
        if (text[index] == '\0')
            text[index] = ' ';
    }
    text[length ? length - 1 : 0] = '\0';
    return text;
}

hf_identity hf_own_identity(void)
{
    static char executable[PATH_MAX];
    static char host[HOST_MAX_BYTES];
    int saved_errno = errno;
    ssize_t length = readlink("/proc/self/exe", executable, sizeof executable - 1);
    executable[HF_MAX(length, 0)] = '\0';
    gethostname(host, sizeof host - 1);
    errno = saved_errno;
    return (hf_identity){executable, read_command_line(), host};
}

static uint64_t status_bytes(const char *text, const char *label)
{
    const char *line = strstr(text, label);
    return line ? strtoull(line + strlen(label), NULL, 10) * 1024 : 0;
}

/* getrusage has a peak too, but that includes the programs that ran before exec. */
hf_system_memory hf_platform_system_memory(void)
{
    static bool unavailable;
    static char text[STATUS_MAX_BYTES];
    if (!unavailable && !hf_handle_still_open(&memory_status))
        unavailable = hf_handle_open("/proc/self/status", HF_ACCESS_READ, &memory_status) != NULL;
    if (unavailable)
        return (hf_system_memory){0};

    int saved_errno = errno;
    ssize_t length = pread((int)memory_status.number, text, sizeof text - 1, 0);
    text[HF_MAX(length, 0)] = '\0';
    hf_system_memory memory = {
        status_bytes(text, "\nVmRSS:"),
        status_bytes(text, "\nVmHWM:"),
        status_bytes(text, "\nRssFile:") + status_bytes(text, "\nRssShmem:"),
        status_bytes(text, "\nVmStk:"),
    };
    errno = saved_errno;
    return memory;
}

static bool count_present_pages(const hf_handle *page_map, uint64_t page, uint64_t end, uint64_t *count)
{
    static uint64_t entries[STRIDE_PAGES];
    uint64_t most_read = end - page >= LARGE_RANGE_PAGES ? PROBED_PAGES : STRIDE_PAGES;
    for (; page < end; page += STRIDE_PAGES) {
        uint64_t offset = page * sizeof *entries;
        uint64_t pages = HF_MIN(end - page, (uint64_t)STRIDE_PAGES);
        size_t wanted = (size_t)HF_MIN(pages, most_read);
        size_t length = 0;
        if (hf_handle_read(page_map, &offset, entries, wanted * sizeof *entries, &length) ||
            length < wanted * sizeof *entries)
            return false;
        uint64_t present = 0;
        for (size_t index = 0; index < wanted; index++)
            present += entries[index] >> 63;
        *count += present * pages / HF_MAX(wanted, (size_t)1);
    }
    return true;
}

/* mincore would be quicker, but common seccomp filters kill for it. */
bool hf_platform_resident_in(uintptr_t start, uintptr_t end, uint64_t *bytes_out)
{
    uint64_t page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t pages = 0;
    hf_handle page_map = {0};
    bool is_known =
        start == end || (!hf_handle_open("/proc/self/pagemap", HF_ACCESS_READ, &page_map) &&
                         count_present_pages(&page_map, start / page_bytes, (end - 1) / page_bytes + 1, &pages));
    hf_handle_close(&page_map);
    if (is_known)
        *bytes_out = HF_MIN(pages * page_bytes, (uint64_t)(end - start));
    return is_known;
}

/* Linux then shows the process no memory. */
bool hf_platform_has_main_thread_exited(void)
{
    return hf_platform_system_memory().resident == 0 && memory_status.is_ours;
}

static void forget_parent(void)
{
    hf_handle_close(&memory_status);
}

#else

static char offered_executable[PATH_MAX];
static char offered_command_line[COMMAND_LINE_MAX_BYTES];

void hf_offer_identity(const char *executable, const char *command_line)
{
    snprintf(offered_executable, sizeof offered_executable, "%s", executable);
    snprintf(offered_command_line, sizeof offered_command_line, "%s", command_line);
}

hf_identity hf_own_identity(void)
{
    static char host[HOST_MAX_BYTES];
    int saved_errno = errno;
    gethostname(host, sizeof host - 1);
    errno = saved_errno;
#ifdef __APPLE__
    if (!offered_executable[0])
        return (hf_identity){hf_macos_executable(), "", host};
#endif
    return (hf_identity){offered_executable, offered_command_line, host};
}

hf_system_memory hf_platform_system_memory(void)
{
#ifdef __APPLE__
    return hf_macos_memory();
#else
    return (hf_system_memory){0};
#endif
}

bool hf_platform_resident_in(uintptr_t start, uintptr_t end, uint64_t *bytes_out)
{
    if (start == end)
        *bytes_out = 0;
    return start == end;
}

static pthread_key_t main_thread_key;
static bool has_main_thread_key;
static atomic_bool has_main_thread_exited;

static void on_end_of_main_thread(void *unused)
{
    (void)unused;
    has_main_thread_exited = true;
}

/* In a fork, the main thread is the one that forked. */
static void forget_parent(void)
{
    has_main_thread_exited = false;
    if (has_main_thread_key)
        pthread_setspecific(main_thread_key, &main_thread_key);
}

__attribute__((constructor)) static void watch_main_thread(void)
{
    has_main_thread_key = pthread_key_create(&main_thread_key, on_end_of_main_thread) == 0;
    forget_parent();
}

bool hf_platform_has_main_thread_exited(void)
{
    return has_main_thread_exited;
}

#endif

uint64_t hf_process_limit(hf_resource limit)
{
    struct rlimit found = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(limit == HF_LIMIT_FILE_SIZE ? RLIMIT_FSIZE : RLIMIT_AS, &found);
    return found.rlim_cur == RLIM_INFINITY ? UINT64_MAX : found.rlim_cur;
}

bool hf_platform_is_mapped(uintptr_t address)
{
    int saved_errno = errno;
    bool is_mapped = msync((void *)(address - address % (size_t)sysconf(_SC_PAGESIZE)), 1, MS_ASYNC) == 0;
    errno = saved_errno;
    return is_mapped;
}

size_t hf_malloc_block_bytes(uintptr_t address)
{
#ifdef __linux__
    return malloc_usable_size((void *)address);
#elif defined(__APPLE__)
    return hf_macos_block_bytes(address);
#else
    (void)address;
    return 0;
#endif
}

const char *hf_environment(const char *name)
{
    /* A set-user-id program must not write to a path that its caller chose. */
    return getuid() == geteuid() && getgid() == getegid() ? getenv(name) : NULL;
}

bool hf_environment_set(const char *name, const char *value)
{
    int saved_errno = errno;
    int result = value ? setenv(name, value, 1) : unsetenv(name);
    errno = saved_errno;
    return result == 0;
}

void hf_platform_lock(void)
{
    pthread_mutex_lock(&lock);
}

void hf_platform_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static void (*child_handlers[24])(void);
static size_t child_handler_count;
static uint64_t fork_count;

static void prepare_fork(void)
{
    hf_platform_lock();
    fork_count++;
}

uint64_t hf_platform_fork_count(void)
{
    return fork_count;
}

static void run_child_handlers(void)
{
    for (size_t index = 0; index < child_handler_count; index++)
        child_handlers[index]();
    forget_parent();
    hf_platform_unlock();
}

void hf_platform_on_fork(void (*in_child)(void))
{
    for (size_t index = 0; index < child_handler_count; index++) {
        if (child_handlers[index] == in_child)
            return;
    }
    if (child_handler_count == 0)
        pthread_atfork(prepare_fork, hf_platform_unlock, run_child_handlers);
    if (child_handler_count < HF_COUNT(child_handlers))
        child_handlers[child_handler_count++] = in_child;
}

void *hf_platform_shared_memory(size_t bytes)
{
    int saved_errno = errno;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    errno = saved_errno;
    return memory == MAP_FAILED ? NULL : memory;
}

void hf_platform_free_shared_memory(void *memory, size_t bytes)
{
    if (memory)
        munmap(memory, bytes);
}

hf_function hf_platform_find_function(const char *name)
{
    int saved_errno = errno;
    hf_function function = (hf_function)dlsym(RTLD_DEFAULT, name);
    if (!function)
        dlerror();
    errno = saved_errno;
    return function;
}

const char *hf_platform_function_name(uintptr_t address)
{
    Dl_info found;
    return dladdr((void *)address, &found) ? found.dli_sname : NULL;
}

#ifdef HF_USES_LINUX

bool hf_platform_patch_code(hf_function function, const void *bytes, size_t length)
{
    int saved_errno = errno;
    char *code = (char *)function;
    size_t offset = (uintptr_t)code % (size_t)sysconf(_SC_PAGESIZE);
    /* Other threads may be running in the same page, so it stays executable throughout. */
    bool writable = mprotect(code - offset, offset + length, PROT_READ | PROT_WRITE | PROT_EXEC) == 0;
    if (writable) {
        memcpy(code, bytes, length);
        mprotect(code - offset, offset + length, PROT_READ | PROT_EXEC);
    }
    errno = saved_errno;
    return writable;
}

#else

bool hf_platform_patch_code(hf_function function, const void *bytes, size_t length)
{
    (void)function;
    (void)bytes;
    (void)length;
    return false;
}

#endif

#include "core/confinement.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/compiler.h"
#include "core/process_copy.h"

enum {
    PATH_BYTES = 1024,
    TEXT_BYTES = 8192,
};

/* The files of one version of control groups. Page cache counts as used, but gives way. */
typedef struct {
    const char *line; /* what precedes the process's group in /proc/self/cgroup */
    const char *mount;
    const char *limit;
    const char *usage;
    const char *cache[2];
} hierarchy;

static const hierarchy hierarchies[] = {
    {"\n0::", "/sys/fs/cgroup", "memory.max", "memory.current", {"\nactive_file ", "\ninactive_file "}},
    {":memory:",
     "/sys/fs/cgroup/memory",
     "memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {"\ntotal_active_file ", "\ntotal_inactive_file "}},
};

/* A newline is put first, so that every line follows one. */
static void read_text(const char *folder, const char *name, char text[TEXT_BYTES])
{
    char path[PATH_BYTES + 32];
    hf_handle file = {0};
    size_t length = 0;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (!hf_handle_open(path, HF_ACCESS_READ, &file))
        hf_handle_read(&file, NULL, text + 1, TEXT_BYTES - 2, &length);
    hf_handle_close(&file);
    text[0] = '\n';
    text[1 + length] = '\0';
}

static uint64_t number_after(const char *text, const char *label, uint64_t otherwise)
{
    const char *found = strstr(text, label);
    if (!found)
        return otherwise;
    char *end;
    uint64_t number = strtoull(found + strlen(label), &end, 10);
    return end > found + strlen(label) ? number : otherwise;
}

static uint64_t headroom_of_group(const hierarchy *files, const char *folder, uint64_t at_most)
{
    char text[TEXT_BYTES];
    read_text(folder, files->limit, text);
    uint64_t limit = number_after(text, "\n", UINT64_MAX);
    if (limit >= INT64_MAX / 2)
        return at_most;
    read_text(folder, files->usage, text);
    uint64_t used = number_after(text, "\n", 0);
    read_text(folder, "memory.stat", text);
    uint64_t room = limit + number_after(text, files->cache[0], 0) + number_after(text, files->cache[1], 0);
    return HF_MIN(room - HF_MIN(room, used), at_most);
}

/* A limit may be on any group above ours. In a container, the mount itself is often our group. */
static uint64_t headroom_in(const hierarchy *files, const char *groups, uint64_t headroom)
{
    const char *line = strstr(groups, files->line);
    if (!line)
        return headroom;
    const char *group = line + strlen(files->line);
    char folder[PATH_BYTES];
    snprintf(folder, sizeof folder, "%s%.*s", files->mount, (int)strcspn(group, "\n"), group);
    while (strlen(folder) >= strlen(files->mount)) {
        headroom = headroom_of_group(files, folder, headroom);
        *strrchr(folder, '/') = '\0';
    }
    return headroom;
}

uint64_t hf_memory_headroom(void)
{
    const uint64_t kibibyte = 1024;
    char text[TEXT_BYTES];
    read_text("/proc", "meminfo", text);
    uint64_t available = number_after(text, "\nMemAvailable:", UINT32_MAX) + number_after(text, "\nSwapFree:", 0);
    uint64_t headroom = available * kibibyte;
    read_text("/proc/self", "cgroup", text);
    for (size_t index = 0; index < HF_COUNT(hierarchies); index++)
        headroom = headroom_in(&hierarchies[index], text, headroom);
    return headroom;
}

/* Before Linux 5.9 it is known only whether there are any. */
static uint64_t count_filters(void)
{
    if (prctl(PR_GET_SECCOMP, 0, 0, 0, 0) <= 0)
        return 0;
    char text[TEXT_BYTES];
    read_text("/proc/thread-self", "status", text);
    return number_after(text, "\nSeccomp_filters:", 1);
}

static bool survives(void (*attempt)(void *unused))
{
    if (!hf_process_copy_start((hf_copy_task){.work = attempt}))
        return false;
    hf_process_copy_release();
    return hf_process_copy_fatal_signal() == 0;
}

bool hf_system_call_is_safe(hf_call_verdict *verdict, void (*attempt)(void *unused))
{
    uint64_t filters = count_filters();
    if (!verdict->is_known)
        *verdict = (hf_call_verdict){true, filters == 0 || survives(attempt), filters};
    return verdict->is_safe && filters == verdict->filters;
}

#include "os/mappings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/compiler.h"

#define PAGE_IN_MEMORY_OR_SWAP (UINT64_C(3) << 62)

/* It lies inside a mapping and is listed as swapped out, but reading it faults. glibc 2.42 ends stacks with one. */
#define PAGE_IS_GUARD (UINT64_C(1) << 58)

enum {
    BATCH_PAGES = 512,
    KEPT_LINE_BYTES = 128, /* enough for all but a file's name */
    MAX_UNLISTED_BYTES = 1 << 30,
};

typedef struct {
    uintptr_t start;
    uintptr_t end;
    int protection;
    bool is_anonymous; /* and private */
} mapping;

typedef struct {
    int descriptor;
    char bytes[1024];
    size_t next;
    size_t length;
} mapping_list;

static mapping_list open_list(void)
{
    return (mapping_list){.descriptor = open("/proc/self/maps", O_RDONLY | O_CLOEXEC)};
}

static bool read_line(mapping_list *list, char *line)
{
    for (size_t kept = 0;;) {
        if (list->next == list->length) {
            ssize_t length = read(list->descriptor, list->bytes, sizeof list->bytes);
            if (length <= 0)
                return false;
            list->next = 0;
            list->length = (size_t)length;
        }
        char byte = list->bytes[list->next++];
        line[kept] = '\0';
        if (byte == '\n')
            return true;
        if (kept + 1 < KEPT_LINE_BYTES)
            line[kept++] = byte;
    }
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static bool next_mapping(mapping_list *list, mapping *found)
{
    char line[KEPT_LINE_BYTES] = "";
    if (!read_line(list, line))
        return false;
    char *rest;
    found->start = (uintptr_t)strtoull(line, &rest, 16);
    found->end = (uintptr_t)strtoull(rest + 1, &rest, 16);
    found->protection =
        (rest[1] == 'r' ? PROT_READ : 0) | (rest[2] == 'w' ? PROT_WRITE : 0) | (rest[3] == 'x' ? PROT_EXEC : 0);
    found->is_anonymous = rest[4] == 'p' && strstr(rest, " 00:00 0 ") && !strstr(rest, "[stack");
    return true;
}

/* Without the kernel's list of pages, all are read, unless they are so many that most must be untouched. */
static void visit_touched(int page_list, mapping whole, hf_range_visitor visit, void *context)
{
    uintptr_t page_bytes = (uintptr_t)sysconf(_SC_PAGESIZE);
    for (uintptr_t start = whole.start, pages; start < whole.end; start += pages * page_bytes) {
        uint64_t entries[BATCH_PAGES];
        pages = HF_MIN((whole.end - start) / page_bytes, (uintptr_t)BATCH_PAGES);
        size_t length = pages * sizeof *entries;
        if (pread(page_list, entries, length, (off_t)(start / page_bytes * sizeof *entries)) != (ssize_t)length)
            memset(entries, whole.end - whole.start > MAX_UNLISTED_BYTES ? 0 : 0x80, length);
        for (uintptr_t page = 0; page < pages; page++) {
            if ((entries[page] & PAGE_IN_MEMORY_OR_SWAP) && !(entries[page] & PAGE_IS_GUARD))
                visit(context, start + page * page_bytes, start + (page + 1) * page_bytes, whole.end);
        }
    }
}

/* Neighbours are joined, as a block may lie across two. */
static void visit_list(mapping_list *list, int page_list, hf_range_visitor visit, void *context)
{
    mapping joined = {0};
    for (mapping next; next_mapping(list, &next);) {
        if (!next.is_anonymous || next.protection != (PROT_READ | PROT_WRITE) || next.end <= joined.end)
            continue;
        if (next.start > joined.end) {
            visit_touched(page_list, joined, visit, context);
            joined.start = next.start;
        }
        joined.end = next.end;
    }
    visit_touched(page_list, joined, visit, context);
}

void hf_each_anonymous_range(hf_range_visitor visit, void *context)
{
    int saved_errno = errno;
    mapping_list list = open_list();
    if (list.descriptor >= 0) {
        int page_list = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
        visit_list(&list, page_list, visit, context);
        if (page_list >= 0)
            close(page_list);
        close(list.descriptor);
    }
    errno = saved_errno;
}

/* PROT_NONE if it is unknown. */
static int protection_at(uintptr_t address)
{
    mapping_list list = open_list();
    if (list.descriptor < 0)
        return PROT_NONE;
    int protection = PROT_NONE;
    for (mapping next; next_mapping(&list, &next) && next.start <= address;)
        protection = address < next.end ? next.protection : PROT_NONE;
    close(list.descriptor);
    return protection;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the atomic store writes to it. */
bool hf_patch_word(uintptr_t *slot, uintptr_t value)
{
    int saved_errno = errno;
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    char *page = (char *)slot - (uintptr_t)slot % page_bytes;
    int protection = protection_at((uintptr_t)slot);
    bool writable = protection != PROT_NONE && mprotect(page, page_bytes, protection | PROT_WRITE) == 0;
    if (writable) {
        __atomic_store_n(slot, value, __ATOMIC_RELEASE);
        mprotect(page, page_bytes, protection);
    }
    errno = saved_errno;
    return writable;
}

#include "os/mappings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/system.h"

#ifdef HF_USES_LINUX

#define PAGE_IS_IN_MEMORY (UINT64_C(1) << 63)
#define PAGE_IS_OF_FILE (UINT64_C(1) << 61)

/* Or it is a guard, which lies inside a mapping and faults when it is read. Not every Linux tells the two apart. */
#define PAGE_IS_SWAPPED (UINT64_C(1) << 62)

enum {
    BATCH_PAGES = 512,
    MAX_STATIC_DATA_BYTES = 64 << 20, /* in one mapping */
    KEPT_LINE_BYTES = 128,            /* enough for all but a file's name */
};

typedef struct {
    uintptr_t start;
    uintptr_t end;
    int protection;
    bool is_anonymous; /* and private */
    bool is_of_file;   /* and private */
} mapping;

typedef struct {
    int descriptor;
    char bytes[1024];
    size_t next;
    size_t length;
} mapping_list;

typedef struct {
    int descriptor;
    uintptr_t page_bytes;
    uintptr_t first; /* the number of the page that `entries` begins with */
    size_t count;
    uint64_t entries[BATCH_PAGES];
} page_list;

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
    found->is_of_file = rest[4] == 'p' && !strstr(rest, " 00:00 0 ");
    return true;
}

/* The first page from `start` on that has one of these flags, or `end`; 0 if the list cannot be read. */
static uintptr_t find_page(page_list *pages, uintptr_t start, uintptr_t end, uint64_t flags)
{
    for (uintptr_t page = start / pages->page_bytes; page < end / pages->page_bytes; page++) {
        if (page - pages->first >= pages->count) {
            ssize_t length =
                pread(pages->descriptor, pages->entries, sizeof pages->entries, (off_t)(page * sizeof *pages->entries));
            if (length < (ssize_t)sizeof *pages->entries)
                return 0;
            pages->first = page;
            pages->count = (size_t)length / sizeof *pages->entries;
        }
        if (pages->entries[page - pages->first] & flags)
            return page * pages->page_bytes;
    }
    return end;
}

static void visit_resident(page_list *pages, mapping whole, hf_range_visitor visit, void *context)
{
    for (uintptr_t page = whole.start, limit = 0; page < whole.end; page += pages->page_bytes) {
        page = find_page(pages, page, whole.end, PAGE_IS_IN_MEMORY);
        if (page && page >= limit)
            limit = find_page(pages, page, whole.end, PAGE_IS_SWAPPED);
        if (!page || !limit)
            return;
        if (page < limit)
            visit(context, page, page + pages->page_bytes, limit);
    }
}

/* Neighbours are joined, as a block may lie across two. */
static void visit_list(mapping_list *list, page_list *pages, hf_range_visitor visit, void *context)
{
    mapping joined = {0};
    for (mapping next; next_mapping(list, &next);) {
        if (!next.is_anonymous || next.protection != (PROT_READ | PROT_WRITE) || next.end <= joined.end)
            continue;
        if (next.start > joined.end) {
            visit_resident(pages, joined, visit, context);
            joined.start = next.start;
        }
        joined.end = next.end;
    }
    visit_resident(pages, joined, visit, context);
}

void hf_each_anonymous_range(hf_range_visitor visit, void *context)
{
    int saved_errno = errno;
    mapping_list list = open_list();
    if (list.descriptor >= 0) {
        page_list pages = {open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC), (uintptr_t)sysconf(_SC_PAGESIZE)};
        if (pages.descriptor >= 0) {
            visit_list(&list, &pages, visit, context);
            close(pages.descriptor);
        }
        close(list.descriptor);
    }
    errno = saved_errno;
}

static uint64_t changed_bytes(page_list *pages, mapping whole)
{
    uint64_t bytes = 0;
    for (uintptr_t page = whole.start;
         (page = find_page(pages, page, whole.end, PAGE_IS_IN_MEMORY)) != 0 && page < whole.end;
         page += pages->page_bytes) {
        if (!(pages->entries[page / pages->page_bytes - pages->first] & PAGE_IS_OF_FILE))
            bytes += pages->page_bytes;
    }
    return bytes;
}

uint64_t hf_static_data_bytes(void)
{
    int saved_errno = errno;
    uint64_t bytes = 0;
    mapping_list list = open_list();
    page_list pages = {open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC), (uintptr_t)sysconf(_SC_PAGESIZE)};
    for (mapping next; list.descriptor >= 0 && pages.descriptor >= 0 && next_mapping(&list, &next);) {
        if (next.is_of_file && !(next.protection & PROT_EXEC) && next.end - next.start <= MAX_STATIC_DATA_BYTES)
            bytes += changed_bytes(&pages, next);
    }
    if (pages.descriptor >= 0)
        close(pages.descriptor);
    if (list.descriptor >= 0)
        close(list.descriptor);
    errno = saved_errno;
    return bytes;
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

#else

void hf_each_anonymous_range(hf_range_visitor visit, void *context)
{
    (void)visit;
    (void)context;
}

uint64_t hf_static_data_bytes(void)
{
    return 0;
}

/* POSIX does not tell a page's protection, which could then not be put back. */
bool hf_patch_word(uintptr_t *slot, uintptr_t value)
{
    (void)slot;
    (void)value;
    return false;
}

#endif

/* NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes to it. */
uintptr_t hf_exchange_word_if(uintptr_t *word, uintptr_t expected, uintptr_t value)
{
    return __sync_val_compare_and_swap(word, expected, value);
}

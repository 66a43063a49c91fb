#include "capture/attach/process_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "capture/attach/linux/elf_image.h"
#include "capture/attach/linux/process_status.h"
#include "os/os.h"

#define PAGE_IN_MEMORY_OR_SWAP (UINT64_C(3) << 62)

enum {
    BATCH_PAGES = 4096,
};

typedef struct {
    uintptr_t start;
    uintptr_t end;
    uint64_t offset;
    uint64_t inode; /* 0 without a file */
    bool is_private_and_readable;
    bool is_code;
    const char *path;
} mapping;

typedef struct {
    hf_buffer text;
    hf_vector(mapping) mappings;
    hf_u64_vector code_inodes;
    bool with_anonymous;
} memory_map;

void hf_process_memory_deinit(hf_process_memory *memory)
{
    hf_arena_deinit(&memory->glimpses);
    if (memory->copy.text)
        munmap((void *)memory->copy.text, memory->copy.length);
    *memory = (hf_process_memory){.pid = memory->pid};
}

static bool read_remote(int pid, uintptr_t address, void *bytes, size_t length)
{
    struct iovec local = {bytes, length};
    struct iovec remote = {(void *)address, length};
    errno = 0;
    return process_vm_readv(pid, &local, 1, &remote, 1, 0) == (ssize_t)length;
}

static const void *glimpse(void *context, uintptr_t address, size_t length)
{
    hf_process_memory *memory = context;
    void *bytes = hf_arena_allocate(&memory->glimpses, 1, length);
    return bytes && read_remote(memory->pid, address, bytes, length) ? bytes : NULL;
}

hf_address_space hf_process_memory_space(hf_process_memory *memory)
{
    return (hf_address_space){glimpse, memory};
}

static int open_entry(int pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static hf_error *read_entry(int pid, const char *name, hf_buffer *contents)
{
    int descriptor = open_entry(pid, name);
    if (descriptor < 0)
        return hf_tracee_refusal(pid, errno);
    contents->length = 0;
    hf_handle_read_rest(&(hf_handle){.number = descriptor}, contents);
    close(descriptor);
    hf_buffer_text(contents);
    return hf_buffer_error(contents);
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static mapping parse_mapping(const char *line)
{
    hf_slice rest = hf_slice_of(line);
    char *dash;
    mapping parsed = {.start = strtoull(hf_slice_take_word(&rest).text, &dash, 16)};
    parsed.end = strtoull(dash + 1, NULL, 16);
    const char *permissions = hf_slice_take_word(&rest).text;
    parsed.is_private_and_readable = permissions[0] == 'r' && permissions[3] == 'p';
    parsed.is_code = permissions[2] == 'x';
    parsed.offset = strtoull(hf_slice_take_word(&rest).text, NULL, 16);
    hf_slice_take_word(&rest);
    parsed.inode = strtoull(hf_slice_take_word(&rest).text, NULL, 10);
    parsed.path = hf_slice_trim(rest).text;
    return parsed;
}

static hf_error *read_map(int pid, memory_map *map)
{
    HF_TRY(read_entry(pid, "maps", &map->text));
    char *rest = (char *)map->text.bytes;
    for (const char *line; (line = strsep(&rest, "\n")) && line[0];) {
        mapping parsed = parse_mapping(line);
        HF_TRY(hf_vector_push(&map->mappings, parsed));
        if (parsed.is_code && parsed.inode)
            HF_TRY(hf_vector_push(&map->code_inodes, parsed.inode));
    }
    return map->mappings.count ? NULL : hf_tracee_refusal(pid, ESRCH);
}

static bool is_of_program_file(const memory_map *map, const mapping *candidate)
{
    for (size_t index = 0; candidate->inode && index < map->code_inodes.count; index++) {
        if (map->code_inodes.items[index] == candidate->inode)
            return true;
    }
    return false;
}

/* Code is read from its file, and the walk never looks into a mapped file of data. */
static bool is_wanted(const memory_map *map, const mapping *candidate)
{
    if (!candidate->is_private_and_readable)
        return false;
    if (!candidate->inode || hf_slice_starts_with(hf_slice_of(candidate->path), "/anon_hugepage"))
        return map->with_anonymous && !hf_slice_starts_with(hf_slice_of(candidate->path), "[v");
    return is_of_program_file(map, candidate) && (!candidate->is_code || candidate->offset == 0);
}

/* Pages that the process never touched are zeros in the copy too. Without the kernel's list, all are read. */
static hf_error *copy_batch(int pid, int page_list, uintptr_t start, size_t pages, char *bytes)
{
    size_t page_bytes = (size_t)getpagesize();
    uint64_t entries[BATCH_PAGES];
    size_t list_bytes = pages * sizeof *entries;
    if (pread(page_list, entries, list_bytes, (off_t)(start / page_bytes * sizeof *entries)) != (ssize_t)list_bytes)
        memset(entries, 0xff, list_bytes);

    for (size_t first = 0, end = 0; first < pages; first = ++end) {
        while (end < pages && entries[end] & PAGE_IN_MEMORY_OR_SWAP)
            end++;
        size_t offset = first * page_bytes;
        bool is_read = end == first || read_remote(pid, start + offset, bytes + offset, (end - first) * page_bytes);
        if (!is_read && errno != 0 && errno != EFAULT)
            return hf_tracee_refusal(pid, errno);
    }
    return NULL;
}

static hf_error *copy_mappings(hf_process_memory *memory, const memory_map *map, int page_list, hf_image *image)
{
    size_t page_bytes = (size_t)getpagesize();
    char *bytes = (char *)memory->copy.text;
    for (size_t index = 0; index < map->mappings.count; index++) {
        const mapping *source = &map->mappings.items[index];
        if (!is_wanted(map, source))
            continue;
        HF_TRY(hf_image_add_memory(image, (hf_memory_range){source->start, source->end, bytes}));
        for (uintptr_t start = source->start; start < source->end;) {
            size_t pages = HF_MIN((source->end - start) / page_bytes, (size_t)BATCH_PAGES);
            HF_TRY(copy_batch(memory->pid, source->inode ? -1 : page_list, start, pages, bytes));
            start += pages * page_bytes;
            bytes += pages * page_bytes;
        }
    }
    return NULL;
}

static hf_error *copy_memory(hf_process_memory *memory, memory_map *map, hf_image *image)
{
    image->copied.count = 0;
    hf_process_memory_deinit(memory);
    HF_TRY(read_map(memory->pid, map));
    size_t length = (size_t)getpagesize();
    for (size_t index = 0; index < map->mappings.count; index++) {
        const mapping *source = &map->mappings.items[index];
        length += is_wanted(map, source) ? source->end - source->start : 0;
    }
    void *copy = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (copy == MAP_FAILED)
        return &hf_out_of_memory;
    memory->copy = (hf_slice){copy, length};

    int page_list = open_entry(memory->pid, "pagemap");
    hf_error *error = copy_mappings(memory, map, page_list, image);
    if (page_list >= 0)
        close(page_list);
    image->resident_bytes = hf_process_status(memory->pid, "VmRSS:") * 1024;
    return error;
}

static hf_error *describe(int pid, memory_map *map, hf_image *image)
{
    image->pid = (uint64_t)pid;
    for (size_t index = 0; index < map->mappings.count; index++) {
        const mapping *source = &map->mappings.items[index];
        if (source->offset == 0 && is_of_program_file(map, source))
            HF_TRY(hf_image_add_file(image, source->start, source->path));
    }
    hf_buffer *text = &map->text;
    HF_TRY(read_entry(pid, "auxv", text));
    hf_image_read_auxiliary_vector(image, hf_cursor_over(text->bytes, text->length, 0));

    HF_TRY(read_entry(pid, "cmdline", text));
    for (size_t index = 0; index + 1 < text->length; index++)
        text->bytes[index] = text->bytes[index] ? text->bytes[index] : ' ';
    image->command_line = hf_arena_duplicate(&image->texts, (const char *)text->bytes, text->length);
    return image->command_line ? NULL : &hf_out_of_memory;
}

static void memory_map_deinit(memory_map *map)
{
    hf_buffer_deinit(&map->text);
    hf_vector_deinit(&map->mappings);
    hf_vector_deinit(&map->code_inodes);
}

hf_error *hf_process_memory_copy_files(hf_process_memory *memory, hf_image *image, hf_symbols *symbols)
{
    memory_map map = {0};
    hf_error *error = copy_memory(memory, &map, image);
    if (!error)
        error = describe(memory->pid, &map, image);
    memory_map_deinit(&map);
    HF_TRY(error);

    char executable[64];
    char root[64];
    snprintf(executable, sizeof executable, "/proc/%d/exe", memory->pid);
    snprintf(root, sizeof root, "/proc/%d/root", memory->pid);
    return hf_image_load_files(image, executable, root, symbols);
}

hf_error *hf_process_memory_copy_all(hf_process_memory *memory, hf_image *image)
{
    memory_map map = {.with_anonymous = true};
    hf_error *error = copy_memory(memory, &map, image);
    memory_map_deinit(&map);
    return error;
}

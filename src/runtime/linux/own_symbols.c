/* The symbols of this process, from the list of loaded files that the dynamic linker keeps for debuggers.
 *
 * A file's full table also names its static variables, but is only on disk, and may be stripped, replaced or deleted.
 * The table of exported symbols is in memory, and serves then. */
#include "runtime/linux/own_symbols.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *path;
    uintptr_t bias;
    const ElfW(Dyn) * dynamic; /* NULL in a static executable */
    bool is_executable;
    uintptr_t thread_locals; /* 0 to leave those out */
} loaded_file;

typedef struct {
    const ElfW(Sym) * entries;
    size_t count;
    const char *names;
    size_t names_bytes;
} symbol_table;

static hf_error *add_table(hf_symbols *symbols, symbol_table table, const loaded_file *file)
{
    for (const ElfW(Sym) *entry = table.entries; entry < table.entries + table.count; entry++) {
        unsigned type = ELF64_ST_TYPE(entry->st_info);
        bool has_address =
            entry->st_shndx != SHN_UNDEF && entry->st_shndx != SHN_ABS &&
            (type == STT_FUNC || type == STT_OBJECT || type == STT_NOTYPE || (type == STT_TLS && file->thread_locals));
        if (!has_address || entry->st_name == 0 || entry->st_name >= table.names_bytes)
            continue;
        const char *name = table.names + entry->st_name;
        uintptr_t base = type == STT_TLS ? file->thread_locals : file->bias;
        HF_TRY(hf_symbols_add(symbols, name, strnlen(name, table.names_bytes - entry->st_name), base + entry->st_value,
                              entry->st_size));
    }
    return NULL;
}

static uintptr_t dynamic_value(const loaded_file *file, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = file->dynamic; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    }
    return 0;
}

/* glibc relocates these entries in place; musl does not, nor does anyone for the kernel's own library. */
static const void *dynamic_pointer(const loaded_file *file, ElfW(Sxword) tag)
{
    uintptr_t value = dynamic_value(file, tag);
    return (const void *)(value && value < file->bias ? value + file->bias : value);
}

/* Only the hash tables tell how many symbols there are. */
static size_t exported_count(const loaded_file *file)
{
    const uint32_t *classic = dynamic_pointer(file, DT_HASH);
    const uint32_t *gnu = dynamic_pointer(file, DT_GNU_HASH);
    if (!gnu)
        return classic ? classic[1] : 0;

    uint32_t bucket_count = gnu[0];
    uint32_t first_hashed = gnu[1];
    const uint32_t *buckets = gnu + 4 + gnu[2] * (sizeof(ElfW(Addr)) / sizeof *gnu);
    uint32_t last = 0;
    for (uint32_t bucket = 0; bucket < bucket_count; bucket++)
        last = HF_MAX(last, buckets[bucket]);
    if (last < first_hashed)
        return first_hashed;

    const uint32_t *chains = buckets + bucket_count;
    while (!(chains[last - first_hashed] & 1))
        last++;
    return (size_t)last + 1;
}

static symbol_table exported_table(const loaded_file *file)
{
    return (symbol_table){dynamic_pointer(file, DT_SYMTAB), exported_count(file), dynamic_pointer(file, DT_STRTAB),
                          dynamic_value(file, DT_STRSZ)};
}

static bool lies_within(size_t file_bytes, uint64_t offset, uint64_t bytes)
{
    return offset <= file_bytes && bytes <= file_bytes - offset;
}

/* A library on disk is the loaded one if it exports the same symbols at the same addresses. */
static bool exports_match(const loaded_file *file, const uint8_t *bytes, const ElfW(Shdr) * section)
{
    symbol_table loaded = exported_table(file);
    return section->sh_size == loaded.count * sizeof *loaded.entries && loaded.entries &&
           memcmp(bytes + section->sh_offset, loaded.entries, section->sh_size) == 0;
}

/* Empty if the file has none that can be trusted. */
static symbol_table full_table(const loaded_file *file, const uint8_t *bytes, size_t size)
{
    const symbol_table none = {0};
    const ElfW(Ehdr) *header = (const void *)bytes;
    if (size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        !lies_within(size, header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr))))
        return none;

    const ElfW(Shdr) *sections = (const void *)(bytes + header->e_shoff);
    const ElfW(Shdr) *full = NULL;
    const ElfW(Shdr) *exported = NULL;
    for (const ElfW(Shdr) *section = sections; section < sections + header->e_shnum; section++) {
        bool is_sound = lies_within(size, section->sh_offset, section->sh_size) && section->sh_link < header->e_shnum;
        full = is_sound && section->sh_type == SHT_SYMTAB ? section : full;
        exported = is_sound && section->sh_type == SHT_DYNSYM ? section : exported;
    }
    if (!full || !(file->is_executable || (exported && exports_match(file, bytes, exported))))
        return none;

    const ElfW(Shdr) *names = &sections[full->sh_link];
    if (!lies_within(size, names->sh_offset, names->sh_size))
        return none;
    return (symbol_table){(const void *)(bytes + full->sh_offset), full->sh_size / sizeof(ElfW(Sym)),
                          (const char *)bytes + names->sh_offset, names->sh_size};
}

static void *map_file(const char *path, size_t *size_out)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return MAP_FAILED;

    struct stat status;
    *size_out = fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = mmap(NULL, *size_out, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    return bytes;
}

static hf_error *add_file(hf_symbols *symbols, const loaded_file *file)
{
    size_t size = 0;
    void *bytes = map_file(file->path, &size);
    if (bytes == MAP_FAILED)
        return add_table(symbols, exported_table(file), file);

    symbol_table full = full_table(file, bytes, size);
    hf_error *error = add_table(symbols, full.count ? full : exported_table(file), file);
    munmap(bytes, size);
    return error;
}

static loaded_file own_executable(void)
{
    /* Without a base, the dynamic linker is absent or was itself run as the program, and is what that path names. */
    loaded_file file = {.path = "/proc/self/exe", .is_executable = getauxval(AT_BASE) != 0};
    const ElfW(Phdr) *headers = (const void *)getauxval(AT_PHDR);
    const ElfW(Phdr) *dynamic = NULL;
    for (const ElfW(Phdr) *header = headers; header < headers + getauxval(AT_PHNUM); header++) {
        if (header->p_type == PT_PHDR)
            file.bias = (uintptr_t)headers - header->p_vaddr;
        else if (header->p_type == PT_DYNAMIC)
            dynamic = header;
    }
    bool is_placed = file.bias || file.is_executable;
    file.dynamic = dynamic && is_placed ? (const void *)(file.bias + dynamic->p_vaddr) : NULL;
    file.is_executable |= !dynamic;
    return file;
}

hf_error *hf_symbols_load_own(hf_symbols *symbols)
{
    loaded_file executable = own_executable();
    HF_TRY(add_file(symbols, &executable));

    const struct r_debug *debug = (const void *)dynamic_value(&executable, DT_DEBUG);
    for (const struct link_map *map = debug ? debug->r_map : NULL; map; map = map->l_next) {
        if (map->l_ld != executable.dynamic)
            HF_TRY(add_file(symbols, &(loaded_file){map->l_name, map->l_addr, map->l_ld, false}));
    }
    return hf_symbols_sort(symbols);
}

/* The executable comes first. */
static int note_thread_locals(struct dl_phdr_info *info, size_t size, void *executable)
{
    (void)size;
    ((loaded_file *)executable)->thread_locals = (uintptr_t)info->dlpi_tls_data;
    return 1;
}

hf_error *hf_symbols_load_executable(hf_symbols *symbols)
{
    loaded_file executable = own_executable();
    dl_iterate_phdr(note_thread_locals, &executable);
    HF_TRY(add_file(symbols, &executable));
    return hf_symbols_sort(symbols);
}

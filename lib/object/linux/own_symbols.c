/* The symbols of this process, from the list of loaded files that the dynamic linker keeps for debuggers.
 *
 * A file's full table also names its static variables, but is only on disk, and may be stripped, replaced or deleted.
 * The table of exported symbols is in memory, and serves then. */
#include "object/linux/own_symbols.h"

#include <sys/auxv.h>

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
    if (!table.entries || !table.names)
        return NULL;
    for (const ElfW(Sym) *entry = table.entries; entry < table.entries + table.count; entry++) {
        unsigned type = ELF64_ST_TYPE(entry->st_info);
        bool has_address =
            entry->st_shndx != SHN_UNDEF && entry->st_shndx != SHN_ABS &&
            (type == STT_FUNC || type == STT_OBJECT || type == STT_NOTYPE || (type == STT_TLS && file->thread_locals));
        if (!has_address || entry->st_name == 0 || entry->st_name >= table.names_bytes)
            continue;
        const char *name = table.names + entry->st_name;
        /* Some processors' assemblers mark where code and data begin, with names such as $x and $d. */
        if (name[0] == '$' && type == STT_NOTYPE)
            continue;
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

/* Empty if the file has no section of that type. */
static symbol_table stored_table(hf_elf_file stored, unsigned type)
{
    for (size_t section = 0; section < stored.section_count; section++) {
        if (stored.sections[section].sh_type != type)
            continue;
        hf_slice entries = hf_elf_file_contents(stored, section);
        if ((uintptr_t)entries.text % _Alignof(ElfW(Sym)) != 0)
            continue;
        hf_slice names = hf_elf_file_contents(stored, stored.sections[section].sh_link);
        return (symbol_table){(const void *)entries.text, entries.length / sizeof(ElfW(Sym)), names.text, names.length};
    }
    return (symbol_table){0};
}

static bool have_same_entries(symbol_table first, symbol_table second)
{
    return first.entries && second.entries && first.count > 0 && first.count == second.count &&
           memcmp(first.entries, second.entries, first.count * sizeof *first.entries) == 0;
}

static hf_error *add_file(hf_symbols *symbols, const loaded_file *file)
{
    hf_elf_file stored = hf_elf_file_map(file->path);
    symbol_table full = stored_table(stored, SHT_SYMTAB);
    symbol_table exported = exported_table(file);

    /* A library on disk is the loaded one if it exports the same symbols at the same addresses. */
    bool is_usable =
        full.count > 0 && (file->is_executable || have_same_entries(stored_table(stored, SHT_DYNSYM), exported));
    hf_error *error = add_table(symbols, is_usable ? full : exported, file);
    hf_elf_file_unmap(stored);
    return error;
}

hf_error *hf_symbols_add_stored(hf_symbols *symbols, hf_elf_file stored, uintptr_t bias)
{
    symbol_table full = stored_table(stored, SHT_SYMTAB);
    return add_table(symbols, full.count > 0 ? full : stored_table(stored, SHT_DYNSYM), &(loaded_file){.bias = bias});
}

static loaded_file own_executable(void)
{
    /* Without a base, the dynamic linker is absent or was itself run as the program, and is what that path names. */
    loaded_file file = {.path = "/proc/self/exe", .is_executable = getauxval(AT_BASE) != 0};
    const ElfW(Phdr) *headers = (const void *)getauxval(AT_PHDR);
    const ElfW(Phdr) *itself = hf_elf_find_segment(headers, getauxval(AT_PHNUM), PT_PHDR);
    const ElfW(Phdr) *dynamic = hf_elf_find_segment(headers, getauxval(AT_PHNUM), PT_DYNAMIC);
    file.bias = itself ? (uintptr_t)headers - itself->p_vaddr : 0;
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

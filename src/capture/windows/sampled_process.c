#include "capture/windows/sampled_process.h"

#include "base/memory.h"
#include "capture/windows/native.h"
#include "object/pe_file.h"
#include "object/windows/image_symbols.h"
#include "ocaml/stripped_symbols.h"
#include "os/windows/wide.h"
#include "recording/notice.h"

enum {
    PAGE_BYTES = 4096,
    WINDOW_BYTES = 4 * PAGE_BYTES,
    WINDOW_COUNT = 8,
};

typedef struct {
    hf_pe_image image;
    size_t size;
    uint8_t *copy;
    bool *is_page_copied;
    hf_buffer path;
    hf_symbols symbols;
} module;

typedef struct {
    uintptr_t start;
    size_t length;
    uint8_t bytes[WINDOW_BYTES];
} window;

struct hf_sampled_process {
    HANDLE process;
    hf_native_process native;
    hf_vector(module *) modules; /* the executable is first */
    window windows[WINDOW_COUNT];
    unsigned next_window;
    hf_address_space space;
    hf_ocaml_layout layout;
    hf_ocaml_frames frames;
    hf_code_names names;
    hf_walked_program program;
    hf_buffer text;
};

static bool read_memory(const hf_sampled_process *target, uintptr_t address, void *bytes, size_t length)
{
    return ReadProcessMemory(target->process, (const void *)address, bytes, length, NULL);
}

/* Tries for several pages, as each call is costly, and settles for one. Gives the number of bytes read. */
static size_t read_pages(const hf_sampled_process *target, uintptr_t address, void *bytes, size_t at_most)
{
    if (read_memory(target, address, bytes, at_most))
        return at_most;
    return read_memory(target, address, bytes, PAGE_BYTES) ? PAGE_BYTES : 0;
}

static const void *image_bytes(const hf_sampled_process *target, module *within, size_t offset, size_t length)
{
    if (length > within->size - offset)
        return NULL;
    for (size_t page = offset / PAGE_BYTES; page * PAGE_BYTES < offset + length; page++) {
        if (within->is_page_copied[page])
            continue;
        size_t start = page * PAGE_BYTES;
        size_t wanted = HF_MIN(within->size - start, (size_t)WINDOW_BYTES * 4);
        size_t count = read_pages(target, within->image.base + start, within->copy + start, wanted);
        if (count == 0)
            return NULL;
        memset(within->is_page_copied + page, true, count / PAGE_BYTES);
    }
    return within->copy + offset;
}

static const void *in_window(const window *view, uintptr_t address, size_t length)
{
    size_t offset = address - view->start;
    return offset < view->length && length <= view->length - offset ? view->bytes + offset : NULL;
}

static module *known_module(const hf_sampled_process *target, uintptr_t address)
{
    for (size_t index = 0; index < target->modules.count; index++) {
        module *candidate = target->modules.items[index];
        if (address - candidate->image.base < candidate->size)
            return candidate;
    }
    return NULL;
}

static const void *translate(void *context, uintptr_t address, size_t length)
{
    hf_sampled_process *target = context;
    module *within = known_module(target, address);
    if (within)
        return image_bytes(target, within, address - within->image.base, length);

    for (size_t index = 0; index < WINDOW_COUNT; index++) {
        const void *bytes = in_window(&target->windows[index], address, length);
        if (bytes)
            return bytes;
    }
    window *view = &target->windows[target->next_window++ % WINDOW_COUNT];
    view->start = address - address % PAGE_BYTES;
    view->length = read_pages(target, view->start, view->bytes, WINDOW_BYTES);
    return in_window(view, address, length);
}

static void module_destroy(module *loaded)
{
    if (!loaded)
        return;
    hf_symbols_deinit(&loaded->symbols);
    hf_buffer_deinit(&loaded->path);
    hf_free(loaded->is_page_copied);
    hf_free(loaded->copy);
    hf_free(loaded);
}

static bool read_headers(const hf_sampled_process *target, module *loaded)
{
    size_t bytes;
    if (!hf_native_read_image(target->process, loaded->image.base, &loaded->image, &bytes))
        return false;
    size_t pages = (bytes + PAGE_BYTES - 1) / PAGE_BYTES;
    loaded->size = pages * PAGE_BYTES;
    loaded->copy = hf_array_new(uint8_t, loaded->size);
    loaded->is_page_copied = hf_array_new(bool, pages);
    return loaded->copy && loaded->is_page_copied;
}

/* A process that has just been created has no list of modules yet. It holds only its executable and ntdll, which lies
 * where ours does. */
static void find_path(const hf_sampled_process *target, module *loaded)
{
    if ((HMODULE)loaded->image.base == GetModuleHandleW(L"ntdll.dll")) {
        hf_module_path((HMODULE)loaded->image.base, &loaded->path);
        return;
    }
    hf_native_module_path(target->process, target->modules.count == 0 ? 0 : loaded->image.base, &loaded->path);
}

static hf_error *keep_module(hf_sampled_process *target, module *loaded)
{
    find_path(target, loaded);
    HF_TRY(hf_symbols_add_image_file(&loaded->symbols, hf_buffer_text(&loaded->path), loaded->image.base,
                                     hf_ocaml_add_pe_symbols));
    HF_TRY(hf_symbols_sort(&loaded->symbols));
    for (size_t index = 0; index < loaded->symbols.all.count; index++)
        loaded->image.holds_ocaml |= hf_ocaml_symbol_is(loaded->symbols.all.items[index].name, "frametable");
    return hf_vector_push(&target->modules, loaded);
}

/* NULL if it cannot be read, which ends the stacks that lead there. */
static module *add_module(hf_sampled_process *target, uintptr_t base)
{
    module *loaded = hf_new(module);
    if (!loaded)
        return NULL;
    loaded->image.base = base;
    hf_error *error = read_headers(target, loaded) ? keep_module(target, loaded) : &hf_out_of_memory;
    if (!error)
        return loaded;
    hf_error_destroy(error);
    module_destroy(loaded);
    return NULL;
}

static const hf_pe_image *image_at(void *context, uintptr_t address)
{
    hf_sampled_process *target = context;
    module *found = known_module(target, address);
    MEMORY_BASIC_INFORMATION region;
    if (!found && VirtualQueryEx(target->process, (const void *)address, &region, sizeof region) &&
        region.Type == MEM_IMAGE && !known_module(target, (uintptr_t)region.AllocationBase))
        found = add_module(target, (uintptr_t)region.AllocationBase);
    return found ? &found->image : NULL;
}

/* Every OCaml runtime holds the name of this variable. */
static bool has_ocaml_runtime(const char *path)
{
    static const wchar_t sign[] = L"OCAMLRUNPARAM";
    size_t length = 0;
    const char *bytes = hf_path_map(path, &length);
    bool found = false;
    for (size_t offset = 0; bytes && !found && offset + sizeof sign <= length; offset += sizeof sign[0])
        found = memcmp(bytes + offset, sign, sizeof sign) == 0;
    if (bytes)
        hf_path_unmap(bytes, length);
    return found;
}

static uintptr_t find_in_module(void *loaded, const char *name)
{
    return hf_symbols_find(&((const module *)loaded)->symbols, name);
}

static hf_error *read_runtime(hf_sampled_process *target, module *executable)
{
    hf_ocaml_runtime runtime = {.caml_frametable = hf_symbols_find(&executable->symbols, "caml_frametable")};
    HF_TRY(hf_ocaml_detect_layout((hf_symbol_finder){find_in_module, executable}, &target->space, &runtime.layout));
    target->layout = runtime.layout;
    target->names = (hf_code_names){&executable->symbols, &target->frames};
    target->program = (hf_walked_program){
        .space = &target->space,
        .frames = &target->frames,
        .fibers = runtime.layout.has_domains ? &target->layout : NULL,
        .glue_start = hf_symbols_find(&executable->symbols, "caml_system__code_begin"),
        .glue_end = hf_symbols_find(&executable->symbols, "caml_system__code_end"),
        .image_at = image_at,
        .context = target,
    };
    return runtime.caml_frametable
               ? hf_ocaml_frames_init(&target->frames, &runtime, &target->space, &executable->symbols)
               : NULL;
}

/* Under Wine a process that is still being created passes for one of 32 bits, but has no path yet. */
static bool passes_over_32_bits(hf_sampled_process *target)
{
    BOOL has_32_bits = FALSE;
    if (!IsWow64Process(target->process, &has_32_bits) || !has_32_bits)
        return false;
    module executable = {0};
    find_path(target, &executable);
    if (has_ocaml_runtime(hf_buffer_text(&executable.path)))
        hf_notice("%s is a 32-bit program, so its CPU time is not sampled", hf_buffer_text(&executable.path));
    bool is_created = executable.path.length > 0;
    hf_buffer_deinit(&executable.path);
    return is_created;
}

static hf_error *examine(hf_sampled_process *target, bool *is_ocaml_out)
{
    if (passes_over_32_bits(target))
        return NULL;
    module *executable =
        hf_native_describe(target->process, &target->native) ? add_module(target, target->native.base) : NULL;
    if (!executable || executable->path.length == 0)
        return hf_error_create(HF_ERROR_ABSENT, "the process cannot be read");

    const char *path = hf_buffer_text(&executable->path);
    *is_ocaml_out = hf_symbols_find(&executable->symbols, "caml_main") != 0;
    if (!*is_ocaml_out && has_ocaml_runtime(path))
        hf_notice("%s has no symbols of its runtime, so its CPU time is not sampled; link it with them", path);
    return *is_ocaml_out ? read_runtime(target, executable) : NULL;
}

hf_error *hf_sampled_process_create(HANDLE process, hf_sampled_process **target_out)
{
    hf_sampled_process *target = hf_new(hf_sampled_process);
    if (!target)
        return &hf_out_of_memory;
    target->process = process;
    target->space = (hf_address_space){translate, target};

    bool is_ocaml = false;
    hf_error *error = examine(target, &is_ocaml);
    *target_out = is_ocaml && !error ? target : NULL;
    if (!*target_out)
        hf_sampled_process_destroy(target);
    return error;
}

void hf_sampled_process_destroy(hf_sampled_process *target)
{
    if (!target)
        return;
    for (size_t index = 0; index < target->modules.count; index++)
        module_destroy(target->modules.items[index]);
    hf_vector_deinit(&target->modules);
    hf_ocaml_frames_deinit(&target->frames);
    hf_buffer_deinit(&target->native.command_line);
    hf_buffer_deinit(&target->text);
    hf_free(target);
}

hf_sampled_process_identity hf_sampled_process_identify(hf_sampled_process *target)
{
    return (hf_sampled_process_identity){target->native.parent_pid, hf_buffer_text(&target->modules.items[0]->path),
                                         hf_buffer_text(&target->native.command_line)};
}

const hf_walked_program *hf_sampled_process_look(hf_sampled_process *target)
{
    for (size_t index = 0; index < WINDOW_COUNT; index++)
        target->windows[index].length = 0;
    return &target->program;
}

const hf_code_names *hf_sampled_process_names(hf_sampled_process *target)
{
    return &target->names;
}

static size_t resolve(void *context, uintptr_t key, hf_source_frame *source)
{
    hf_sampled_process *target = context;
    hf_code_address code = {.address = key % HF_STOPPED_HERE, .is_return = key < HF_STOPPED_HERE};
    module *within = known_module(target, code.address);
    const hf_symbols *usual = target->names.symbols;
    target->names.symbols = within ? &within->symbols : usual;
    size_t count = within ? hf_code_names_resolve(&target->names, code, source) : 0;
    target->names.symbols = usual;
    if (count)
        return count;

    /* Code without a symbol keeps a name, so that its time does not pass for its caller's own. */
    const char *last_backslash = within ? strrchr(hf_buffer_text(&within->path), '\\') : NULL;
    target->text.length = 0;
    hf_buffer_printf(&target->text, "[%s]", last_backslash ? last_backslash + 1 : "unknown");
    source[0] = (hf_source_frame){.function = hf_buffer_text(&target->text)};
    return 1;
}

hf_code_resolver hf_sampled_process_resolver(hf_sampled_process *target)
{
    return (hf_code_resolver){resolve, target};
}

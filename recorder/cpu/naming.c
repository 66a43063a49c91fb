#include "cpu/naming.h"

#include <sys/auxv.h>

#include "cpu/unwinder.h"
#include "object/dwarf_lines.h"
#include "object/linux/elf_file.h"
#include "ocaml/code_names.h"
#include "ocaml/program_symbols.h"

typedef struct {
    const hf_object *object; /* lists of objects are never freed */
    hf_dwarf_lines lines;
} object_lines;

static const hf_objects *objects; /* that the tables are for */
static hf_address_space space;
static hf_ocaml_runtime runtime;
static hf_symbols symbols;
static hf_ocaml_frames frames;
static hf_code_names names = {&symbols, &frames};
static hf_vector(object_lines) line_tables; /* their files stay mapped */
static hf_map verdicts;                     /* by key: 1, plus 1 for overhead */
static hf_buffer text;

void hf_naming_init(void)
{
    hf_error *error = hf_ocaml_detect_layout(hf_program_symbols, &space, &runtime.layout);
    if (!error)
        runtime.caml_frametable = hf_program_symbol("caml_frametable");
    hf_error_destroy(error);
}

static hf_error *load_tables(void)
{
    HF_TRY(hf_symbols_load_own(&symbols));
    return runtime.caml_frametable ? hf_ocaml_frames_init(&frames, &runtime, &space, &symbols) : NULL;
}

/* With an unknown runtime there are no descriptors, and symbols and line tables serve alone. */
static void refresh(void)
{
    if (objects == hf_objects_current())
        return;
    objects = hf_objects_current();
    hf_ocaml_frames_deinit(&frames);
    hf_symbols_deinit(&symbols);
    hf_error *error = load_tables();
    if (error)
        hf_ocaml_frames_deinit(&frames);
    hf_error_destroy(error);
}

static const hf_dwarf_lines *lines_of(const hf_object *object)
{
    for (size_t index = 0; index < line_tables.count; index++) {
        if (hf_objects_are_same(line_tables.items[index].object, object))
            return &line_tables.items[index].lines;
    }
    if (hf_vector_push(&line_tables, (object_lines){object}))
        return NULL;

    hf_dwarf_lines *lines = &line_tables.items[line_tables.count - 1].lines;
    hf_elf_file file = hf_elf_file_map(*object->path ? object->path : "/proc/self/exe");
    lines->debug_line = hf_elf_file_section(file, ".debug_line");
    lines->debug_line_str = hf_elf_file_section(file, ".debug_line_str");
    hf_error *error = hf_dwarf_lines_index(lines);
    if (error || lines->checkpoints.count == 0) {
        hf_dwarf_lines_deinit(lines);
        hf_elf_file_unmap(file);
    }
    hf_error_destroy(error);
    return lines;
}

uint64_t hf_naming_memory(void)
{
    return symbols.bytes + frames.descriptors.capacity * sizeof(hf_address_entry);
}

static const char *object_name(const hf_object *object)
{
    const char *path = *object->path ? object->path : (const char *)getauxval(AT_EXECFN);
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

size_t hf_naming_resolve(void *context, uintptr_t key, hf_source_frame *source)
{
    (void)context;
    refresh();
    hf_code_address code = {.address = key % HF_STOPPED_HERE, .is_return = key < HF_STOPPED_HERE};
    const hf_object *object = hf_objects_find(objects, code.address - code.is_return);
    bool is_described = code.is_return && hf_ocaml_frames_find(&frames, code.address);
    const hf_dwarf_lines *lines = object && !is_described ? lines_of(object) : NULL;
    text.length = 0;
    code.line = lines ? hf_dwarf_lines_find(lines, code.address - code.is_return - object->bias, &text) : 0;
    code.file = code.line ? hf_buffer_text(&text) : NULL;
    size_t count = object ? hf_code_names_resolve(&names, code, source) : 0;
    if (count)
        return count;

    /* Code without a symbol keeps a name, so that its time does not pass for its caller's own. */
    text.length = 0;
    hf_buffer_printf(&text, "[%s]", object ? object_name(object) : "unknown");
    source[0] = (hf_source_frame){.function = hf_buffer_text(&text)};
    return 1;
}

bool hf_naming_is_overhead(uintptr_t key)
{
    uint64_t *verdict = key < HF_KERNEL_KEY ? hf_map_slot(&verdicts, key) : NULL;
    if (verdict && *verdict == 0) {
        refresh();
        uintptr_t address = key % HF_STOPPED_HERE - (key < HF_STOPPED_HERE);
        const hf_object *object = hf_objects_find(objects, address);
        *verdict = (object && object->is_recorder) || hf_code_names_is_overhead(&names, address) ? 2 : 1;
    }
    return verdict && *verdict == 2;
}

const char *hf_naming_thread(uintptr_t function)
{
    if (function == 0)
        return "main";
    if (hf_naming_is_overhead(function | HF_STOPPED_HERE))
        return "holdfast";

    const char *purpose = hf_code_names_thread(&names, function);
    return purpose ? purpose : "thread";
}

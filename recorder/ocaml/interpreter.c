#include "ocaml/interpreter.h"

#include "ocaml/host.h"
#include "ocaml/opcodes.h"
#include "ocaml/pieces.h"

enum {
    /* In a key: the rest is a place in `loaded_addresses`. The entries of a backtrace are odd. */
    KEY_IS_LOADED = 2,
    KEY_STEP = 4,
};

static struct {
#define FIELD(name) uintptr_t name;
    HF_INTERPRETER_SYMBOLS(FIELD) HF_OPTIONAL_INTERPRETER_SYMBOLS(FIELD)
#undef FIELD
} symbols;

static hf_ocaml_interpreter interpreter;
static const hf_debuginfo_reader *runtime_reader;
static hf_buffer executable;
static hf_error *missing_names;

/* Guarded by the platform's lock. */
static struct {
    hf_vector(uintptr_t) keys;
    hf_vector(uintptr_t) loaded_addresses;
    hf_map loaded_keys; /* by the number of a fragment and an offset in it */
} stacks;

static uintptr_t word_at(uintptr_t address, size_t index)
{
    return ((const uintptr_t *)address)[index];
}

static bool is_found(void)
{
    return hf_host.runtime.interpreter != NULL;
}

static uintptr_t fragment_at(uintptr_t address)
{
    return (uintptr_t)((void *(*)(char *))symbols.caml_find_code_fragment_by_pc)((char *)address);
}

static bool is_code(uintptr_t address)
{
    return fragment_at(address) != 0;
}

/* The toplevel gives a phrase's own code no scope, and its input a name without a last component. */
static bool locate(uintptr_t address, hf_source_frame *frame_out)
{
    if (!runtime_reader->locate((void *)address, frame_out) || (int32_t)frame_out->line <= 0)
        return false;
    if (!frame_out->function || !frame_out->function[0] || strcmp(frame_out->function, "<unknown>") == 0)
        frame_out->function = "(top level)";
    if (!frame_out->file || !hf_base_name(frame_out->file)[0])
        frame_out->file = "toplevel";
    return true;
}

hf_error *hf_interpreter_find(hf_symbol_finder finder, hf_ocaml_runtime *runtime)
{
    const char *missing = NULL;
#define FIND(name) symbols.name = hf_ocaml_require(finder, #name, &missing);
    HF_INTERPRETER_SYMBOLS(FIND)
#undef FIND
#define FIND(name) symbols.name = finder.find(finder.context, #name);
    HF_OPTIONAL_INTERPRETER_SYMBOLS(FIND)
#undef FIND
    HF_TRY(hf_ocaml_check_required(&runtime->layout, missing));
    HF_TRY(hf_ocaml_runtime_find_bytecode(&runtime->layout, finder, runtime));

    const char *name = (const char *)((hf_primitive)symbols.caml_sys_executable_name)(hf_value_of_int(0));
    hf_path_absolute(name + (strncmp(name, "./", 2) == 0 ? 2 : 0), &executable);
    hf_buffer_text(&executable);
    HF_TRY(hf_buffer_error(&executable));
    interpreter = (hf_ocaml_interpreter){
        .program = {word_at(symbols.caml_start_code, 0),
                    (uint32_t)(word_at(symbols.caml_code_size, 0) / sizeof(int32_t))},
        .locate = locate,
        .is_code = is_code,
    };
    runtime->interpreter = &interpreter;
    return NULL;
}

const char *hf_interpreter_executable(void)
{
    return is_found() ? (const char *)executable.bytes : NULL;
}

int32_t hf_interpreter_thread(int32_t opcode)
{
    int32_t word;
    ((void (*)(int32_t *, int32_t))symbols.caml_set_instruction)(&word, opcode);
    return word;
}

bool hf_interpreter_borrow(hf_function lender, hf_function replacement, int32_t *number_out)
{
    hf_function *primitives = *(hf_function **)(symbols.caml_prim_table + HF_TABLE_ITEMS_BYTES);
    for (*number_out = 0; *number_out < *(const int *)symbols.caml_prim_table; ++*number_out) {
        if (primitives[*number_out] == lender) {
            primitives[*number_out] = replacement;
            return true;
        }
    }
    return false;
}

typedef struct {
    hf_handle handle;
    hf_buffer bytes;
} open_file;

/* A mapping would count among the program's memory, and end it if the file were cut. */
static const uint8_t *read_part(void *context, uint64_t offset, size_t length)
{
    open_file *file = context;
    uint8_t *bytes = hf_buffer_room(&file->bytes, length + 1);
    size_t read = 0;
    return bytes && !hf_handle_read(&file->handle, &offset, bytes, length, &read) && read == length ? bytes : NULL;
}

static hf_error *read_file(const char *path, const hf_running_code *code)
{
    open_file file = {0};
    const char *cause = hf_handle_open(path, HF_ACCESS_READ, &file.handle);
    if (cause)
        return hf_error_create(HF_ERROR_SYSTEM, "%s", cause);
    hf_bytecode_file source = {read_part, &file};
    hf_handle_size(&file.handle, &source.size);
    hf_error *error = hf_bytecode_sections_read(&interpreter.program.sections, source, code);
    hf_handle_close(&file.handle);
    hf_buffer_deinit(&file.bytes);
    return error;
}

/* Empty unless the code is a part of a C program. */
static hf_slice section_table(void)
{
    uintptr_t table = symbols.caml_section_table;
    uintptr_t size = symbols.caml_section_table_size;
    if (hf_host.runtime.layout.has_domains && symbols.caml_params) {
        table = word_at(symbols.caml_params, 0) + hf_host.runtime.layout.at.section_table;
        size = table + HF_WORD_BYTES;
    }
    return table && size && word_at(table, 0) ? (hf_slice){(const char *)word_at(table, 0), word_at(size, 0)}
                                              : hf_slice_of("");
}

static void read_sections(const hf_running_code *code)
{
    hf_bytecode_sections *sections = &interpreter.program.sections;
    hf_slice table = section_table();
    const char *separate = table.length > 0 ? hf_environment("CAML_DEBUG_FILE") : NULL;
    const char *path = separate ? separate : hf_interpreter_executable();
    hf_error *error = table.length > 0 && !separate
                          ? hf_bytecode_sections_read_table(sections, table.text, table.length)
                          : read_file(path, code);
    if (!error)
        return;
    hf_bytecode_sections_deinit(sections);
    *sections = (hf_bytecode_sections){0};
    missing_names = hf_error_prefix(error, "modules and functions have no names: %s", path);
}

static hf_error *read_program(hf_u32_vector *code)
{
    int32_t count = hf_host.runtime.layout.has_domains ? HF_OPCODE_COUNT : HF_OPCODE_COUNT_IN_4;
    hf_bytecode *program = &interpreter.program;
    hf_running_code running = {.count = program->words};
    for (int32_t opcode = 0; opcode < count; opcode++) {
        uint32_t threaded = (uint32_t)hf_interpreter_thread(opcode);
        const uint64_t *earlier = hf_map_find(&interpreter.opcodes, threaded);
        running.read_as[opcode] = (uint8_t)(earlier ? *earlier : (uint64_t)opcode);
        HF_TRY(hf_map_put(&interpreter.opcodes, threaded, running.read_as[opcode]));
    }
    HF_TRY(hf_bytecode_unthread(program, &interpreter.opcodes, code));
    running.words = (const int32_t *)code->items;
    read_sections(&running);
    HF_TRY(hf_bytecode_analyse(program, running.words));

    const char *unit = hf_bytecode_unit_without_events(program);
    if (unit && !missing_names && !program->toplevel) {
        missing_names = hf_error_create(
            HF_ERROR_ABSENT, "the functions, lines and unexported globals of %s have no names: %s",
            program->sections.events.count > 0 ? unit : "the program",
            section_table().length > 0 ? "-output-complete-exe keeps no debug events; link with -custom -g instead"
                                       : "compile and link the bytecode with -g");
    }
    return NULL;
}

void hf_interpreter_prepare(void)
{
    static bool is_prepared;
    if (!is_found() || is_prepared)
        return;
    is_prepared = true;
    hf_u32_vector code = {0};
    hf_error *error = read_program(&code);
    hf_vector_deinit(&code);
    if (error && !hf_host.snapshot_obstacle)
        hf_host.snapshot_obstacle = hf_error_prefix(error, "no snapshot of this bytecode can be taken");
    else
        hf_error_destroy(error);
}

const char *hf_interpreter_missing_names(void)
{
    return missing_names ? missing_names->message : NULL;
}

uint64_t hf_interpreter_memory(void)
{
    return hf_bytecode_memory(&interpreter.program);
}

static const char *version_among(uint32_t first_slot, uint32_t end)
{
    uintptr_t table = word_at(hf_host.runtime.caml_global_data, 0);
    end = (uint32_t)HF_MIN((uintptr_t)end, word_at(table - HF_WORD_BYTES, 0) >> HF_HEADER_SIZE_SHIFT);
    for (uint32_t slot = first_slot; slot < end; slot++) {
        uintptr_t value = word_at(table, slot);
        if (value % 2 == 0 && (word_at(value - HF_WORD_BYTES, 0) & 0xff) == HF_TAG_STRING &&
            hf_ocaml_is_version((const char *)value))
            return (const char *)value;
    }
    return NULL;
}

/* The linker numbers a unit's literals beside its block. */
const char *hf_interpreter_stated_version(void)
{
    const hf_bytecode *program = &interpreter.program;
    const hf_bytecode_unit *unit = hf_bytecode_unit_named(program, "Stdlib__Sys");
    if (!unit || unit == program->units.items || unit + 1 == program->units.items + program->units.count)
        return NULL;
    return version_among(unit[-1].slot, unit[1].slot);
}

/* 0 if the code is gone, or memory has run out. */
static uintptr_t key_of_loaded(uintptr_t address)
{
    uintptr_t fragment = fragment_at(address);
    if (!fragment)
        return 0;
    uint32_t number = *(const uint32_t *)(fragment + HF_FRAGMENT_NUMBER * (uintptr_t)HF_WORD_BYTES);
    uint64_t *key = hf_map_slot(&stacks.loaded_keys, hf_pair(number, (uint32_t)(address - word_at(fragment, 0))));
    if (key && !*key && !hf_vector_push(&stacks.loaded_addresses, address))
        *key = (stacks.loaded_addresses.count - 1) * KEY_STEP + KEY_IS_LOADED;
    return key ? (uintptr_t)*key : 0;
}

void hf_interpreter_correct_stack(hf_sampled_block *block)
{
    const hf_bytecode *program = &interpreter.program;
    if (!is_found() || hf_vector_reserve(&stacks.keys, block->depth))
        return;
    size_t depth = 0;
    for (size_t index = 0; index < block->depth; index++) {
        uintptr_t key = block->stack[index];
        if (hf_bytecode_has(program, key))
            index += hf_bytecode_pending_at(program, hf_bytecode_offset(program, key)).calls;
        else if (key != HF_ELIDED_KEY)
            key = key_of_loaded(key - 1);
        if (key)
            stacks.keys.items[depth++] = key;
    }
    if (depth > 0 && block->stack[block->depth - 1] == HF_ELIDED_KEY)
        stacks.keys.items[depth - 1] = HF_ELIDED_KEY;
    block->stack = stacks.keys.items;
    block->depth = depth;
}

void hf_interpreter_without_actions(void (*function)(void))
{
    volatile int *has_actions = is_found() ? (volatile int *)symbols.caml_something_to_do : NULL;
    if (has_actions)
        *has_actions = 0;
    function();
    if (has_actions)
        *has_actions = 1;
}

static size_t resolve(void *context, uintptr_t key, hf_source_frame *frames)
{
    (void)context;
    const hf_bytecode *program = &interpreter.program;
    uintptr_t address =
        key % KEY_STEP == KEY_IS_LOADED ? stacks.loaded_addresses.items[key / KEY_STEP] : key & ~(uintptr_t)1;
    if (!is_found())
        return runtime_reader->locate((void *)address, frames);
    if (hf_bytecode_has(program, address))
        return hf_pieces_call(&(hf_pieces){&interpreter}, address, frames);
    if (!is_code(address) || !locate(address, frames))
        frames[0] = (hf_source_frame){HF_LOADED_CODE};
    return 1;
}

hf_code_resolver hf_interpreter_resolver(hf_debuginfo_reader *reader)
{
    runtime_reader = reader;
    return (hf_code_resolver){resolve, NULL};
}

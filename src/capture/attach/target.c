#include "capture/attach/target.h"

#include "ocaml/names.h"

#ifdef HF_CAN_SNAPSHOT_FROM_OUTSIDE

static uintptr_t find(void *target, const char *name)
{
    return hf_symbols_find(&((hf_target *)target)->program.symbols, name);
}

bool hf_target_is_compiled(const hf_target *target, uintptr_t address)
{
    if (hf_code_range_holds(target->compiled, address))
        return true;

    /* Dynlink's modules. */
    const hf_symbol *symbol = hf_ocaml_symbol_at(&target->program.symbols, address);
    return symbol && hf_ocaml_symbol_is_of_a_module(symbol->name);
}

static hf_code_range function_range(const hf_target *target, const char *name)
{
    const hf_symbols *symbols = &target->program.symbols;
    uintptr_t start = hf_symbols_find(symbols, name);
    const hf_symbol *symbol = start ? hf_symbols_covering(symbols, start, NULL) : NULL;
    return (hf_code_range){start, symbol ? hf_symbols_end(symbols, symbol) : start};
}

typedef struct {
    const hf_image *image;
    hf_statics found;
} statics_search;

static void add_static(void *context, uintptr_t variable)
{
    statics_search *search = context;
    if (variable < search->image->zeroed_start || variable >= search->image->zeroed_end)
        return;
    uintptr_t *found = search->found.addresses;
    size_t slot = 0;
    while (slot < HF_MAX_STATICS && found[slot] && found[slot] != variable)
        slot++;
    if (slot < HF_MAX_STATICS)
        found[slot] = variable;
}

hf_statics hf_target_statics(hf_target *target, const char *function)
{
    statics_search search = {&target->image};
    hf_arch_each_variable(&target->space, function_range(target, function), add_static, &search);
    return search.found;
}

uintptr_t hf_target_static(hf_target *target, const char *name, const char *function)
{
    uintptr_t address = hf_symbols_find(&target->program.symbols, name);
    return address ? address : hf_target_statics(target, function).addresses[0];
}

/* The calls of the collector lie after their function, each followed by a jump back. */
static hf_error *find_resumptions(hf_target *target)
{
    for (size_t index = 0; index < target->frames.descriptors.count; index++) {
        hf_address_entry entry = target->frames.descriptors.items[index];
        uintptr_t resumption = hf_arch_jump_target(&target->space, entry.address);
        if (resumption && hf_arch_call_target(&target->space, entry.address) == target->call_gc)
            HF_TRY(hf_vector_push(&target->resumptions, (hf_address_entry){resumption, entry.value}));
    }
    return hf_address_table_sort(&target->resumptions);
}

static void find_code(hf_target *target)
{
    target->compiled = (hf_code_range){UINTPTR_MAX, 0};
    uintptr_t segments = find(target, "caml_code_segments");
    for (size_t index = 0; hf_space_field(&target->space, segments, index); index += 2) {
        target->compiled.start = HF_MIN(target->compiled.start, hf_space_field(&target->space, segments, index));
        target->compiled.end = HF_MAX(target->compiled.end, hf_space_field(&target->space, segments, index + 1));
    }
    target->glue = (hf_code_range){find(target, "caml_system__code_begin"), find(target, "caml_system__code_end")};
    target->call_gc = find(target, "caml_call_gc");
    target->compactor = function_range(target, "caml_compact_heap");
}

static bool is_ocaml(hf_target *target)
{
    const hf_symbols *symbols = &target->program.symbols;
    for (size_t index = 0; index < symbols->all.count; index++) {
        if (strncmp(symbols->all.items[index].name, "caml_", 5) == 0)
            return true;
    }
    return false;
}

hf_error *hf_target_open(hf_target *target)
{
    if (!is_ocaml(target)) {
        return hf_error_create(HF_ERROR_UNRECOGNISED, "%s is not an OCaml program, or is stripped of all its symbols",
                               target->image.executable);
    }

    target->space = hf_image_space(&target->image);
    target->program.runtime = &target->runtime;
    hf_symbol_finder finder = {find, target};
    hf_ocaml_layout layout;
    HF_TRY(hf_ocaml_detect_layout(finder, &target->space, &layout));
    HF_TRY(hf_ocaml_runtime_find(&layout, finder, &target->runtime));
    target->space.faulted = false;
    HF_TRY(hf_ocaml_frames_init(&target->frames, &target->runtime, &target->space, &target->program.symbols));
    if (target->space.faulted || target->frames.descriptors.count == 0)
        return hf_error_create(HF_ERROR_DAMAGED, "the program's own data is missing, or not yet loaded");

    find_code(target);
    if (layout.has_domains)
        target->stop_leader = hf_target_static(target, "stw_leader", "caml_try_run_on_all_domains_with_spin_work");
    return find_resumptions(target);
}

hf_error *hf_target_open_file(hf_target *target, const char *executable)
{
    HF_TRY(hf_image_load_unstarted(&target->image, executable, &target->program.symbols));
    return hf_error_prefix(hf_target_open(target), "%s", executable);
}

void hf_target_deinit(hf_target *target)
{
    hf_vector_deinit(&target->resumptions);
    hf_ocaml_frames_deinit(&target->frames);
    hf_ocaml_program_deinit(&target->program);
    hf_image_deinit(&target->image);
}

#endif

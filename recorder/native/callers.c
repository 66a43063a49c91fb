#include "native/callers.h"

#include <sys/auxv.h>

#include "cpu/unwinder.h"
#include "ocaml/program_symbols.h"

enum {
    /* The runtime's static helpers and its wrappers of malloc lie between, and never the program's code. */
    NEAR_FRAMES = 4,
    MAX_JUMPING_BYTES = 256,
};

/* Each runtime has only some of them. */
static const char *const runtime_names[] = {
    /* The major and minor heaps. */
    "caml_alloc_for_heap",
    "caml_set_minor_heap_wsz",
    "caml_set_minor_heap_size",
    "caml_shared_try_alloc",
    "caml_mem_map",
    "caml_mem_commit",
    "caml_mem_unmap",
    "caml_mem_decommit",
    "caml_plat_mem_map",
    "caml_plat_mem_commit",
    "caml_plat_mem_unmap",
    "caml_plat_mem_decommit",
    "caml_reallocate_minor_heap",
    /* The stacks of fibers. */
    "caml_alloc_stack",
    "caml_try_realloc_stack",
    /* What the runtime itself declares for custom blocks. */
    "caml_ba_alloc",
    "caml_open_descriptor_in",
    "caml_open_descriptor_out",
    "caml_ml_open_descriptor_in",
    "caml_ml_open_descriptor_out",
    "caml_ml_open_descriptor_in_with_flags",
    "caml_ml_open_descriptor_out_with_flags",
    /* Memprof's tables, which it keeps for us. */
    "caml_memprof_track_young",
    "caml_memprof_track_alloc_shr",
    "caml_memprof_track_custom",
    "caml_memprof_track_interned",
    "caml_memprof_handle_postponed_exn",
    "caml_memprof_sample_young",
    "caml_memprof_sample_block",
    "caml_memprof_run_callbacks_res",
    "caml_memprof_run_callbacks_exn",
};

/* These may end in a jump to a static function, which then stands in their place on the stack. The minor heap's tables
 * are sized by it, and are mostly never touched. */
static const char *const jumping_names[] = {
    "caml_alloc_stack_noexc",      "caml_alloc_main_stack",     "caml_alloc_table",
    "caml_alloc_ephe_table",       "caml_alloc_custom_table",   "caml_realloc_ref_table",
    "caml_realloc_ephe_ref_table", "caml_realloc_custom_table",
};

typedef struct {
    uintptr_t starts[HF_COUNT(runtime_names) + 2 * HF_COUNT(jumping_names)];
    size_t count;
} function_set;

static function_set runtime_functions;
static function_set wrappers;

/* These are never unloaded. One that was not found is zeroed. */
static hf_object sampler_library;
static hf_object allocator_library;
static hf_object c_library;
static hf_object dynamic_linker;

static hf_object object_at(uintptr_t address)
{
    const hf_object *object = hf_objects_find(hf_objects_current(), address);
    return object ? *object : (hf_object){0};
}

static bool holds(const hf_object *object, uintptr_t key)
{
    uintptr_t address = key % HF_STOPPED_HERE;
    return address >= object->code_start && address < object->code_end;
}

static void add_function(function_set *set, uintptr_t function)
{
    if (function && set->count < HF_COUNT(set->starts))
        set->starts[set->count++] = function;
}

/* 0 if it is unknown. */
static uintptr_t function_at(uintptr_t address)
{
    const hf_object *object = hf_objects_find(hf_objects_current(), address);
    return object && object->unwind_index ? hf_unwind_function_start(object->unwind_index, address) : 0;
}

/* Bytes that only look like a jump do not lead to the start of a function. */
static uintptr_t find_jump_out(uintptr_t function)
{
    for (uintptr_t address = function; address < function + MAX_JUMPING_BYTES && function_at(address) == function;
         address++) {
        uintptr_t target = hf_arch_jump_target(&(hf_address_space){0}, address);
        if (target && target != function && function_at(target) == target)
            return target;
    }
    return 0;
}

static bool returns_into(const function_set *set, uintptr_t key)
{
    uintptr_t start = set->count ? function_at(key - 1) : 0;
    for (size_t index = 0; index < set->count; index++) {
        if (set->starts[index] == start)
            return true;
    }
    return false;
}

void hf_callers_init(uintptr_t allocator)
{
    for (size_t index = 0; index < HF_COUNT(runtime_names); index++)
        add_function(&runtime_functions, hf_program_symbol(runtime_names[index]));
    for (size_t index = 0; index < HF_COUNT(jumping_names); index++) {
        uintptr_t function = hf_program_symbol(jumping_names[index]);
        add_function(&runtime_functions, function);
        add_function(&runtime_functions, function ? find_jump_out(function) : 0);
    }

    sampler_library = object_at((uintptr_t)hf_callers_init);
    allocator_library = object_at(allocator);
    c_library = object_at(hf_program_symbol("gnu_get_libc_version"));
    const hf_objects *objects = hf_objects_current();
    for (size_t index = 0; index < objects->count; index++) {
        if (objects->items[index].bias && objects->items[index].bias == getauxval(AT_BASE))
            dynamic_linker = objects->items[index];
    }
}

void hf_callers_add_wrapper(uintptr_t function)
{
    add_function(&wrappers, function);
}

static bool is_in_recorder(uintptr_t key)
{
    const hf_object *object = hf_objects_find(hf_objects_current(), key);
    return object && object->is_recorder;
}

bool hf_callers_maps_for_itself(uintptr_t return_address)
{
    return holds(&allocator_library, return_address) || is_in_recorder(return_address);
}

size_t hf_callers_count_wrappers(const uintptr_t *stack, size_t depth)
{
    size_t count = 0;
    while (count < depth && (holds(&sampler_library, stack[count]) || returns_into(&wrappers, stack[count])))
        count++;
    return count;
}

bool hf_callers_are_counted_elsewhere(const uintptr_t *stack, size_t depth)
{
    for (size_t index = 0; index < HF_MIN(depth, (size_t)NEAR_FRAMES); index++) {
        if (returns_into(&runtime_functions, stack[index]))
            return true;
    }
    size_t asker = 0;
    while (asker < depth && (holds(&c_library, stack[asker]) || holds(&dynamic_linker, stack[asker])))
        asker++;
    return asker < depth && is_in_recorder(stack[asker]);
}

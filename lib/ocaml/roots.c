/* Finds and names every root of the collector. A root that holds no block of the heap is left out. */
#include "ocaml/walker.h"

#include <stdio.h>

#include "recording/root_set.h"

typedef struct {
    hf_ocaml_walker *walker;
    hf_address_space *space;
    const hf_ocaml_offsets *at;
    hf_root_set found;
    hf_map named_values;
    char thread[64]; /* whose roots are being gathered */
} root_finder;

static uintptr_t word_at(const root_finder *roots, uintptr_t structure, uint32_t offset)
{
    return hf_space_word(roots->space, structure + offset);
}

static hf_error *add(root_finder *roots, hf_snapshot_root root, uintptr_t value)
{
    root.thread = roots->thread;
    return hf_ocaml_block_of(roots->walker, value) ? hf_root_set_add(&roots->found, root, value) : NULL;
}

static hf_error *add_named(root_finder *roots, hf_root_kind kind, const char *name, uintptr_t value)
{
    return add(roots, (hf_snapshot_root){kind, name, -1}, value);
}

static bool is_domain_field(const root_finder *roots, uintptr_t slot, uint32_t offset)
{
    const hf_ocaml_program *program = roots->walker->program;
    for (size_t index = 0; offset && index < program->domains.count; index++) {
        if (slot == program->domains.items[index].state + offset)
            return true;
    }
    return false;
}

static hf_error *add_c_global(root_finder *roots, uintptr_t slot)
{
    const hf_ocaml_program *program = roots->walker->program;
    uintptr_t value = word_at(roots, slot, 0);
    if (slot == program->runtime->caml_global_data || is_domain_field(roots, slot, roots->at->dls_root) ||
        is_domain_field(roots, slot, roots->at->backtrace_last_exn))
        return NULL;

    const uint64_t *registered = hf_map_find(&program->registered_names, slot);
    if (registered) {
        hf_ocaml_name name;
        snprintf(name.text, sizeof name.text, "Callback.register \"%s\"",
                 hf_space_text(roots->space, (uintptr_t)*registered));
        return add_named(roots, HF_ROOT_C, name.text, value);
    }
    const hf_symbol *symbol = hf_ocaml_symbol_at(&program->symbols, slot);
    if (symbol && strcmp(symbol->name, "caml_signal_handlers") == 0)
        return add_named(roots, HF_ROOT_RUNTIME, "signal handlers", value);
    return add_named(roots, HF_ROOT_C, symbol ? symbol->name : "caml_register_global_root", value);
}

static hf_error *add_c_globals(root_finder *roots, uintptr_t skip_list)
{
    for (hf_link cell = hf_link_first(word_at(roots, skip_list, 0)); cell.at;
         hf_link_follow(roots->space, &cell, HF_CELL_NEXT * (intptr_t)HF_WORD_BYTES)) {
        if (!hf_space_field(roots->space, cell.at, HF_CELL_IS_DELETED))
            HF_TRY(add_c_global(roots, hf_space_field(roots->space, cell.at, HF_CELL_KEY)));
    }
    return NULL;
}

static hf_error *add_c_local(root_finder *roots, uintptr_t value)
{
    hf_ocaml_walker *walker = roots->walker;
    uintptr_t block = hf_ocaml_block_of(walker, value);

    /* During a callback from C, the fibers below it are put aside in a continuation, but are still this thread's. */
    if (block && walker->has_domains && hf_ocaml_tag(hf_ocaml_header(walker, block)) == HF_TAG_CONTINUATION &&
        !hf_map_find(&walker->live_continuations, block)) {
        HF_TRY(hf_map_put(&walker->live_continuations, block, 0));
        HF_TRY(hf_ocaml_scan_fibers(&walker->stacks, word_at(roots, block, 0) & ~(uintptr_t)1, 0));
    }
    return add_named(roots, HF_ROOT_C, "CAMLlocal", value);
}

static hf_error *add_c_locals(root_finder *roots, uintptr_t first)
{
    hf_address_space *space = roots->space;
    for (hf_link link = hf_link_first(first); link.at; hf_link_follow(space, &link, HF_LOCAL_ROOTS_NEXT)) {
        uintptr_t tables =
            HF_MIN(hf_space_field(space, link.at, HF_LOCAL_ROOTS_TABLE_COUNT), (uintptr_t)HF_MAX_LOCAL_ROOTS_TABLES);
        uintptr_t items = hf_space_field(space, link.at, HF_LOCAL_ROOTS_ITEM_COUNT);
        for (uintptr_t index = 0; index < tables * items && !space->faulted; index++) {
            uintptr_t table = hf_space_field(space, link.at, HF_LOCAL_ROOTS_TABLES + index / items);
            HF_TRY(add_c_local(roots, hf_space_field(space, table, index % items)));
        }
    }
    return NULL;
}

/* Offsets in a domain's state for its running thread, or in the record of another thread. */
typedef struct {
    uint32_t local_roots;
    uint32_t gc_regs;
    uint32_t last_exn;
    uint32_t current_stack;
    uint32_t top_of_stack;
    uint32_t bottom_of_stack;
    uint32_t return_address;
    uint32_t extern_sp;
    uint32_t stack_high;
} thread_layout;

static hf_error *scan_stack(root_finder *roots, uintptr_t thread, thread_layout at)
{
    hf_ocaml_stack_scan *scan = &roots->walker->stacks;
    uintptr_t registers = word_at(roots, thread, at.gc_regs);
    if (roots->walker->has_domains)
        return hf_ocaml_scan_fibers(scan, word_at(roots, thread, at.current_stack), registers);

    bool is_bytecode = roots->walker->is_bytecode;
    uintptr_t top = word_at(roots, thread, is_bytecode ? at.stack_high : at.top_of_stack);
    uintptr_t bottom = word_at(roots, thread, is_bytecode ? at.extern_sp : at.bottom_of_stack);
    scan->stack_bytes += bottom && top > bottom ? top - bottom : 0;
    if (is_bytecode)
        return hf_ocaml_scan_interpreted(scan, bottom, top);
    return hf_ocaml_scan_context(scan,
                                 (hf_ocaml_context){bottom, word_at(roots, thread, at.return_address), registers});
}

static hf_error *add_thread(root_finder *roots, uintptr_t thread, thread_layout at)
{
    hf_address_table *values = &roots->walker->stacks.values;
    values->count = 0;
    HF_TRY(scan_stack(roots, thread, at));
    HF_TRY(add_c_locals(roots, word_at(roots, thread, at.local_roots)));
    for (size_t index = 0; index < values->count; index++) {
        hf_address_entry held = values->items[index];
        if (roots->walker->is_bytecode && hf_ocaml_frame_repeats_root(roots->walker, held.address, held.value))
            continue;
        hf_ocaml_function function;
        HF_TRY(hf_ocaml_frame_function(roots->walker, held.address, &function));
        hf_snapshot_root root = {HF_ROOT_STACK, function.name, -1, function.location};
        HF_TRY(add(roots, root, held.value));
    }
    return add_named(roots, HF_ROOT_RUNTIME, "last exception", word_at(roots, thread, at.last_exn));
}

/* `record` may be 0. The first domain goes unnamed unless there are others. */
static void name_thread(root_finder *roots, const hf_ocaml_domain *domain, uintptr_t record)
{
    int length = 0;
    roots->thread[0] = '\0';
    if (roots->walker->program->domains.count > 1) {
        length =
            snprintf(roots->thread, sizeof roots->thread, "domain %u%s",
                     (unsigned)hf_space_u32(roots->space, domain->state + roots->at->unique_id), record ? ", " : "");
    }
    if (!record)
        return;

    uintptr_t value = hf_ocaml_block_of(roots->walker, hf_space_field(roots->space, record, HF_THREAD_VALUE));
    snprintf(roots->thread + length, sizeof roots->thread - (size_t)length, "thread %llu",
             value ? (unsigned long long)word_at(roots, value, 0) / 2 : 0);
}

static hf_error *add_threads(root_finder *roots, const hf_ocaml_domain *domain)
{
    const hf_ocaml_offsets *at = roots->at;
    name_thread(roots, domain, domain->running_thread);
    HF_TRY(add_thread(roots, domain->state,
                      (thread_layout){at->local_roots, at->gc_regs, at->backtrace_last_exn, at->current_stack,
                                      at->top_of_stack, at->bottom_of_stack, at->last_return_address, at->extern_sp,
                                      at->stack_high}));

    for (hf_link link = hf_link_first(domain->running_thread); link.at;) {
        name_thread(roots, domain, link.at);
        HF_TRY(
            add_named(roots, HF_ROOT_STACK, "Thread.create", hf_space_field(roots->space, link.at, HF_THREAD_VALUE)));
        if (link.at != domain->running_thread) {
            HF_TRY(add_thread(roots, link.at,
                              (thread_layout){at->thread_local_roots, at->thread_gc_regs, at->thread_last_exn,
                                              at->thread_current_stack, at->thread_top_of_stack,
                                              at->thread_bottom_of_stack, at->thread_return_address,
                                              at->thread_extern_sp, at->thread_stack_high}));
        }
        uintptr_t next = hf_space_field(roots->space, link.at, HF_THREAD_NEXT);
        hf_link_advance(roots->space, &link, next == domain->running_thread ? 0 : next);
    }
    return NULL;
}

static hf_error *add_finaliser(root_finder *roots, uintptr_t closure)
{
    if (!hf_ocaml_block_of(roots->walker, closure))
        return NULL;
    hf_ocaml_function function;
    HF_TRY(hf_ocaml_closure_function(roots->walker, closure, &function));
    return add(roots, (hf_snapshot_root){HF_ROOT_FINALISER, function.name, -1, function.location}, closure);
}

static hf_error *add_finalising_value(root_finder *roots, uintptr_t value)
{
    return add_named(roots, HF_ROOT_FINALISER, "about to be finalised", value);
}

static hf_error *add_finaliser_table(root_finder *roots, uintptr_t finalisers)
{
    uintptr_t table = hf_space_field(roots->space, finalisers, HF_FINALISERS_TABLE);
    uintptr_t count = hf_space_field(roots->space, finalisers, HF_FINALISERS_COUNT);
    for (uintptr_t index = 0; index < count && !roots->space->faulted; index++)
        HF_TRY(add_finaliser(roots, hf_space_field(roots->space, table, index * HF_FINALISER_WORDS)));
    return NULL;
}

static hf_error *add_domain_finalisers(root_finder *roots, uintptr_t finalisers)
{
    hf_address_space *space = roots->space;
    HF_TRY(add_finaliser_table(roots, finalisers + roots->at->final_first));
    HF_TRY(add_finaliser_table(roots, finalisers + roots->at->final_last));
    for (hf_link batch = hf_link_first(word_at(roots, finalisers, roots->at->final_todo)); batch.at;
         hf_link_follow(space, &batch, 0)) {
        uintptr_t count = hf_space_u32(space, batch.at + HF_DUE_FINALISERS_COUNT * (uintptr_t)HF_WORD_BYTES);
        for (uintptr_t index = 0; index < count && !space->faulted; index++) {
            uintptr_t item = HF_DUE_FINALISERS_ITEMS + index * HF_FINALISER_WORDS;
            HF_TRY(add_finaliser(roots, hf_space_field(space, batch.at, item)));
            HF_TRY(add_finalising_value(roots, hf_space_field(space, batch.at, item + 1)));
        }
    }
    return NULL;
}

static hf_error *add_domain(root_finder *roots, const hf_ocaml_domain *domain)
{
    HF_TRY(add_threads(roots, domain));
    name_thread(roots, domain, 0);
    if (!roots->walker->has_domains)
        return NULL;
    HF_TRY(add_named(roots, HF_ROOT_DOMAIN_LOCAL, "Domain.DLS", word_at(roots, domain->state, roots->at->dls_root)));
    roots->thread[0] = '\0';
    return add_domain_finalisers(roots, word_at(roots, domain->state, roots->at->final_info));
}

static hf_error *add_other_roots(root_finder *roots)
{
    const hf_u64_vector *values = &roots->walker->program->other_roots;
    for (size_t index = 0; index < roots->found.held.count; index++)
        HF_TRY(hf_map_put(&roots->named_values, roots->found.held.items[index].value, 0));
    for (size_t index = 0; index < values->count; index++) {
        if (!hf_map_find(&roots->named_values, values->items[index]))
            HF_TRY(add_named(roots, HF_ROOT_RUNTIME, "other roots of the runtime", (uintptr_t)values->items[index]));
    }
    return NULL;
}

static hf_error *gather(root_finder *roots)
{
    const hf_ocaml_program *program = roots->walker->program;
    HF_TRY(add_c_globals(roots, program->runtime->caml_global_roots));
    HF_TRY(add_c_globals(roots, program->runtime->caml_global_roots_young));
    HF_TRY(add_c_globals(roots, program->runtime->caml_global_roots_old));
    for (size_t index = 0; index < program->domains.count; index++)
        HF_TRY(add_domain(roots, &program->domains.items[index]));
    for (size_t index = 0; index < program->finaliser_functions.count; index++)
        HF_TRY(add_finaliser(roots, (uintptr_t)program->finaliser_functions.items[index]));
    for (size_t index = 0; index < program->finalising_values.count; index++)
        HF_TRY(add_finalising_value(roots, (uintptr_t)program->finalising_values.items[index]));

    /* This may begin the walk, which must know by then whose continuations are part of a stack. */
    HF_TRY((roots->walker->is_bytecode ? hf_ocaml_write_bindings : hf_ocaml_write_globals)(roots->walker,
                                                                                           &roots->named_values));
    return add_other_roots(roots);
}

static hf_error *add_edge(void *walker, uintptr_t value)
{
    return hf_ocaml_add_edge(walker, value);
}

hf_error *hf_ocaml_write_roots(hf_ocaml_walker *walker)
{
    root_finder roots = {.walker = walker, .space = walker->space, .at = &walker->layout->at};
    hf_error *error = gather(&roots);
    if (!error)
        error = hf_root_set_write(&roots.found, &walker->writer, add_edge, walker);
    hf_root_set_deinit(&roots.found);
    hf_map_deinit(&roots.named_values);
    return error;
}

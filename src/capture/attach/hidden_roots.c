/* From inside, the runtime is asked for its domains, threads, finalisers and registered names. From outside they are
 * found in its private structures, each of which is recognised by pointers that must agree. */
#include "capture/attach/target.h"

#ifdef __linux__
#include "arch/linux/threads.h"
#endif

#ifdef HF_CAN_SNAPSHOT_FROM_OUTSIDE

enum {
    MAX_THREAD_LOCAL_BYTES = 1 << 20,
    MAX_THREAD_TABLE_ENTRY_WORDS = 32,
    MAX_DOMAINS = 4096,
    MAX_RECORD_WORDS = 32,
};

static hf_error *add_domain(hf_ocaml_program *program, uintptr_t state)
{
    for (size_t index = 0; index < program->domains.count; index++) {
        if (program->domains.items[index].state == state)
            return NULL;
    }
    return hf_vector_push(&program->domains, (hf_ocaml_domain){state});
}

#ifdef _WIN32

/* Thread-local variables have no one form here, and the size of a domain's record depends on the locks in it. So the
 * runtime's array of records is searched for two pointers to a state, side by side. An ended domain's has no heap. */
static hf_error *find_domains_5(hf_target *target, hf_address_space *memory)
{
    hf_ocaml_program *program = &target->program;
    const hf_ocaml_offsets *at = &target->runtime.layout.at;
    uintptr_t records =
        hf_space_word(memory, hf_target_static(target, "all_domains", "caml_interrupt_all_signal_safe"));
    size_t running = hf_space_word(memory, target->runtime.caml_num_domains_running);
    for (size_t index = 0; records && index < (size_t)MAX_DOMAINS * MAX_RECORD_WORDS; index++) {
        if (program->domains.count == running)
            return NULL;
        uintptr_t state = hf_space_field(memory, records, index);
        if (state && state == hf_space_field(memory, records, index + 1) &&
            hf_space_word(memory, state + at->shared_heap) && hf_space_word(memory, state + at->current_stack))
            HF_TRY(add_domain(program, state));
    }
    program->domains.count = 0;
    return NULL;
}

#else

/* 0 unless `record` is that of a running domain. Each thread of a domain has a thread-local pointer to it. */
static uintptr_t state_of_domain(const hf_ocaml_offsets *at, hf_address_space *memory, uintptr_t record)
{
    uintptr_t state = record && record % HF_WORD_BYTES == 0 ? hf_space_word(memory, record + at->record_state) : 0;
    bool is_domain = state && hf_space_word(memory, record + at->record_interrupt_word) == state &&
                     hf_space_u32(memory, state + at->domain_index) == hf_space_u32(memory, record) &&
                     hf_space_u32(memory, record + at->record_is_running) == 1;
    return is_domain ? state : 0;
}

static hf_error *find_domains_5(hf_target *target, hf_address_space *memory)
{
    hf_ocaml_program *program = &target->program;
    const hf_image *image = &target->image;
    size_t whole_words = image->thread_local_bytes - image->thread_local_bytes % HF_WORD_BYTES;
    size_t bytes = HF_MIN(whole_words, (size_t)MAX_THREAD_LOCAL_BYTES);
    for (size_t index = 0; bytes && index < image->threads.count; index++) {
        uintptr_t end = whole_words + hf_arch_thread_locals(&image->threads.items[index].registers,
                                                            image->thread_local_bytes, image->thread_local_alignment);
        uintptr_t state = 0;
        for (size_t offset = HF_WORD_BYTES; offset <= bytes && !state; offset += HF_WORD_BYTES)
            state = state_of_domain(&target->runtime.layout.at, memory, hf_space_word(memory, end - offset));
        if (state)
            HF_TRY(add_domain(program, state));
    }
    return NULL;
}

#endif

hf_error *hf_target_find_domains(hf_target *target, hf_address_space *memory)
{
    hf_ocaml_program *program = &target->program;
    program->domains.count = 0;
    if (!target->runtime.layout.has_domains) {
        uintptr_t state = hf_space_word(memory, target->runtime.Caml_state);
        return state ? add_domain(program, state) : NULL;
    }

    return find_domains_5(target, memory);
}

static bool is_thread(hf_address_space *space, uintptr_t record)
{
    uintptr_t next = record ? hf_space_field(space, record, HF_THREAD_NEXT) : 0;
    return next && hf_space_field(space, next, HF_THREAD_PREVIOUS) == record &&
           hf_space_field(space, hf_space_field(space, record, HF_THREAD_PREVIOUS), HF_THREAD_NEXT) == record;
}

/* The size of the table's entries depends on the C library, so the domain's is searched for. */
static uintptr_t running_thread_5(hf_target *target, uintptr_t state)
{
    hf_address_space *space = &target->space;
    uintptr_t table = hf_space_word(space, hf_target_static(target, "thread_table", "caml_thread_self"));
    const hf_ocaml_offsets *at = &target->runtime.layout.at;
    size_t domain = hf_space_u32(space, state + at->domain_index) % MAX_DOMAINS;
    for (size_t index = domain; table && index <= domain * MAX_THREAD_TABLE_ENTRY_WORDS; index++) {
        uintptr_t record = hf_space_field(space, table, index);
        if (is_thread(space, record) && hf_space_u32(space, record + at->thread_domain) == domain)
            return record;
    }
    return 0;
}

/* Does to the image what the thread would do on taking the runtime's lock. */
static void make_running(hf_target *target, uintptr_t state, uintptr_t record)
{
    const hf_ocaml_offsets *at = &target->runtime.layout.at;
    const uint32_t fields[][2] = {
        {at->local_roots, at->thread_local_roots},         {at->gc_regs, at->thread_gc_regs},
        {at->backtrace_last_exn, at->thread_last_exn},     {at->top_of_stack, at->thread_top_of_stack},
        {at->bottom_of_stack, at->thread_bottom_of_stack}, {at->last_return_address, at->thread_return_address},
    };
    for (size_t index = 0; index < HF_COUNT(fields); index++)
        hf_image_store(&target->image, state + fields[index][0],
                       hf_space_word(&target->space, record + fields[index][1]));
}

/* If the last thread to run has ended, the runtime's state is still that thread's, and its record is freed. */
static uintptr_t running_thread_4(hf_target *target, uintptr_t state)
{
    hf_address_space *space = &target->space;
    uintptr_t record = hf_space_word(space, hf_target_static(target, "curr_thread", "caml_thread_self"));
    if (!record || is_thread(space, record))
        return record;

    hf_statics variables = hf_target_statics(target, "caml_thread_initialize");
    for (size_t index = 0; index < HF_MAX_STATICS; index++) {
        record = hf_space_word(space, variables.addresses[index]);
        if (is_thread(space, record)) {
            make_running(target, state, record);
            return record;
        }
    }
    return 0;
}

static hf_error *add_finaliser_table(hf_target *target, hf_address_space *space, uintptr_t finalisers)
{
    uintptr_t table = hf_space_word(space, finalisers);
    uintptr_t count = hf_space_field(space, finalisers, HF_FINALISERS_COUNT);
    for (uintptr_t index = 0; index < count && !space->faulted; index++)
        HF_TRY(hf_vector_push(&target->program.finaliser_functions,
                              hf_space_field(space, table, index * HF_FINALISER_WORDS)));
    return NULL;
}

/* OCaml 4 scans two tables, using the items and the count of each, and then the list of finalisers that are due. */
static hf_error *add_finalisers(hf_target *target)
{
    hf_ocaml_program *program = &target->program;
    hf_address_space space = hf_image_space(&target->image);
    hf_statics used = hf_target_statics(target, "caml_final_do_roots");
    for (const uintptr_t *pair = used.addresses; pair < used.addresses + 4; pair += 2) {
        uintptr_t table = HF_MIN(pair[0], pair[1]);
        if (HF_MAX(pair[0], pair[1]) != table + HF_FINALISERS_COUNT * (uintptr_t)HF_WORD_BYTES) {
            target->lacks_finalisers = true;
            return NULL;
        }
        HF_TRY(add_finaliser_table(target, &space, table));
    }
    for (hf_link batch = hf_link_first(hf_space_word(&space, used.addresses[4])); batch.at;
         hf_link_follow(&space, &batch, 0)) {
        uintptr_t count = (uint32_t)hf_space_field(&space, batch.at, HF_DUE_FINALISERS_COUNT);
        for (uintptr_t index = 0; index < count && !space.faulted; index++) {
            uintptr_t item = HF_DUE_FINALISERS_ITEMS + index * HF_FINALISER_WORDS;
            HF_TRY(hf_vector_push(&program->finaliser_functions, hf_space_field(&space, batch.at, item)));
            HF_TRY(hf_vector_push(&program->finalising_values, hf_space_field(&space, batch.at, item + 1)));
        }
    }
    return NULL;
}

/* An entry starts with its root. */
static hf_error *add_registered_names(hf_target *target, uintptr_t table)
{
    for (size_t bucket = 0; bucket < HF_NAMED_VALUE_BUCKETS; bucket++) {
        hf_address_space space = hf_image_space(&target->image);
        for (hf_link entry = hf_link_first(hf_space_field(&space, table, bucket)); entry.at;
             hf_link_follow(&space, &entry, HF_NAMED_VALUE_NEXT * (intptr_t)HF_WORD_BYTES)) {
            uintptr_t name = entry.at + HF_NAMED_VALUE_NAME * (uintptr_t)HF_WORD_BYTES;
            char initial = (char)hf_space_u8(&space, name);
            if (initial <= ' ' || initial > '~')
                break;
            HF_TRY(hf_map_put(&target->program.registered_names, entry.at, name));
        }
    }
    return NULL;
}

hf_error *hf_target_find_hidden_roots(hf_target *target)
{
    hf_ocaml_program *program = &target->program;
    bool has_domains = target->runtime.layout.has_domains;
    for (size_t index = 0; index < program->domains.count; index++) {
        hf_ocaml_domain *domain = &program->domains.items[index];
        domain->running_thread = (has_domains ? running_thread_5 : running_thread_4)(target, domain->state);
    }

    /* In OCaml 5 the function also uses a lock, before or after the table. No entry of that passes for a name. */
    uintptr_t names = hf_symbols_find(&program->symbols, "named_value_table");
    hf_statics tables = names ? (hf_statics){{names}} : hf_target_statics(target, "caml_iterate_named_values");
    hf_map_deinit(&program->registered_names);
    for (size_t index = 0; index <= has_domains; index++)
        HF_TRY(add_registered_names(target, tables.addresses[index]));

    program->finaliser_functions.count = 0;
    program->finalising_values.count = 0;
    return has_domains ? NULL : add_finalisers(target);
}

#endif

/* Prints one part of a runtime's description, and fails to compile if a shared constant or a function's type is not
 * what holdfast assumes. It includes the runtime's own C file, SOURCE, to see the structures that are private to it. */
#ifdef SOURCE
#include SOURCE
#endif

#include <stdio.h>
#include <string.h>

#include "ocaml/layout.h"
#include <caml/version.h>

#define IS_5 (OCAML_VERSION_MAJOR >= 5)
#define PRINT(field, number) printf("            ." #field " = %d,\n", (int)(number));
#define SAME(ours, theirs) _Static_assert((ours) == (theirs), #ours " has changed in this version");
#define WORD_OF(ours, type, field) SAME(ours * sizeof(value), offsetof(type, field))
#define HAS_TYPE(function, type) _Static_assert(__builtin_types_compatible_p(__typeof__(function), type), #function);

#if defined(PART_traits)

static void describe(void)
{
    printf("        .has_domains = %s,\n", IS_5 ? "true" : "false");
    printf("        .has_wide_locations = %s,\n", OCAML_VERSION >= 50200 ? "true" : "false");
    printf("        .loses_young_samples = %s,\n", IS_5 && OCAML_VERSION < 50400 ? "true" : "false");
}

#elif defined(PART_headers)

#include "ocaml/header_offsets.h"
#include <caml/bigarray.h>
#include <caml/callback.h>
#include <caml/custom.h>
#include <caml/finalise.h>
#include <caml/globroots.h>
#include <caml/memory.h>
#include <caml/memprof.h>
#include <caml/roots.h>
#include <caml/skiplist.h>
#include <caml/weak.h>

WORD_OF(HF_LOCAL_ROOTS_NEXT, struct caml__roots_block, next)
WORD_OF(HF_LOCAL_ROOTS_TABLE_COUNT, struct caml__roots_block, ntables)
WORD_OF(HF_LOCAL_ROOTS_ITEM_COUNT, struct caml__roots_block, nitems)
WORD_OF(HF_LOCAL_ROOTS_TABLES, struct caml__roots_block, tables)
SAME((HF_LOCAL_ROOTS_TABLES + HF_MAX_LOCAL_ROOTS_TABLES) * sizeof(value), sizeof(struct caml__roots_block))
WORD_OF(0, struct skiplist, forward)
WORD_OF(HF_CELL_KEY, struct skipcell, key)
WORD_OF(HF_CELL_IS_DELETED, struct skipcell, data)
WORD_OF(HF_CELL_NEXT, struct skipcell, forward)
SAME(HF_EPHEMERON_LINK, CAML_EPHE_LINK_OFFSET)
SAME(HF_EPHEMERON_DATA, CAML_EPHE_DATA_OFFSET)
SAME(HF_EPHEMERON_FIRST_KEY, CAML_EPHE_FIRST_KEY)

WORD_OF(HF_CUSTOM_IDENTIFIER, struct custom_operations, identifier)
WORD_OF(HF_CUSTOM_FINALISER, struct custom_operations, finalize)

/* A custom block's data follows the pointer to its operations. */
WORD_OF((HF_BIGARRAY_DATA - 1), struct caml_ba_array, data)
WORD_OF((HF_BIGARRAY_DIMENSION_COUNT - 1), struct caml_ba_array, num_dims)
WORD_OF((HF_BIGARRAY_FLAGS - 1), struct caml_ba_array, flags)
WORD_OF((HF_BIGARRAY_SHARED - 1), struct caml_ba_array, proxy)
WORD_OF((HF_BIGARRAY_DIMENSIONS - 1), struct caml_ba_array, dim)
WORD_OF(HF_BIGARRAY_SHARED_DATA, struct caml_ba_proxy, data)
WORD_OF(HF_BIGARRAY_SHARED_MAPPED_BYTES, struct caml_ba_proxy, size)
WORD_OF(HF_BIGARRAY_SHARED_COUNT, struct caml_ba_proxy, refcount)
SAME(HF_BIGARRAY_KIND_MASK, CAML_BA_KIND_MASK)
SAME(HF_BIGARRAY_IS_ALLOCATED, CAML_BA_MANAGED)
SAME(HF_BIGARRAY_IS_MAPPED, CAML_BA_MAPPED_FILE)
SAME(HF_BIGARRAY_MAX_DIMENSIONS, CAML_BA_MAX_NUM_DIMS)

#include <caml/minor_gc.h>
WORD_OF(HF_TABLE_START, struct caml_custom_table, base)
WORD_OF(HF_TABLE_END, struct caml_custom_table, end)
WORD_OF(HF_TABLE_NEXT, struct caml_custom_table, ptr)
SAME(HF_TABLE_WORDS * sizeof(value), sizeof(struct caml_ref_table))
WORD_OF(0, struct caml_custom_elt, block)
WORD_OF(HF_CUSTOM_ENTRY_DECLARED, struct caml_custom_elt, mem)
SAME(HF_CUSTOM_ENTRY_WORDS * sizeof(value), sizeof(struct caml_custom_elt))

SAME(HF_TAG_LAZY, Lazy_tag)
SAME(HF_TAG_CLOSURE, Closure_tag)
SAME(HF_TAG_OBJECT, Object_tag)
SAME(HF_TAG_INFIX, Infix_tag)
SAME(HF_TAG_FORWARD, Forward_tag)
SAME(HF_TAG_ABSTRACT, No_scan_tag)
SAME(HF_TAG_STRING, String_tag)
SAME(HF_TAG_FLOAT, Double_tag)
SAME(HF_TAG_FLOAT_ARRAY, Double_array_tag)
SAME(HF_TAG_CUSTOM, Custom_tag)
SAME(1, Wosize_hd((header_t)1 << HF_HEADER_SIZE_SHIFT))

/* recorder/ocaml/collector_4.c and collector_5.c call these through pointers. */
HAS_TYPE(caml_iterate_named_values, void(caml_named_action))
#if IS_5
#include <caml/domain.h>
#include <caml/gc_stats.h>
#include <caml/shared_heap.h>

SAME(HF_TAG_CONTINUATION, Cont_tag)
SAME(HF_HEADER_STATIC_COLOUR, NOT_MARKABLE)
SAME(HF_SCAN_ONLY_YOUNG_VALUES, SCANNING_ONLY_YOUNG_VALUES)
SAME(HF_FIRST_OUTSIDE_SOURCE, CAML_MEMPROF_SRC_CUSTOM)
WORD_OF(0, struct stack_info, sp)
WORD_OF(0, struct caml_ephe_info, todo)
WORD_OF(1, struct caml_ephe_info, live)
WORD_OF(HF_STATISTICS_POOL_WORDS, struct heap_stats, pool_words)
WORD_OF(HF_STATISTICS_POOL_USED_WORDS, struct heap_stats, pool_live_words)
WORD_OF(HF_STATISTICS_LARGE_WORDS, struct heap_stats, large_words)
WORD_OF(HF_STATISTICS_MOST_POOL_WORDS, struct heap_stats, pool_max_words)
WORD_OF(HF_ALLOCATION_STATISTICS, struct gc_stats, heap_stats)
SAME((HF_ALLOCATION_STATISTICS + HF_STATISTICS_WORDS) * sizeof(value), sizeof(struct gc_stats))
WORD_OF((HF_CUSTOM_TABLE * HF_TABLE_WORDS), struct caml_minor_tables, custom)
SAME(HF_STATISTICS_WORDS * sizeof(value), sizeof(struct heap_stats))

typedef caml_domain_state *domain;
HAS_TYPE(*(scanning_action)0, void(void *, value, volatile value *))
HAS_TYPE(*(scan_roots_hook)0, void(scanning_action, scanning_action_flags, void *, domain))
HAS_TYPE(caml_do_roots, void(scanning_action, scanning_action_flags, void *, domain, int))
HAS_TYPE(caml_scan_global_roots, void(scanning_action, void *))
HAS_TYPE(caml_memprof_scan_roots, void(scanning_action, scanning_action_flags, void *, domain, _Bool))
#if OCAML_VERSION >= 50500
typedef void leader_setup(domain, void *unused_context);
#else
typedef void leader_setup(domain);
#endif
HAS_TYPE(caml_try_run_on_all_domains, int(void (*)(domain, void *, int, domain *), void *, leader_setup *))
HAS_TYPE(caml_enter_global_barrier, void(int))
HAS_TYPE(caml_global_barrier_num_participating, int(void))
HAS_TYPE(caml_accum_orphan_heap_stats, void(struct heap_stats *))
HAS_TYPE(caml_collect_heap_stats_sample, void(struct caml_heap_state *, struct heap_stats *))

/* These are among recorder/ocaml/host.h's optional symbols. */
#include <caml/frame_descriptors.h>
HAS_TYPE(caml_compute_gc_stats, void(struct gc_stats *))
HAS_TYPE(caml_memprof_set_trigger, void(domain))
HAS_TYPE(caml_reset_young_limit, void(domain))
HAS_TYPE(caml_get_frame_descrs, caml_frame_descrs *(void))
HAS_TYPE(caml_get_stack_sp_pc, void(struct stack_info *, char **, uintnat *))
HAS_TYPE(caml_next_frame_descriptor, frame_descr *(caml_frame_descrs *, uintnat *, char **, struct stack_info *))
WORD_OF(0, struct stack_handler, handle_value)
#else
SAME(HF_HEADER_FREE_COLOUR, Caml_blue)
SAME(offsetof(caml_domain_state, ref_table) + HF_CUSTOM_TABLE * sizeof(value),
     offsetof(caml_domain_state, custom_table))
HAS_TYPE(*(scanning_action)0, void(value, value *))
HAS_TYPE(caml_do_roots, void(scanning_action, int))
HAS_TYPE(caml_final_do_roots, void(scanning_action))
HAS_TYPE(caml_memprof_do_roots, void(scanning_action))
HAS_TYPE(caml_memprof_track_custom, void(value, mlsize_t))
HAS_TYPE(caml_memprof_renew_minor_sample, void(void))
HAS_TYPE(caml_next_frame_descriptor, frame_descr *(uintnat *, char **))
#endif

static void describe(void){HF_HEADER_OFFSETS(PRINT) HF_STACK_OFFSETS(PRINT)}

#elif defined(PART_finalisers)

#if IS_5
#define DUE struct final_todo
#else
#define DUE struct to_do
#endif
WORD_OF(HF_FINALISERS_TABLE, struct finalisable, table)
WORD_OF(HF_FINALISERS_COUNT, struct finalisable, young)
SAME(HF_FINALISER_WORDS * sizeof(value), sizeof(struct final))
WORD_OF(HF_DUE_FINALISERS_COUNT, DUE, size)
WORD_OF(HF_DUE_FINALISERS_ITEMS, DUE, item)

static void describe(void)
{
}

#elif defined(PART_named_values)

SAME(HF_NAMED_VALUE_BUCKETS, Named_value_size)
WORD_OF(HF_NAMED_VALUE_NEXT, struct named_value, next)
WORD_OF(HF_NAMED_VALUE_NAME, struct named_value, name)

static void describe(void)
{
}

#elif defined(PART_threads)

#define IN_THREAD(field) offsetof(struct caml_thread_struct, field)
WORD_OF(HF_THREAD_VALUE, struct caml_thread_struct, descr)
WORD_OF(HF_THREAD_NEXT, struct caml_thread_struct, next)
WORD_OF(HF_THREAD_PREVIOUS, struct caml_thread_struct, prev)

static void describe(void)
{
    PRINT(thread_local_roots, IN_THREAD(local_roots))
#if IS_5 || defined(NATIVE_CODE)
    PRINT(thread_gc_regs, IN_THREAD(gc_regs))
#endif
    PRINT(thread_last_exn, IN_THREAD(backtrace_last_exn))
#if IS_5
    PRINT(thread_current_stack, IN_THREAD(current_stack))
    PRINT(thread_domain, IN_THREAD(domain_id))
#elif !defined(NATIVE_CODE)
    PRINT(thread_extern_sp, IN_THREAD(sp))
    PRINT(thread_stack_high, IN_THREAD(stack_high))
#else
    PRINT(thread_top_of_stack, IN_THREAD(top_of_stack))
    PRINT(thread_bottom_of_stack, IN_THREAD(bottom_of_stack))
    PRINT(thread_return_address, IN_THREAD(last_retaddr))
#endif
}

#elif defined(PART_bytecode)

#include "ocaml/opcodes.h"
#include <caml/codefrag.h>
#include <caml/fix_code.h>
#include <caml/instruct.h>

SAME(HF_OPCODE_ACC0, (int)ACC0)
SAME(HF_OPCODE_POP, (int)POP)
SAME(HF_OPCODE_C_CALL1, (int)C_CALL1)
SAME(HF_OPCODE_RETURN, (int)RETURN)
SAME(HF_OPCODE_GRAB, (int)GRAB)
SAME(HF_OPCODE_PUSHOFFSETCLOSURE0, (int)PUSHOFFSETCLOSURE0)
SAME(HF_OPCODE_C_CALL2, (int)C_CALL2)
SAME(HF_OPCODE_GETPUBMET, (int)GETPUBMET)
SAME(IS_5 ? HF_OPCODE_COUNT : HF_OPCODE_COUNT_IN_4, (int)FIRST_UNIMPLEMENTED_OP)
SAME(HF_FRAGMENT_WITHOUT_DIGEST, (int)DIGEST_IGNORE)
SAME(HF_TABLE_ITEMS_BYTES, offsetof(struct ext_table, contents))
WORD_OF(0, struct debug_info, start)
WORD_OF(1, struct debug_info, end)
WORD_OF(0, struct code_fragment, code_start)
WORD_OF(HF_FRAGMENT_NUMBER, struct code_fragment, fragnum)
HAS_TYPE(caml_set_instruction, void(int32_t *, int32_t))
HAS_TYPE(caml_find_code_fragment_by_pc, struct code_fragment *(char *))
HAS_TYPE(caml_register_code_fragment, int(char *, char *, enum digest_status, unsigned char *))

static void describe(void)
{
}

#elif defined(PART_domains)

static void describe(void)
{
#if IS_5
    WORD_OF(0, struct dom_internal, id)
    PRINT(record_state, offsetof(struct dom_internal, state))
    PRINT(record_interrupt_word, offsetof(struct dom_internal, interruptor.interrupt_word))
    PRINT(record_is_running, offsetof(struct dom_internal, interruptor.running))
#endif
}

#elif defined(PART_samples)

#if IS_5
typedef struct entry_s entry;
#else
typedef struct tracked entry;
#endif
#define IN_ENTRY(field) ((int)offsetof(entry, field) - (int)offsetof(entry, user_data))

#if IS_5
#define RANDOM(variable) ((memprof_domain_t)0)->variable
WORD_OF(HF_STASHED_STACK_DEPTH, callstack_stash_s, frames)
WORD_OF(HF_STASHED_STACK_ENTRIES, callstack_stash_s, stack)
SAME(HF_PROFILE_STATUS, CONFIG_FIELD_STATUS)
SAME(HF_PROFILE_RATE, CONFIG_FIELD_LAMBDA)
SAME(HF_PROFILE_SAMPLING, CONFIG_STATUS_SAMPLING)
SAME(HF_PROFILE_STOPPED, CONFIG_STATUS_STOPPED)
#else
#define RANDOM(variable) variable
#endif
SAME(HF_RANDOM_LANES, RAND_BLOCK_SIZE)
HAS_TYPE(RANDOM(xoshiro_state), uint32_t[4][HF_RANDOM_LANES])
HAS_TYPE(RANDOM(rand_pos), uint32_t)
HAS_TYPE(RANDOM(next_rand_geom), uintnat)

static void describe(void)
{
    PRINT(sample_block, IN_ENTRY(block))
    PRINT(sample_words, IN_ENTRY(wosize))
#if IS_5
    PRINT(sample_count, IN_ENTRY(samples))
    PRINT(random_state, offsetof(memprof_domain_s, xoshiro_state))
    PRINT(random_position, offsetof(memprof_domain_s, rand_pos))
    PRINT(random_gap, offsetof(memprof_domain_s, next_rand_geom))
    PRINT(table_first_young, offsetof(entries_s, young))
    PRINT(table_first_with_callback, offsetof(entries_s, active))
    PRINT(table_profile, offsetof(entries_s, config))
    PRINT(samples_table, offsetof(memprof_domain_s, entries))
    PRINT(samples_threads, offsetof(memprof_domain_s, threads))
    PRINT(samples_orphans, offsetof(memprof_domain_s, orphans))
    PRINT(thread_samples_table, offsetof(memprof_thread_s, entries))
    PRINT(thread_samples_next, offsetof(memprof_thread_s, next))
    PRINT(orphan_table, offsetof(memprof_orphan_table_s, entries))
    PRINT(orphan_next, offsetof(memprof_orphan_table_s, next))
#else
    PRINT(sample_count, IN_ENTRY(n_samples))
#endif
}

#elif defined(PART_sample_flags) && IS_5

static int first_bit(const struct entry_s *entry)
{
    const unsigned char *bytes = (const unsigned char *)&entry->user_data;
    int bit = 0;
    while (!(bytes[bit / 8] >> bit % 8 & 1))
        bit++;
    return bit;
}

#define BIT(field, mask) first_bit(&(struct entry_s){.field = (mask)})

static void describe(void)
{
    PRINT(sample_bytes, sizeof(struct entry_s))
    PRINT(sample_born_young, BIT(alloc_young, 1))
    PRINT(sample_promoted, BIT(promoted, 1))
    PRINT(sample_deallocated, BIT(deallocated, 1))
    PRINT(sample_allocation_reported, BIT(callbacks, CB_MASK(CB_ALLOC)))
    PRINT(sample_promotion_reported, BIT(callbacks, CB_MASK(CB_PROMOTE)))
}

#elif defined(PART_sample_flags)

static void describe(void)
{
    PRINT(sample_bytes, sizeof(struct tracked))
}

#endif

int main(void)
{
    describe();
    return 0;
}

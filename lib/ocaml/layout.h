/* The description of one version of OCaml's runtime: where things are in its structures, and how it behaves.
 *
 * versions.c has one for each supported version and processor. scripts/describe-ocaml writes that file from the
 * compiler's own sources, and checks there the constants that all versions share. No other code tests a version's
 * number. */
#ifndef HF_OCAML_LAYOUT_H
#define HF_OCAML_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In bytes, unless a comment says otherwise. A field that a version does not have is 0. */
typedef struct {
    /* The domain's state. */
    uint32_t young_ptr;
    uint32_t young_start;
    uint32_t young_end;
    uint32_t minor_tables; /* a pointer to each in OCaml 4, and one to all in OCaml 5 */
    uint32_t local_roots;
    uint32_t gc_regs;
    uint32_t backtrace_last_exn;
    uint32_t top_of_stack; /* OCaml 4 */
    uint32_t bottom_of_stack;
    uint32_t last_return_address;
    uint32_t exception_pointer;
    uint32_t in_minor_collection;
    uint32_t extern_sp; /* OCaml 4's bytecode */
    uint32_t stack_high;
    uint32_t current_stack; /* OCaml 5 */
    uint32_t c_stack;
    uint32_t ephe_info;
    uint32_t final_info;
    uint32_t shared_heap;
    uint32_t domain_index;
    uint32_t unique_id;
    uint32_t dls_root;
    uint32_t memprof;
    uint32_t external_interrupt;

    /* Stacks, relative to a frame's stack pointer. */
    int32_t return_address;
    uint32_t callback_link; /* OCaml 4 */
    uint32_t first_frame;   /* OCaml 5 */
    uint32_t saved_gc_regs;
    uint32_t stack_header_bytes;

    /* Fibers, in OCaml 5. */
    uint32_t fiber_trap;
    uint32_t fiber_handler;
    uint32_t handler_effect;
    uint32_t handler_parent;
    uint32_t handler_bytes; /* its size */

    /* The head that lies before each chunk of OCaml 4's major heap. */
    int32_t chunk_size;
    int32_t chunk_next;

    /* A domain's finalisers, in OCaml 5. */
    uint32_t final_first;
    uint32_t final_last;
    uint32_t final_todo;

    /* struct caml_loc_info, which caml_debuginfo_location fills. The numbers in it are ints. */
    uint32_t location_file;
    uint32_t location_function;
    uint32_t location_line;
    uint32_t location_start_column;
    uint32_t location_end_column;

    uint32_t section_table; /* in OCaml 5's parameters, before its size */
    uint32_t size_bits;     /* the width of the size in a header */
    uint32_t channel_bytes; /* buffer included */
    uint32_t channel_end;   /* the pointer to the end of that buffer */

    /* The rest is in no header. First, the record of a system thread. */
    uint32_t thread_local_roots;
    uint32_t thread_gc_regs;
    uint32_t thread_last_exn;
    uint32_t thread_top_of_stack; /* OCaml 4 */
    uint32_t thread_bottom_of_stack;
    uint32_t thread_return_address;
    uint32_t thread_extern_sp; /* OCaml 4's bytecode, which has the local roots and the exception as native code does */
    uint32_t thread_stack_high;
    uint32_t thread_current_stack; /* OCaml 5 */
    uint32_t thread_domain;

    /* OCaml 5's record of a domain on Linux, which starts with the domain's index. */
    uint32_t record_state;
    uint32_t record_interrupt_word;
    uint32_t record_is_running;

    /* A Memprof entry, relative to its user data. */
    int32_t sample_block;
    int32_t sample_words;
    int32_t sample_count;
    uint32_t sample_bytes; /* its size */

    /* The flags of an entry in OCaml 5, each as a number of bits from the user data. */
    uint32_t sample_born_young;
    uint32_t sample_promoted;
    uint32_t sample_deallocated;
    uint32_t sample_allocation_reported;
    uint32_t sample_promotion_reported;

    /* OCaml 5's tables of entries: two indices and a profile in each, and the tables of a domain, a thread and an ended
     * profile. */
    uint32_t table_first_young;
    uint32_t table_first_with_callback;
    uint32_t table_profile;
    uint32_t samples_table;
    uint32_t samples_threads;
    uint32_t samples_orphans;
    uint32_t thread_samples_table;
    uint32_t thread_samples_next;
    uint32_t orphan_table;
    uint32_t orphan_next;

    /* Memprof's random numbers in a domain of OCaml 5. See recorder/ocaml/random_streams.h. */
    uint32_t random_state;
    uint32_t random_position;
    uint32_t random_gap;
} hf_ocaml_offsets;

typedef struct {
    unsigned version; /* 503 for OCaml 5.3 */
    const char *name; /* "OCaml 5.3" */
    const char *mark; /* a primitive that every program of this version links, and no earlier version has */

    bool has_domains;           /* and with them fibers, runtime events, and no naked pointers */
    bool has_wide_locations;    /* debug information spans lines, and keeps columns that don't fit elsewhere */
    bool loses_young_samples;   /* see recorder/ocaml/domain_samples.h */
    uint32_t frame_pointer_gap; /* what frame pointers add to `first_frame` */

    hf_ocaml_offsets at;
} hf_ocaml_layout;

/* From the oldest to the newest, without frame pointers. */
extern const hf_ocaml_layout hf_ocaml_layouts[];
extern const size_t hf_ocaml_layout_count;

/* Places in the runtime's structures that are the same in every version, in words. */
enum {
    HF_LOCAL_ROOTS_NEXT = 0,
    HF_LOCAL_ROOTS_TABLE_COUNT,
    HF_LOCAL_ROOTS_ITEM_COUNT,
    HF_LOCAL_ROOTS_TABLES,
    HF_MAX_LOCAL_ROOTS_TABLES = 5,

    /* A cell of the skip lists of global roots. */
    HF_CELL_KEY = 0,
    HF_CELL_IS_DELETED,
    HF_CELL_NEXT,

    HF_THREAD_VALUE = 0,
    HF_THREAD_NEXT,
    HF_THREAD_PREVIOUS,

    HF_FINALISERS_TABLE = 0,
    HF_FINALISERS_COUNT = 2,
    HF_FINALISER_WORDS = 3,
    HF_DUE_FINALISERS_COUNT = 1,
    HF_DUE_FINALISERS_ITEMS,

    /* Callback.register's table, whose entries start with their root. */
    HF_NAMED_VALUE_BUCKETS = 13,
    HF_NAMED_VALUE_NEXT = 1,
    HF_NAMED_VALUE_NAME,

    HF_EPHEMERON_LINK = 0,
    HF_EPHEMERON_DATA,
    HF_EPHEMERON_FIRST_KEY,

    /* A fragment of bytecode starts with its bounds. Its number is an int. */
    HF_FRAGMENT_NUMBER = 2,

    /* The operations of a custom block. */
    HF_CUSTOM_IDENTIFIER = 0,
    HF_CUSTOM_FINALISER,

    /* A Bigarray's block, and the record that its slices share. */
    HF_BIGARRAY_DATA = 1,
    HF_BIGARRAY_DIMENSION_COUNT,
    HF_BIGARRAY_FLAGS,
    HF_BIGARRAY_SHARED,
    HF_BIGARRAY_DIMENSIONS,
    HF_BIGARRAY_SHARED_COUNT = 0,
    HF_BIGARRAY_SHARED_DATA,
    HF_BIGARRAY_SHARED_MAPPED_BYTES,

    /* The stack of a sample whose callback has yet to run, where OCaml 5 keeps it outside the heap. */
    HF_STASHED_STACK_DEPTH = 0,
    HF_STASHED_STACK_ENTRIES,

    /* A profile of Memprof in OCaml 5: two of its fields, and two values of the first. */
    HF_PROFILE_STATUS = 0,
    HF_PROFILE_RATE,
    HF_PROFILE_SAMPLING = 0,
    HF_PROFILE_STOPPED,

    /* The tables that a minor collection empties. The last has the young custom blocks. */
    HF_TABLE_START = 0,
    HF_TABLE_END,
    HF_TABLE_NEXT = 3,
    HF_TABLE_WORDS = 7,
    HF_CUSTOM_TABLE = 2,
    HF_MINOR_TABLE_COUNT,
    HF_CUSTOM_ENTRY_DECLARED = 1,
    HF_CUSTOM_ENTRY_WORDS = 3,

    /* OCaml 5's struct heap_stats. In struct gc_stats it follows so many numbers of 64 bits. */
    HF_ALLOCATION_STATISTICS = 4,
    HF_STATISTICS_POOL_WORDS = 0,
    HF_STATISTICS_MOST_POOL_WORDS,
    HF_STATISTICS_POOL_USED_WORDS,
    HF_STATISTICS_LARGE_WORDS = 5,
    HF_STATISTICS_WORDS = 8,
};

/* Other constants of every version. */
enum {
    HF_BIGARRAY_KIND_MASK = 0xff,
    HF_BIGARRAY_IS_ALLOCATED = 0x200,
    HF_BIGARRAY_IS_MAPPED = 0x400,
    HF_BIGARRAY_MAX_DIMENSIONS = 16,

    HF_TAG_CONTINUATION = 245, /* from OCaml 5 on */
    HF_TAG_LAZY,
    HF_TAG_CLOSURE,
    HF_TAG_OBJECT,
    HF_TAG_INFIX,
    HF_TAG_FORWARD,
    HF_TAG_ABSTRACT, /* this and the following hold no values */
    HF_TAG_STRING,
    HF_TAG_FLOAT,
    HF_TAG_FLOAT_ARRAY,
    HF_TAG_CUSTOM,
    HF_TAG_COUNT,

    HF_HEADER_SIZE_SHIFT = 10,
    HF_HEADER_STATIC_COLOUR = 3 << 8, /* in OCaml 4 also that of marked blocks */
    HF_HEADER_FREE_COLOUR = 2 << 8,   /* in OCaml 4 */

    HF_SCAN_ONLY_YOUNG_VALUES = 1,
    HF_FRAGMENT_WITHOUT_DIGEST = 3,

    /* The runtime's growable tables have their count and their capacity, which are ints, and then their items. */
    HF_TABLE_ITEMS_BYTES = 8,

    /* Each field of a domain's state takes this much, also in 32 bits. */
    HF_STATE_FIELD_BYTES = 8,

    /* Memprof has this many generators of four 32-bit words each, and draws one number from each at a time. */
    HF_RANDOM_LANES = 64,

    /* Memprof's sources from this one on are outside the heap: what a custom block declares, then Unix.map_file. */
    HF_FIRST_OUTSIDE_SOURCE = 2,
};

#endif

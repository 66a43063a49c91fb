/* One snapshot of a heap, in any language: flat arrays of nodes and edges.
 *
 * Node 0 stands for the program and has an edge to each root. Root N is node N + 1. The other nodes are blocks, and
 * each is reachable from node 0. What many nodes have in common is kept once, in a shape, so that a node costs 8 bytes
 * and an edge 4. Texts are in the profile's `code.names`. A zeroed graph is empty. */
#ifndef HF_MODEL_HEAP_GRAPH_H
#define HF_MODEL_HEAP_GRAPH_H

#include "model/code.h"
#include "model/contents.h"
#include "model/names_table.h"

typedef uint32_t hf_node_id;

enum {
    HF_PROGRAM_NODE = 0
};

/* The numbers of this and the next enumeration are stored in recordings. */
typedef enum {
    HF_ROOT_GLOBAL,
    HF_ROOT_STACK,
    HF_ROOT_C,
    HF_ROOT_FINALISER,
    HF_ROOT_DOMAIN_LOCAL,
    HF_ROOT_STABLE_POINTER,
    HF_ROOT_CAF,
    HF_ROOT_WEAK,
    HF_ROOT_RUNTIME,
    HF_ROOT_KIND_COUNT,
} hf_root_kind;

typedef enum {
    HF_SPACE_NONE,    /* not counted: the program, a root, static data, a suspended stack */
    HF_SPACE_HEAP,    /* a block of the collected heap */
    HF_SPACE_OUTSIDE, /* a buffer outside the heap, with an edge from each block that owns it */
    HF_SPACE_COUNT,
} hf_space;

/* What a node outside the heap is. No byte is of two kinds, nor in `stacks` or `major_heap` of hf_memory_sizes. The
 * numbers are stored in recordings. */
typedef enum {
    HF_OUTSIDE_BUFFER, /* a channel's, or one of a later kind */
    HF_OUTSIDE_BIGARRAY,
    HF_OUTSIDE_MAPPED_FILE,   /* of Unix.map_file; it need not be resident */
    HF_OUTSIDE_DECLARED,      /* by a custom block; known only from samples */
    HF_OUTSIDE_FIBER_STACK,   /* of a continuation that is reachable */
    HF_OUTSIDE_DROPPED_STACK, /* of one that is not; under a root of their own */
    HF_OUTSIDE_PINNED,        /* what GHC's live objects leave of a pinned block */
    HF_OUTSIDE_TIED_C,        /* a sampled C block that a value points at */
    HF_OUTSIDE_UNTIED_C,      /* one that no value points at; under a root of their own */
    HF_OUTSIDE_KIND_COUNT,
} hf_outside_kind;

/* Whether it is known how much of such memory is in use. */
static inline bool hf_outside_kind_has_use(hf_outside_kind kind)
{
    return kind == HF_OUTSIDE_BIGARRAY || kind == HF_OUTSIDE_MAPPED_FILE || kind == HF_OUTSIDE_FIBER_STACK ||
           kind == HF_OUTSIDE_PINNED;
}

#define HF_DROPPED_STACKS_ROOT "continuations that were never resumed"
#define HF_UNTIED_C_ROOT "C blocks that no value points at"

/* What the shape of such a node says besides its bytes. */
typedef struct {
    hf_outside_kind kind;
    uint64_t used_bytes;    /* by frames, slices or pinned objects; for other kinds, all */
    uint64_t sampled_bytes; /* its own size, if it also stands for those like it that were not sampled; or 0 */
} hf_outside_part;

/* A snapshot's nodes of one kind. The kinds' bytes add up to its bytes outside the heap. */
typedef struct {
    uint64_t nodes;
    uint64_t bytes;
    uint64_t held_bytes; /* the same, but that pinned blocks count whole, with their live objects */
    uint64_t used_bytes; /* a part of those */
    bool is_estimate;
    double variance; /* of an estimate */
} hf_outside_total;

/* How the function of a global's location ends if the global is the block of a submodule. */
#define HF_MODULE_BLOCK_SUFFIX ".(module)"

/* How a global's name ends if a later binding hides it, and the type of a partial application in bytecode. */
#define HF_SHADOWED_SUFFIX " (shadowed)"
#define HF_PARTIAL_APPLICATION_SUFFIX " (partly applied)"

/* The part that an OCaml block plays in a standard container. */
typedef enum {
    /* The walker finds these by their invariants, and their numbers are stored in recordings. */
    HF_FORM_NONE,  /* no record, tuple, constructor or array; or its walker did not look */
    HF_FORM_PLAIN, /* none of the below */
    HF_FORM_HASHTBL,
    HF_FORM_SHADOWED_BINDING,
    HF_FORM_MAP,
    HF_FORM_SET,
    HF_FORM_QUEUE,
    HF_FORM_BUFFER,
    HF_FORM_PROMISE,
    HF_STORED_FORM_COUNT,

    /* These follow from the graph. */
    HF_FORM_BUCKETS = HF_STORED_FORM_COUNT,
    HF_FORM_BINDING,
    HF_FORM_QUEUE_CELL,
    HF_FORM_BUFFER_PART,
    HF_FORM_PROMISE_STATE,
    HF_FORM_PROMISE_CALLBACKS,
    HF_FORM_CALLBACK_LIST,
    HF_FORM_LIST,
    HF_FORM_OPTION,
    HF_FORM_REF,
    HF_FORM_COUNT,
} hf_form;

typedef struct {
    hf_root_kind kind;
    hf_string_id name;       /* a global's module or binding, a frame's function, a C variable */
    int32_t slot;            /* index in the module's block while the binding has no name; otherwise -1 */
    hf_location_id location; /* where a frame stands, or a global or a finaliser is defined; may be 0 */
    hf_string_id thread;     /* whose stack or state this is; may be 0 */
    hf_string_id slot_name;  /* what a global was called before it got its name, such as "Leak[0]"; or 0 */
} hf_root;

typedef struct {
    uint64_t bytes; /* header included */
    hf_space space;
    hf_string_id type;       /* what `heap --by type` shows; no text that a rebuild changes */
    hf_location_id location; /* where a closure's code is defined; may be 0 */
    uint32_t tag;            /* the runtime's own tag or closure type */
    hf_string_id cell;       /* the kind of mutable cell that it is, such as "IORef"; or 0 */
    uint32_t first_label;    /* the names of its fields, in the graph's `labels` */
    uint32_t label_count;
    hf_type_number declared;  /* its type in the graph's `names`; or 0 */
    bool is_typed;            /* by build files */
    bool is_inferred;         /* its type is likely, but not certain */
    bool labels_are_inferred; /* they name a closure's, an object's or a frame's variables, each the only one that fits
                               */
    hf_form form;
    hf_string_id plain_type; /* its tag and size, if `type` comes from its form or from `made_in`; or 0 */
    hf_string_id made_in;    /* where the sampled blocks that are reached like it were made; or 0 */
    hf_outside_part outside; /* zeroed in other spaces */
} hf_shape;

/* A node whose allocation stack is known. */
typedef struct {
    hf_node_id node;
    uint32_t stack;   /* in the graph's `stacks` */
    uint32_t samples; /* see `sample_rate` */
} hf_node_sample;

typedef struct {
    hf_node_id from;
    hf_node_id to;
} hf_edge;

/* The fields of an OCaml block that point to static data, which has no node. Other fields without an edge are numbers.
 */
typedef struct {
    hf_node_id node;
    uint32_t fields; /* bit N % 32 for field N */
} hf_static_fields;

/* The numbers are stored in recordings. */
typedef enum {
    HF_WASTE_DUPLICATE_STRING,
    HF_WASTE_OVERSIZED_BUFFER,
    HF_WASTE_SPARSE_TABLE,
    HF_WASTE_DEGENERATE_TABLE,
    HF_WASTE_BOXED_FLOAT,
    HF_STORED_WASTE_KIND_COUNT,

    HF_WASTE_SHADOWED_BINDING = HF_STORED_WASTE_KIND_COUNT, /* is found from the forms of blocks */
    HF_WASTE_KIND_COUNT,
} hf_waste_kind;

/* Bytes that a node, or a block that it owns, could do without. */
typedef struct {
    hf_node_id node;
    hf_waste_kind kind;
    uint64_t bytes;
    hf_node_id original; /* the first string that a duplicate equals; 0 if that was not recorded */
} hf_waste;

/* The keys of a weak array or an ephemeron, and how many are set and alive. A node of the form Hashtbl is a table of
 * the module Ephemeron, whose numbers are both those of its bindings. */
typedef struct {
    hf_node_id node;
    uint32_t slots;
    uint32_t used;
} hf_weak_slots;

/* The process's memory when the snapshot was taken, in bytes; 0 where unknown. */
typedef struct {
    uint64_t resident;
    uint64_t major_heap; /* live, garbage and free */
    uint64_t major_free;
    uint64_t minor_heaps;
    uint64_t live_in_minor_heaps;
    uint64_t stacks;
    uint64_t mapped_files; /* resident code and data of the executable and its libraries */
    uint64_t recorder;     /* what recording itself takes */
} hf_memory_sizes;

typedef struct {
    uint32_t node_count;
    uint32_t *shape;                           /* by node */
    uint32_t *first_edge;                      /* node N's edges are first_edge[N] up to first_edge[N + 1] */
    hf_node_id *edges;                         /* strong edges only */
    uint32_t *edge_field;                      /* by edge, the field that holds it; NULL unless asked for */
    hf_vector(hf_static_fields) static_fields; /* ordered by node; comes with `edge_field` */

    hf_vector(hf_shape) shapes;
    hf_vector(hf_root) roots;
    hf_vector(hf_edge) weak_edges; /* to blocks that something else keeps alive */

    /* Samples per word. At 1 or above, a sampled node stands for exactly its own bytes. */
    double sample_rate;
    hf_vector(hf_node_sample) samples; /* ordered by node; empty unless asked for */
    bool frames_are_bindings;          /* as cost centres are, rather than calls on a line */
    hf_strings stacks;                 /* each is the bytes of an array of hf_location_id, outermost first */

    hf_vector(hf_waste) waste;           /* empty unless asked for */
    hf_vector(hf_weak_slots) weak_slots; /* comes with `waste` */

    bool has_contents; /* they were recorded and asked for */
    hf_heap_contents contents;

    /* What a program's build files add. */
    bool has_types;
    hf_names_table names;
    uint64_t typed_bytes;
    uint64_t inferred_bytes; /* a part of those */
    hf_vector(hf_string_id) labels;

    unsigned word_size; /* in bits */
    hf_memory_sizes memory;
    hf_outside_total outside[HF_OUTSIDE_KIND_COUNT];
    double suggested_share; /* of the unsampled Bigarrays that the samples suggest, the part that there is room for */
} hf_heap_graph;

/* The parts of a graph that are loaded only on request. */
typedef enum {
    HF_GRAPH_SAMPLES = 1 << 0,
    HF_GRAPH_FIELDS = 1 << 1,
    HF_GRAPH_WASTE = 1 << 2,
    HF_GRAPH_CONTENTS = 1 << 3, /* see values.h; needs the fields */
} hf_graph_parts;

void hf_heap_graph_deinit(hf_heap_graph *graph);

/* NULL, or the rule that a loaded graph breaks. Whether every block is reachable is left to the analyses. */
const char *hf_heap_graph_fault(const hf_heap_graph *graph, const hf_code *code);

/* The contract's spelling, such as "c-root". */
const char *hf_root_kind_name(hf_root_kind kind);

/* Counts a node of this shape, which is outside the heap, in the total of its kind. */
void hf_outside_total_add(hf_outside_total *total, const hf_shape *shape);

static inline const hf_shape *hf_node_shape(const hf_heap_graph *graph, hf_node_id node)
{
    return &graph->shapes.items[graph->shape[node]];
}

/* The name of one of the node's fields, or 0. */
static inline hf_string_id hf_node_label(const hf_heap_graph *graph, hf_node_id node, uint32_t field)
{
    const hf_shape *shape = hf_node_shape(graph, node);
    return field < shape->label_count ? graph->labels.items[shape->first_label + field] : 0;
}

/* The number of fields of a block. */
static inline uint64_t hf_shape_words(const hf_heap_graph *graph, const hf_shape *shape)
{
    return shape->bytes / (graph->word_size == 32 ? 4 : 8) - (shape->bytes > 0);
}

/* NULL if the node is not a root. */
static inline const hf_root *hf_node_root(const hf_heap_graph *graph, hf_node_id node)
{
    return node >= 1 && node <= graph->roots.count ? &graph->roots.items[node - 1] : NULL;
}

#endif

/* Who owns each node: the rows of `heap --by owner`.
 *
 * An owner is a root holder or a named variable of one, or several that hold the same one block. Each node goes to the
 * most specific owner that reaches it; contest.h has the rule. Two kinds of owner are then divided into parts, which
 * are owners too: one that has most of the heap, by its fields, and the data of ephemerons, by table and keys. Many
 * small owners of one module are shown as one row. */
#ifndef HF_ANALYSIS_HEAP_OWNERS_H
#define HF_ANALYSIS_HEAP_OWNERS_H

#include "analysis/heap/amount.h"
#include "analysis/heap/holders.h"
#include "analysis/heap/id_sets.h"
#include "analysis/select/pattern.h"
#include "base/warnings.h"

/* Owner 0 is nobody, and has the nodes of the program and its roots. */
typedef uint32_t hf_owner_id;

typedef enum {
    HF_OWNER_WHOLE,
    HF_OWNER_FIELD,          /* "App.state.cache" */
    HF_OWNER_REST,           /* what the other parts leave of a whole: "App.state (other fields)" */
    HF_OWNER_EPHEMERON_DATA, /* "data in Side.table, alive through Side.keys" */
    HF_OWNER_MODULE,         /* "Options (small globals)" */
} hf_owner_form;

/* A root holder, or one variable of its frames. */
typedef struct {
    const char *name; /* "Login.table", "Server.loop: pending" */
    hf_holder_id holder;
    uint32_t next; /* its owner's next one, or 0 */
} hf_owner_root;

typedef struct {
    hf_owner_form form;
    const char *name;       /* "Login.table", or "Login.table = Admin.sessions" */
    const char *short_name; /* "Login.table" */
    const char *selector;   /* "owner:Login.table" */
    const char *kind;       /* a root kind's name, or "module" */
    const char *location;   /* "login.ml:12", or NULL */
    hf_node_id value;       /* the block that it holds; 0 if there are several */
    hf_node_id main_value;  /* that, or the one of its own through which it holds the most; may be 0 */
    uint32_t first_root;    /* in `roots`; for a part, its whole's; 0 for a module */

    hf_amount owned;     /* for a module or a divided owner, that of its members or parts */
    hf_amount exclusive; /* what nothing else reaches */
    hf_amount reachable; /* without a count of blocks */

    hf_owner_id whole;     /* of a part; otherwise 0 */
    hf_owner_id module;    /* the row that stands for it, or 0 */
    uint32_t member_count; /* a module's members, or a divided owner's parts */

    /* For ephemerons' data. */
    hf_owner_id table;
    hf_owner_id keys;    /* 0 if they are not in the heap */
    bool dies_with_keys; /* nothing but that owner reaches them */
} hf_owner;

/* A field of the block that is `level` steps down a plan's chain. */
typedef struct {
    uint32_t level;
    uint32_t field;
} hf_planned_field;

/* Which fields of an owner become parts. */
typedef struct {
    hf_u32_vector chain; /* the fields that lead from its value through the blocks that are taken apart */
    hf_vector(hf_planned_field) fields;
} hf_split_plan;

static inline void hf_split_plan_deinit(hf_split_plan *plan)
{
    hf_vector_deinit(&plan->chain);
    hf_vector_deinit(&plan->fields);
}

/* The choices made for one snapshot, for others to repeat, so that no block changes hands by chance. */
typedef struct {
    hf_strings order;         /* the owners' short names, as they claimed */
    hf_string_id split_owner; /* in `order`; 0 if none was split */
    hf_split_plan split;
} hf_owner_plan;

void hf_owner_plan_deinit(hf_owner_plan *plan);

typedef struct {
    hf_buffer demoted;    /* patterns, each followed by a NUL */
    bool is_for_matching; /* with other snapshots: calls claim last, and no owners are grouped */
    bool never_splits;
    hf_owner_plan *plan; /* may be NULL; an empty one is filled in, and any other is followed */
} hf_owner_rules;

/* Nodes that the same owners reach. */
typedef struct {
    hf_owner_id owner;
    hf_set_id reachers;
    hf_amount amount;
} hf_owned_share;

typedef struct {
    hf_vector(hf_owner) list;
    hf_owner_id *of_node; /* never a module, nor an owner that is divided */

    hf_holders holders;             /* see hf_holders_list_roots */
    hf_vector(hf_owner_root) roots; /* counted from 1 */
    hf_u32_vector starts;           /* from these, each owner reaches all its nodes through its own */
    hf_id_sets sets;
    hf_vector(hf_owned_share) shares; /* ordered by owner */
    hf_set_weights *weights;          /* scratch */
    hf_arena texts;
} hf_owners;

/* `heap_weight` is that of all the graph's nodes. Without its fields, no owner is split and no variable is named.
 * `shelf` may be NULL. */
hf_error *hf_owners_compute(const hf_heap_graph *graph, const hf_code *code, uint64_t heap_weight,
                            const hf_owner_rules *rules, hf_warnings *warnings, hf_shelf *shelf,
                            hf_owners *owners) HF_MUST_USE;
void hf_owners_deinit(hf_owners *owners);

/* The row in which an owner is shown. */
static inline hf_owner_id hf_owner_row(const hf_owners *owners, hf_owner_id owner)
{
    return owners->list.items[owner].module != 0 ? owners->list.items[owner].module : owner;
}

/* Whether `owner` is `outer`, or a part or a member of it. */
static inline bool hf_owner_is_in(const hf_owners *owners, hf_owner_id owner, hf_owner_id outer)
{
    return owner == outer || owners->list.items[owner].whole == outer || owners->list.items[owner].module == outer;
}

enum {
    HF_MAX_CO_HOLDERS = 3
};

/* The others that reach some of what an owner owns, those that reach the most first. */
typedef struct {
    hf_owner_id owners[HF_MAX_CO_HOLDERS];
    uint64_t bytes[HF_MAX_CO_HOLDERS]; /* inside and outside the heap */
    size_t count;                      /* of them all, which may be more than are listed */
} hf_co_holders;

hf_error *hf_co_holders_of(const hf_owners *owners, hf_owner_id owner, hf_co_holders *holders_out) HF_MUST_USE;

hf_error *hf_owner_root_matches(const hf_owners *owners, hf_owner_root root, hf_pattern *pattern,
                                bool *matched_out) HF_MUST_USE;

typedef enum {
    HF_BY_NAME,
    HF_BY_NAME_OR_PATTERN, /* a pattern only if no owner has that name */
    HF_BY_PATTERN,
} hf_owner_lookup;

#define HF_OWNER_PREFIX "owner:"

/* The owners that a text means, with their parts and members: a flag for each owner, which the caller frees, or NULL
 * if it means none. After HF_OWNER_PREFIX, the text is always a name. */
hf_error *hf_owners_find(const hf_owners *owners, const char *text, hf_owner_lookup lookup,
                         bool **chosen_out) HF_MUST_USE;

/* The same, but a text that means no owner is an HF_ERROR_ABSENT that names the `file`. */
hf_error *hf_owners_require(const hf_owners *owners, const char *file, const char *text, hf_owner_lookup lookup,
                            bool **chosen_out) HF_MUST_USE;

#endif

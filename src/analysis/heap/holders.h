/* Who holds each node: the rows of `heap --by root`.
 *
 * Roots of one kind and name are one root holder, such as all the frames of a recursive function. A node that only one
 * of them reaches belongs to it, and would be freed with it. Any other node belongs to a shared holder, which stands
 * for the root holders that reach it. */
#ifndef HF_ANALYSIS_HEAP_HOLDERS_H
#define HF_ANALYSIS_HEAP_HOLDERS_H

#include "analysis/heap/skeleton.h"
#include "base/buffer.h"
#include "model/shelf.h"

/* Holder 0 is nobody, and holds the program's node. Root holders follow, by kind, the libraries' last, and by name. */
typedef uint32_t hf_holder_id;

enum {
    HF_MAX_NAMED_SHARERS = 4
};

typedef struct {
    /* The root holders that reach its nodes, in order: just itself for a root holder. */
    hf_holder_id sharers[HF_MAX_NAMED_SHARERS];
    uint32_t sharer_count;
    bool has_more_sharers;

    /* For root holders only. */
    hf_root_kind kind;
    hf_node_id first_root;
    const char *name;      /* "Login[3]" */
    const char *slot_name; /* what that name was before the global got its own; or the same */
    const char *detail;    /* "server.ml:88"; may be empty */
} hf_holder;

typedef struct {
    hf_vector(hf_holder) list;
    hf_holder_id first_shared;
    hf_holder_id *of_node;
    hf_node_id *next_root; /* by a root's node: the holder's next one, or 0 */
    hf_arena texts;
} hf_holders;

/* `shelf` may be NULL. */
hf_error *hf_holders_compute(const hf_heap_graph *graph, const hf_code *code, hf_shelf *shelf,
                             hf_holders *holders) HF_MUST_USE;

/* Only the root holders, without `of_node`. */
hf_error *hf_holders_list_roots(const hf_heap_graph *graph, const hf_code *code, hf_holders *holders) HF_MUST_USE;
void hf_holders_deinit(hf_holders *holders);

/* A root kind's name, or "shared". */
const char *hf_holder_kind_name(const hf_holders *holders, hf_holder_id holder);

/* "Login[3]", or "Login[3] + Server.loop". A rebuild does not change it. */
void hf_holder_append_name(const hf_holders *holders, hf_holder_id holder, hf_buffer *text);

/* The same, with each global called by its slot. */
void hf_holder_append_slot_name(const hf_holders *holders, hf_holder_id holder, hf_buffer *text);

/* A holder without the stack frames among its sharers, if some longer-lived root comes before them. Which calls are
 * using a global at the moment of a snapshot is chance. */
hf_holder hf_lasting_sharers(const hf_holders *holders, hf_holder_id holder);

/* The name of those sharers. Returns the name of their kind. */
const char *hf_holder_append_lasting_name(const hf_holders *holders, hf_holder_id holder, hf_buffer *text);

/* The name with its kind and detail: "Server.loop (stack, server.ml:88)". Unless `in_full`, a long list of sharers
 * is cut short. */
void hf_holder_append_label(const hf_holders *holders, hf_holder_id holder, bool in_full, hf_buffer *text);

#endif

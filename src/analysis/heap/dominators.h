/* Each node's immediate dominator: the nearest node that every path from the program to it passes.
 *
 * Only the skeleton's are computed and stored. Those of the other nodes show when the graph is walked. */
#ifndef HF_ANALYSIS_HEAP_DOMINATORS_H
#define HF_ANALYSIS_HEAP_DOMINATORS_H

#include "analysis/heap/skeleton.h"
#include "analysis/heap/spanning_tree.h"

typedef struct {
    hf_node_bits skeleton;
    hf_spanning_tree tree; /* of the skeleton alone, in the order of a depth-first search */
} hf_dominance;

hf_error *hf_dominance_compute(const hf_heap_graph *graph, hf_dominance *dominance) HF_MUST_USE;
void hf_dominance_deinit(hf_dominance *dominance);

#define HF_NO_EDGE UINT32_MAX

/* A node, as a walk comes to it. */
typedef struct {
    hf_node_id node;
    hf_node_id dominator;
    uint32_t edge; /* the dominator's first to the node; HF_NO_EDGE if the walk came another way */
    uint64_t mark; /* that the visitor gave the dominator; the program's is 0 */
} hf_arrival;

/* Replaces the mark by the node's own. False ends the walk. */
typedef bool hf_arrival_visitor(void *context, hf_arrival *arrival);

typedef struct {
    uint32_t next_edge;
    uint32_t end;
    hf_node_id node;
    uint64_t mark;
} hf_walk_step;

typedef struct {
    hf_vector(hf_walk_step) steps; /* the nodes above that have edges left */
    uint64_t *marks;               /* by place in the skeleton */
    hf_node_bits visited;          /* in the skeleton */
} hf_dominator_walk;

hf_error *hf_dominator_walk_init(hf_dominator_walk *walk, const hf_heap_graph *graph,
                                 const hf_dominance *dominance) HF_MUST_USE;
void hf_dominator_walk_deinit(hf_dominator_walk *walk);

/* Visits every node but the program, depth first, which is after its dominator. It is here so that the visitor, which
 * is most of the time of a first question, is compiled into it. */
static HF_ALWAYS_INLINE hf_error *hf_dominator_walk_run(hf_dominator_walk *walk, const hf_heap_graph *graph,
                                                        const hf_dominance *dominance, hf_arrival_visitor *visit,
                                                        void *context)
{
    const uint32_t *first_edge = graph->first_edge;
    const hf_node_id *edges = graph->edges;
    const hf_node_bits skeleton = dominance->skeleton;
    uint32_t place = 0;
    for (hf_walk_step step = {0, first_edge[1]};;) {
        if (step.next_edge == step.end) {
            if (walk->steps.count == 0)
                break;
            step = walk->steps.items[--walk->steps.count];
        }
        hf_arrival arrival = {edges[step.next_edge], step.node, step.next_edge, step.mark};
        step.next_edge++;

        bool is_in_skeleton = hf_node_bits_has(&skeleton, arrival.node);
        if (is_in_skeleton) {
            if (hf_node_bits_has(&walk->visited, arrival.node))
                continue;
            hf_node_bits_add(&walk->visited, arrival.node);
            uint32_t above = dominance->tree.parent[++place];
            if (dominance->tree.node[above] != step.node)
                arrival = (hf_arrival){arrival.node, dominance->tree.node[above], HF_NO_EDGE, walk->marks[above]};
        }
        if (!visit(context, &arrival))
            break;
        if (is_in_skeleton)
            walk->marks[place] = arrival.mark;

        if (first_edge[arrival.node] == first_edge[arrival.node + 1])
            continue;
        if (step.next_edge < step.end)
            HF_TRY(hf_vector_push(&walk->steps, step));
        step = (hf_walk_step){first_edge[arrival.node], first_edge[arrival.node + 1], arrival.node, arrival.mark};
    }
    return NULL;
}

#endif

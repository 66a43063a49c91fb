#include "analysis/heap/skeleton.h"

hf_error *hf_unreachable_blocks_error(void)
{
    return hf_error_create(HF_ERROR_DAMAGED, "the snapshot has blocks that no root reaches");
}

/* Edges are in the order of their sources, so neither pass needs to know each one's. Gives the end of the
 * edges that lead to joints. */
static hf_error *find_joints(const hf_heap_graph *graph, hf_node_bits *met, const hf_node_bits *joints,
                             uint32_t *end_out)
{
    const uint32_t *first_edge = graph->first_edge;
    const hf_node_id *edges = graph->edges;
    for (uint32_t edge = 0, end = first_edge[graph->node_count]; edge < end; edge++) {
        hf_node_id target = edges[edge];
        if (hf_node_bits_has(met, target) || edge >= first_edge[target]) {
            hf_node_bits_add(joints, target);
            *end_out = edge + 1;
        }
        hf_node_bits_add(met, target);
    }
    hf_node_bits_number(met);
    return met->count == graph->node_count - 1 ? NULL : hf_unreachable_blocks_error();
}

static void add_what_leads_to_joints(const hf_heap_graph *graph, const hf_node_bits *skeleton, uint32_t end)
{
    const uint32_t *first_edge = graph->first_edge;
    const hf_node_id *edges = graph->edges;
    hf_node_id source = graph->node_count - 1;
    for (uint32_t edge = end; edge-- > 0;) {
        if (!hf_node_bits_has(skeleton, edges[edge]))
            continue;
        while (source >= 256 && first_edge[source - 255] > edge)
            source -= 256;
        while (first_edge[source] > edge)
            source--;
        hf_node_bits_add(skeleton, source);
    }
}

hf_error *hf_skeleton_find(const hf_heap_graph *graph, hf_node_bits *skeleton, hf_node_bits *joints)
{
    hf_node_bits met;
    HF_TRY(hf_node_bits_init(skeleton, graph));
    HF_TRY(hf_node_bits_init(&met, graph));
    uint32_t end = 0;
    hf_error *error = find_joints(graph, &met, skeleton, &end);
    hf_node_bits_deinit(&met);
    HF_TRY(error);
    if (joints) {
        HF_TRY(hf_node_bits_init(joints, graph));
        memcpy(joints->words, skeleton->words, joints->word_count * sizeof *joints->words);
        hf_node_bits_number(joints);
    }
    add_what_leads_to_joints(graph, skeleton, end);
    hf_node_bits_add(skeleton, HF_PROGRAM_NODE);
    hf_node_bits_number(skeleton);
    return NULL;
}

/* A set of a graph's nodes, at two bits a node. Once it is complete, its members can be numbered in order. */
#ifndef HF_ANALYSIS_HEAP_NODE_BITS_H
#define HF_ANALYSIS_HEAP_NODE_BITS_H

#include "model/heap_graph.h"

typedef struct {
    uint32_t members; /* of 32 nodes */
    uint32_t before;  /* the number of earlier members */
} hf_node_word;

typedef struct {
    hf_node_word *words;
    size_t word_count;
    uint32_t count; /* once they are numbered */
} hf_node_bits;

static inline hf_error *hf_node_bits_init(hf_node_bits *bits, const hf_heap_graph *graph)
{
    *bits = (hf_node_bits){.word_count = graph->node_count / 32 + 1};
    bits->words = hf_array_new(hf_node_word, bits->word_count);
    return bits->words ? NULL : &hf_out_of_memory;
}

static inline void hf_node_bits_deinit(hf_node_bits *bits)
{
    hf_free(bits->words);
    *bits = (hf_node_bits){0};
}

static inline bool hf_node_bits_has(const hf_node_bits *bits, hf_node_id node)
{
    return bits->words[node / 32].members >> node % 32 & 1;
}

static inline void hf_node_bits_add(const hf_node_bits *bits, hf_node_id node)
{
    bits->words[node / 32].members |= UINT32_C(1) << node % 32;
}

static inline uint32_t hf_count_ones(uint32_t word)
{
    word -= word >> 1 & 0x55555555;
    word = (word & 0x33333333) + (word >> 2 & 0x33333333);
    return ((word + (word >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

static inline void hf_node_bits_number(hf_node_bits *bits)
{
    uint32_t count = 0;
    for (size_t index = 0; index < bits->word_count; index++) {
        bits->words[index].before = count;
        count += hf_count_ones(bits->words[index].members);
    }
    bits->count = count;
}

/* A member's number, from 0. */
static inline uint32_t hf_node_bits_rank(const hf_node_bits *bits, hf_node_id node)
{
    hf_node_word word = bits->words[node / 32];
    return word.before + hf_count_ones(word.members & ((UINT32_C(1) << node % 32) - 1));
}

/* The least member from `node` on, or UINT32_MAX. */
static inline hf_node_id hf_node_bits_next(const hf_node_bits *bits, hf_node_id node)
{
    if (hf_node_bits_has(bits, node))
        return node;
    size_t index = node / 32;
    uint32_t members = bits->words[index].members & UINT32_MAX << node % 32;
    while (members == 0 && ++index < bits->word_count)
        members = bits->words[index].members;
    return members == 0 ? UINT32_MAX : (hf_node_id)index * 32 + hf_count_ones(~members & (members - 1));
}

#endif

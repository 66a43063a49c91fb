#include "analysis/heap/sample_sum.h"

#include <math.h>

#include "base/chance.h"

/* The bytes of the like buffers that a sampled one suggests. Other kinds are few, or are all sampled, or have those in
 * their own size. */
static double suggested_bytes(const hf_heap_graph *graph, const hf_shape *shape)
{
    if (shape->outside.kind != HF_OUTSIDE_BIGARRAY)
        return 0;
    double chance = hf_chance_of_sample(graph->sample_rate, shape->bytes / HF_MAX(graph->word_size / 8, 1U));
    return chance > 0 ? (double)shape->bytes * (1 / chance - 1) : 0;
}

void hf_sample_sum_prepare(hf_heap_graph *graph, const hf_node_census *census)
{
    double unsampled = 0;
    double suggested = 0;
    for (size_t index = 0; index < census->count; index++) {
        if (hf_node_shape(graph, census->items[index].first)->outside.kind == HF_OUTSIDE_BIGARRAY)
            unsampled += (double)hf_like_nodes_amount(graph, census->items[index]).outside_bytes;
    }
    for (size_t index = 0; index < graph->samples.count; index++) {
        const hf_shape *shape = hf_node_shape(graph, graph->samples.items[index].node);
        unsampled -= shape->outside.kind == HF_OUTSIDE_BIGARRAY ? (double)shape->bytes : 0;
        suggested += suggested_bytes(graph, shape);
    }
    graph->suggested_share = suggested > 0 ? fmin(fmax(unsampled, 0) / suggested, 1) : 0;
}

hf_sample_sum hf_sample_sum_of(const hf_heap_graph *graph, const hf_node_sample *sample)
{
    hf_sample_sum sum = {.sampled = hf_node_amount(graph, sample->node)};
    if (sum.sampled.bytes > 0) {
        sum.samples = sample->samples;
        double words = (double)sum.sampled.bytes / HF_MAX(graph->word_size / 8, 1U);
        sum.missed_blocks = sample->samples / words * exp(-words * graph->sample_rate);
    } else if (sum.sampled.outside_bytes > 0) {
        sum.outside_samples = sample->samples;
        sum.outside_bytes = (double)sum.sampled.outside_bytes +
                            suggested_bytes(graph, hf_node_shape(graph, sample->node)) * graph->suggested_share;
    }
    return sum;
}

void hf_sample_sum_add(hf_sample_sum *sum, hf_sample_sum added)
{
    sum->samples += added.samples;
    sum->outside_samples += added.outside_samples;
    sum->outside_bytes += added.outside_bytes;
    sum->missed_blocks += added.missed_blocks;
    hf_amount_add(&sum->sampled, added.sampled);
}

static uint64_t share_of(double part, double whole, uint64_t total)
{
    if (part <= 0)
        return 0;
    double share = round(part / whole * (double)total);
    return share >= (double)total ? total : (uint64_t)share;
}

hf_amount hf_sample_sum_share(hf_sample_sum part, hf_sample_sum whole, hf_amount total)
{
    uint64_t missed = total.blocks - HF_MIN(total.blocks, whole.sampled.blocks);
    uint64_t blocks = part.sampled.blocks + share_of(part.missed_blocks, whole.missed_blocks, missed);
    return (hf_amount){
        share_of((double)part.samples, (double)whole.samples, total.bytes), HF_MIN(blocks, total.blocks),
        share_of(part.outside_bytes, fmax(whole.outside_bytes, (double)total.outside_bytes), total.outside_bytes)};
}

hf_amount hf_running_share_next(hf_running_share *running, hf_sample_sum part)
{
    hf_sample_sum_add(&running->passed, part);
    hf_amount share = hf_sample_sum_share(running->passed, running->whole, running->total);
    hf_amount_subtract(&share, running->given);
    hf_amount_add(&running->given, share);
    return share;
}

/* Agresti and Coull's interval, which unlike the plain one does not claim that a share of all samples is certain. */
double hf_share_error(uint64_t samples, uint64_t all_samples, uint64_t total_bytes)
{
    double count = (double)all_samples + 4;
    double share = ((double)samples + 2) / count;
    return 1.96 * sqrt(share * (1 - share) / count) * (double)total_bytes;
}

double hf_sample_sum_error(hf_sample_sum part, hf_sample_sum whole, hf_amount total)
{
    return part.samples > 0 ? hf_share_error(part.samples, whole.samples, total.bytes) : 0;
}

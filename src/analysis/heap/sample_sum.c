#include "analysis/heap/sample_sum.h"

#include <math.h>

hf_sample_sum hf_sample_sum_of(const hf_heap_graph *graph, const hf_node_sample *sample)
{
    hf_sample_sum sum = {.sampled = hf_node_amount(graph, sample->node)};
    if (sum.sampled.bytes > 0) {
        sum.samples = sample->samples;
        double words = (double)sum.sampled.bytes / HF_MAX(graph->word_size / 8, 1U);
        sum.missed_blocks = sample->samples / words * exp(-words * graph->sample_rate);
    } else if (sum.sampled.outside_bytes > 0) {
        sum.outside_samples = sample->samples;
    }
    return sum;
}

void hf_sample_sum_add(hf_sample_sum *sum, hf_sample_sum added)
{
    sum->samples += added.samples;
    sum->outside_samples += added.outside_samples;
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
    return (hf_amount){share_of((double)part.samples, (double)whole.samples, total.bytes), HF_MIN(blocks, total.blocks),
                       share_of((double)part.outside_samples, (double)whole.outside_samples, total.outside_bytes)};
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

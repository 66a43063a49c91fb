#include "analysis/heap/waste_findings.h"

void hf_waste_findings_start(hf_waste_findings *findings)
{
    hf_map_deinit(&findings->index_of_owner);
}

/* In a sum, owners of one name and kind share a finding. */
static hf_error *start_finding(hf_waste_findings *findings, hf_heap_files *files, hf_owner_id owner,
                               uint64_t *number_out)
{
    hf_waste_finding added = {.owner = hf_heap_files_owner(files, owner), .owner_id = files->is_sum ? 0 : owner};
    hf_string_id number = (hf_string_id)findings->ranked.rows.count + 1;
    if (files->is_sum) {
        hf_buffer_printf(&files->key, "%s %s", added.owner.kind, added.owner.name);
        const char *key = hf_heap_files_keep_key(files);
        HF_TRY(hf_heap_files_error(files));
        HF_TRY(hf_strings_intern(&findings->owners, key, strlen(key), &number));
    }
    *number_out = number;
    return number > findings->ranked.rows.count ? hf_vector_push(&findings->ranked.rows, added) : NULL;
}

static hf_error *find(hf_waste_findings *findings, hf_heap_files *files, hf_node_id node, uint32_t *index_out)
{
    hf_owner_id owner = files->heap->owners.of_node[node];
    uint64_t *number = hf_map_slot(&findings->index_of_owner, owner);
    if (!number)
        return &hf_out_of_memory;
    if (*number == 0)
        HF_TRY(start_finding(findings, files, owner, number));
    *index_out = (uint32_t)*number - 1;
    return NULL;
}

static hf_error *count_sample(hf_waste_findings *findings, const hf_heap_files *files, uint32_t index,
                              const hf_node_sample *sample)
{
    const hf_heap_sites *sites = &files->heap->sites;
    const hf_heap_site *site = &sites->list.items[sites->of_stack[sample->stack]];
    const char *name = files->is_sum ? site->stable_name : site->name;
    hf_string_id id;
    HF_TRY(hf_strings_intern(&findings->sites, name, strlen(name), &id));
    uint64_t *samples = hf_map_slot(&findings->samples, hf_pair(index, id));
    if (!samples)
        return &hf_out_of_memory;

    hf_waste_finding *finding = &findings->ranked.rows.items[index];
    *samples += sample->samples;
    finding->samples += sample->samples;
    if (*samples > finding->site_samples) {
        finding->site = hf_strings_text(&findings->sites, id);
        finding->site_samples = *samples;
    }
    return NULL;
}

static void add_figures(hf_waste_figures *sum, hf_waste_figures added)
{
    sum->count += added.count;
    sum->bytes += added.bytes;
    sum->slots += added.slots;
    sum->used += added.used;
}

hf_error *hf_waste_findings_add(hf_waste_findings *findings, hf_heap_files *files, hf_node_id node, hf_node_id wasted,
                                hf_waste_figures figures)
{
    uint32_t index;
    HF_TRY(find(findings, files, node, &index));
    hf_waste_finding *finding = &findings->ranked.rows.items[index];
    add_figures(&finding->figures, figures);

    /* Among equals, one with a sample has more to show. */
    const hf_node_sample *sample = hf_sample_of_node(&files->heap->graph, wasted);
    bool is_better = finding->example == 0 || figures.bytes > finding->example_bytes ||
                     (figures.bytes == finding->example_bytes && sample && !finding->example_is_sampled);
    if (is_better && !files->is_sum) {
        finding->example = node;
        finding->example_bytes = figures.bytes;
        finding->example_is_sampled = sample != NULL;
    }
    return sample ? count_sample(findings, files, index, sample) : NULL;
}

hf_error *hf_waste_findings_add_sample(hf_waste_findings *findings, hf_heap_files *files, hf_node_id node,
                                       hf_node_id wasted)
{
    uint32_t index;
    HF_TRY(find(findings, files, node, &index));
    const hf_node_sample *sample = hf_sample_of_node(&files->heap->graph, wasted);
    return sample ? count_sample(findings, files, index, sample) : NULL;
}

static int compare_findings(const void *left_item, const void *right_item)
{
    const hf_waste_finding *left = left_item;
    const hf_waste_finding *right = right_item;
    if (left->figures.bytes != right->figures.bytes)
        return HF_COMPARE(right->figures.bytes, left->figures.bytes);
    int order = strcmp(left->owner.name, right->owner.name);
    order = order != 0 ? order : strcmp(left->owner.kind, right->owner.kind);
    return order != 0 ? order : HF_COMPARE(left->owner_id, right->owner_id);
}

static void add_finding(void *sum, const void *finding)
{
    add_figures(&((hf_waste_finding *)sum)->figures, ((const hf_waste_finding *)finding)->figures);
}

void hf_waste_findings_finish(hf_waste_findings *findings, size_t limit)
{
    static const hf_ranking_rules rules = {compare_findings, add_finding};
    hf_ranking_cut(&findings->ranked, &rules, limit);
}

void hf_waste_findings_deinit(hf_waste_findings *findings)
{
    hf_vector_deinit(&findings->ranked.rows);
    hf_map_deinit(&findings->index_of_owner);
    hf_strings_deinit(&findings->owners);
    hf_strings_deinit(&findings->sites);
    hf_map_deinit(&findings->samples);
}

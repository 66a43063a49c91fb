#include "render/viewer/charts.h"

static json_t *with_fates(json_t *object, const uint64_t *fates, hf_scale scale)
{
    static const char *const keys[HF_FATE_COUNT] = {"died_young", "died_old", "never_collected"};
    for (size_t fate = 0; fate < HF_FATE_COUNT; fate++)
        object = hf_json_set(object, keys[fate], hf_json_rounded((double)fates[fate] * scale.per_sample));
    return object;
}

static json_t *row_json(const hf_lifetime_row *row, const char *name, hf_scale scale)
{
    uint64_t collected = row->fates[HF_DIED_YOUNG] + row->fates[HF_DIED_OLD];
    json_t *mean = collected ? hf_json_rounded(row->collected_lifetimes / (double)collected / 1000) : json_null();
    json_t *object = json_pack("{s:o, s:o, s:o, s:o}", "name", hf_json_name(name), "bytes",
                               hf_json_rounded((double)hf_lifetime_row_samples(row) * scale.per_sample), "promoted",
                               hf_json_rounded((double)row->promoted * scale.per_sample), "mean_lifetime_us", mean);
    return with_fates(object, row->fates, scale);
}

static bool is_empty(const uint64_t *fates)
{
    return !fates[HF_DIED_YOUNG] && !fates[HF_DIED_OLD] && !fates[HF_NEVER_COLLECTED];
}

static json_t *buckets_json(const hf_lifetimes *lifetimes, hf_scale scale)
{
    size_t first = 0;
    size_t end = HF_LIFETIME_BUCKETS;
    while (first < end && is_empty(lifetimes->buckets[first]))
        first++;
    while (first < end && is_empty(lifetimes->buckets[end - 1]))
        end--;

    json_t *buckets = json_array();
    for (size_t bucket = first; bucket < end; bucket++) {
        json_t *range = json_pack("{s:I, s:I}", "from_us", (json_int_t)hf_lifetime_bucket_start_us(bucket), "to_us",
                                  (json_int_t)hf_lifetime_bucket_start_us(bucket + 1));
        buckets = hf_json_append(buckets, with_fates(range, lifetimes->buckets[bucket], scale));
    }
    return buckets;
}

json_t *hf_lifetimes_json(const hf_lifetimes *lifetimes, hf_scale scale)
{
    json_t *sites = json_array();
    for (size_t i = 0; i < lifetimes->rows.count; i++)
        sites = hf_json_append(sites, row_json(&lifetimes->rows.items[i], lifetimes->rows.items[i].name, scale));

    char others[48];
    snprintf(others, sizeof others, "(%zu other%s)", lifetimes->rest_rows, lifetimes->rest_rows == 1 ? "" : "s");
    return json_pack("{s:o, s:o, s:o, s:o}", "total", row_json(&lifetimes->total, HF_NAME_ALL, scale), "buckets",
                     buckets_json(lifetimes, scale), "sites", sites, "rest",
                     lifetimes->rest_rows ? row_json(&lifetimes->rest, others, scale) : json_null());
}

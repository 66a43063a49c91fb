#include "query/flames.h"
#include "query/route.h"
#include "query/selection.h"
#include "query/source_text.h"
#include "render/sampled.h"
#include "render/viewer/charts.h"

#define SELECTION "at " HF_FILTER_SETTINGS

enum {
    DEFAULT_POINTS = 1000,
    MAX_POINTS = 4000,
};

static hf_error *chart_memory(const hf_request *request, hf_selection *selection, json_t **object_out)
{
    hf_memory_chart chart = {0};
    HF_TRY(hf_session_live_index(request->file, &chart.index));
    chart.range = (hf_time_range){0, chart.index->duration_us, DEFAULT_POINTS};
    HF_TRY(hf_time_range_parse(request->settings, MAX_POINTS, &chart.range));
    HF_TRY(hf_session_chart(request->file, &chart));

    bool selects_part = selection->filter.narrows || selection->filter.at.kind != HF_MOMENT_NONE;
    if (selects_part) {
        const hf_u32_vector *blocks;
        HF_TRY(hf_selection_blocks(selection, &blocks));
        hf_live_series_select(chart.index->store, blocks, chart.series);
    }
    *object_out = hf_live_series_json(chart.index, chart.layers, chart.series, selects_part);
    return NULL;
}

static hf_error *add_up(const hf_request *request, hf_selection *selection, json_t **object_out)
{
    const hf_u32_vector *blocks;
    HF_TRY(hf_selection_blocks(selection, &blocks));
    uint64_t samples = 0;
    for (size_t i = 0; i < blocks->count; i++)
        samples += selection->store->samples[blocks->items[i]];

    hf_scale scale = hf_scale_of(&request->file->source->profile, selection->filter.cpu);
    json_t *object = hf_json_set_samples(json_object(), "total_", scale, samples);
    object = hf_json_set_error(object, "total_error_", scale, samples);
    *object_out = hf_json_set(object, "exact", json_boolean(scale.variance == 0));
    return NULL;
}

static hf_error *tabulate(const hf_request *request, hf_selection *selection, json_t **object_out)
{
    hf_flat_query query;
    const hf_weighted_stacks *weighted;
    HF_TRY(hf_flat_query_parse(request->settings, &query));
    HF_TRY(hf_selection_stacks(selection, &weighted));

    hf_flat_table table = {0};
    hf_error *error = hf_flat_table_compute(weighted, &query, &table);
    if (!error)
        *object_out = hf_flat_table_json(&table);
    hf_flat_table_deinit(&table);
    return error;
}

static hf_error *draw_flame(const hf_request *request, hf_selection *selection, json_t **object_out)
{
    const hf_weighted_stacks *weighted;
    HF_TRY(hf_selection_stacks(selection, &weighted));
    return hf_answer_flame(request, weighted, 1, object_out);
}

static hf_error *chart_lifetimes(const hf_request *request, hf_selection *selection, json_t **object_out)
{
    hf_lifetime_query query;
    const hf_live_index *index;
    const hf_u32_vector *blocks;
    HF_TRY(hf_lifetime_query_parse(request->settings, &query));
    HF_TRY(hf_session_live_index(request->file, &index));
    HF_TRY(hf_selection_blocks(selection, &blocks));

    hf_lifetimes lifetimes = {0};
    hf_error *error = hf_lifetimes_compute(index, blocks, &selection->filter.frames, &query, &lifetimes);
    if (!error)
        *object_out = hf_lifetimes_json(&lifetimes, hf_scale_of(index->store->profile, false));
    hf_lifetimes_deinit(&lifetimes);
    return error;
}

static bool mentions_file(const hf_code *code, const char *name)
{
    hf_string_id file;
    if (!*name || !hf_strings_find(&code->names, name, strlen(name), &file))
        return false;
    for (hf_location_id location = 1; location < hf_code_location_count(code); location++) {
        hf_frames frames = hf_code_frames(code, location);
        for (size_t i = 0; i < frames.count; i++) {
            if (frames.items[i].file == file)
                return true;
        }
    }
    return false;
}

static hf_error *annotate_source(const hf_request *request, hf_selection *selection, json_t **object_out)
{
    const char *name = hf_settings_get(request->settings, "name");
    size_t line = 0;
    HF_TRY(hf_settings_count(request->settings, "line", &line));
    if (!name)
        return hf_error_create(HF_ERROR_USAGE, "source needs the name of a source file");
    if (!mentions_file(&request->file->source->profile.code, name))
        return hf_error_create(HF_ERROR_ABSENT, "%s has no code from %s", request->file->source->name, name);

    const hf_weighted_stacks *weighted;
    HF_TRY(hf_selection_stacks(selection, &weighted));
    hf_flat_table table = {0};
    hf_flat_query by_line = {.by = HF_BY_LINE, .limit = SIZE_MAX, .inclusive = true};
    hf_error *error = hf_flat_table_compute(weighted, &by_line, &table);
    if (!error) {
        json_t *object = hf_source_text_json(request->session, name, line, request->limit);
        object = hf_json_set(object, "name", hf_json_name(name));
        *object_out = hf_json_set(object, "lines", hf_source_lines_json(&table, name));
    }
    hf_flat_table_deinit(&table);
    return error;
}

/* Without `at`, a table is of the largest census, or leaves out carried blocks; but a chart is of all that is live. */
static bool spans_all_times(const hf_request *request)
{
    const hf_profile *profile = &request->file->source->profile;
    bool is_filtered = false;
    for (size_t i = 0; i < request->settings->count; i++)
        is_filtered |= hf_is_listed(request->settings->items[i].name, HF_FILTER_SETTINGS);
    bool has_carried = profile->is_continued && is_filtered && !hf_settings_get(request->settings, "live");
    return (has_carried || (profile->contents & HF_HAS_CENSUS)) && !hf_settings_get(request->settings, "at");
}

static hf_error *answer_memory(const hf_request *request, json_t **object_out)
{
    hf_selection selection = {0};
    hf_error *error = hf_selection_open(request->file, request->settings,
                                        (hf_setting){"live", spans_all_times(request) ? ".." : NULL}, &selection);
    if (!error)
        error = chart_memory(request, &selection, object_out);
    hf_selection_close(&selection);
    return error;
}

static hf_error *answer_total(const hf_request *request, json_t **object_out)
{
    return hf_answer_selection(add_up, request, false, object_out);
}

static hf_error *answer_top(const hf_request *request, json_t **object_out)
{
    return hf_answer_selection(tabulate, request, false, object_out);
}

static hf_error *answer_flame(const hf_request *request, json_t **object_out)
{
    return hf_answer_selection(draw_flame, request, false, object_out);
}

static hf_error *answer_lifetimes(const hf_request *request, json_t **object_out)
{
    return hf_answer_selection(chart_lifetimes, request, false, object_out);
}

static hf_error *answer_source(const hf_request *request, json_t **object_out)
{
    return hf_answer_selection(annotate_source, request, false, object_out);
}

static const hf_route sample_routes[] = {
    {"memory", "from to points " SELECTION, answer_memory},
    {"total", "cpu " SELECTION, answer_total},
    {"top", "by inclusive sort search cpu " SELECTION, answer_top, 200, 2000},
    {"flame", HF_FLAME_PARAMETERS " opposite cpu " SELECTION, answer_flame, HF_FLAME_DEFAULT_NODES, HF_FLAME_MAX_NODES},
    {"lifetimes", "by sort " SELECTION, answer_lifetimes, 200, 2000},
    {"source", "name line cpu " SELECTION, answer_source, 10000, 20000},
    {0},
};

const hf_route_group hf_route_group_samples = {sample_routes};

/* The Firefox Profiler's processed format, which unlike Gecko's has weights. It upgrades old versions as it loads; 60
 * is the first in which threads share their tables. A table is an object of equally long columns. */
#include "export/stacks.h"

#include <inttypes.h>

#include "analysis/heap/names.h"
#include "analysis/stacks/sites.h"
#include "export/output.h"

enum {
    LIBRARY_CATEGORY = 1,
    PROGRAM_CATEGORY = 2,
};

typedef struct {
    const hf_stack_export *stacks;
    const hf_profile *profile;
    hf_output json;
    hf_numbering frames; /* of locations */
    hf_function_list functions;
    hf_numbering sources; /* of names */
    hf_numbering strings; /* likewise */
    hf_buffer name;

    const hf_sample_track *track; /* that is being written; NULL for the rows */
    hf_u32_vector marks;          /* of that track */
    hf_map marked_processes;
} writer;

typedef void cell_writer(writer *state, size_t row);

/* Every cell is `constant` if there is no `cell`. */
typedef struct {
    const char *name;
    cell_writer *cell;
    const char *constant;
} column;

static void put_text(writer *state, const char *text)
{
    hf_buffer_append_text(&state->json.pending, text);
}

static void put_number(writer *state, uint64_t number)
{
    hf_buffer_printf(&state->json.pending, "%" PRIu64, number);
}

static void put_milliseconds(writer *state, uint64_t nanoseconds)
{
    hf_buffer_printf(&state->json.pending, "%" PRIu64 ".%06" PRIu64, nanoseconds / 1000000, nanoseconds % 1000000);
}

/* Failure sticks, as with the others. */
static void put_key(writer *state, hf_numbering *numbering, uint64_t key)
{
    uint64_t number;
    if (hf_numbering_use(numbering, key, &number))
        state->json.pending.failed = true;
    else
        put_number(state, number);
}

/* Leaves the table's object open. `columns` ends in a zeroed one. */
static hf_error *put_table(writer *state, const char *name, size_t length, const column *columns)
{
    hf_buffer_printf(&state->json.pending, "\n\"%s\":{\"length\":%zu", name, length);
    for (; columns->name; columns++) {
        hf_buffer_printf(&state->json.pending, ",\"%s\":[", columns->name);
        for (size_t row = 0; row < length; row++) {
            put_text(state, row ? "," : "");
            if (columns->cell)
                columns->cell(state, row);
            else
                put_text(state, columns->constant);
            HF_TRY(hf_output_flush(&state->json, false));
        }
        put_text(state, "]");
    }
    return NULL;
}

static void sample_stack(writer *state, size_t row)
{
    put_number(state,
               (state->track ? state->track->samples.items[row].stack : state->stacks->table.rows.items[row]) - 1);
}

static void sample_time(writer *state, size_t row)
{
    put_milliseconds(state, state->track ? state->track->samples.items[row].time : state->stacks->to);
}

static void sample_weight(writer *state, size_t row)
{
    const hf_stack_export *stacks = state->stacks;
    hf_shown_column shown = hf_show_column(stacks, stacks->main_column, true);
    if (state->track)
        put_number(state, hf_export_number((double)state->track->samples.items[row].samples * shown.per_sample));
    else
        put_number(state, hf_shown_value(stacks, shown, row));
}

static void mark_name(writer *state, size_t row)
{
    put_key(state, &state->strings, state->profile->marks.items[state->marks.items[row]].name);
}

static void mark_time(writer *state, size_t row)
{
    put_milliseconds(state, state->profile->marks.items[state->marks.items[row]].time);
}

/* A process's first thread is its main one, and shows its marks. */
static hf_error *choose_marks(writer *state, uint32_t process, bool *is_main_out)
{
    state->marks.count = 0;
    *is_main_out = !hf_map_find(&state->marked_processes, process);
    for (uint32_t index = 0; *is_main_out && state->track && index < state->profile->marks.count; index++) {
        if (state->profile->marks.items[index].process == process)
            HF_TRY(hf_vector_push(&state->marks, index));
    }
    return hf_map_put(&state->marked_processes, process, 1);
}

static hf_error *write_thread(writer *state, size_t number)
{
    static const column samples[] = {{"stack", sample_stack}, {"time", sample_time}, {"weight", sample_weight}, {0}};
    static const column marks[] = {{"name", mark_name},
                                   {"startTime", mark_time},
                                   {"endTime", NULL, "null"},
                                   {"phase", NULL, "0"},
                                   {"category", NULL, "0"},
                                   {"data", NULL, "null"},
                                   {0}};
    const hf_stack_export *stacks = state->stacks;
    const hf_sample_track *track = state->track;
    uint32_t process = track ? track->process : UINT32_MAX;
    bool is_main;
    HF_TRY(choose_marks(state, process, &is_main));

    state->name.length = 0;
    if (track)
        hf_append_track_name(stacks, track, &state->name);
    else
        hf_buffer_append_text(&state->name, hf_show_column(stacks, stacks->main_column, false).name);
    put_text(state, number ? ",\n{\"name\":" : "\n{\"name\":");
    hf_output_text(&state->json, hf_buffer_text(&state->name));
    HF_TRY(hf_buffer_error(&state->name));
    hf_buffer_printf(&state->json.pending,
                     ",\"isMainThread\":%s,\"pid\":\"%" PRIu64 "\",\"tid\":%zu,\"processType\":\"default\","
                     "\"processStartupTime\":0,\"processShutdownTime\":null,\"registerTime\":0,"
                     "\"unregisterTime\":null,\"pausedRanges\":[],",
                     is_main ? "true" : "false", hf_profile_process(state->profile, process)->pid, number + 1);

    HF_TRY(put_table(state, "samples", track ? track->samples.count : stacks->table.rows.count, samples));
    put_text(state,
             stacks->measure == HF_MEASURE_CPU ? ",\"weightType\":\"samples\"}," : ",\"weightType\":\"bytes\"},");
    HF_TRY(put_table(state, "markers", state->marks.count, marks));
    put_text(state, "}}");
    return NULL;
}

static void stack_frame(writer *state, size_t row)
{
    hf_stack_id stack = (hf_stack_id)row + 1;
    put_key(state, &state->frames, hf_stack_builder_pop(&state->stacks->table.builder, &stack));
}

static void stack_prefix(writer *state, size_t row)
{
    hf_stack_id stack = (hf_stack_id)row + 1;
    hf_stack_builder_pop(&state->stacks->table.builder, &stack);
    if (stack)
        put_number(state, stack - 1);
    else
        put_text(state, "null");
}

static const hf_frame *frame_at(const writer *state, size_t row)
{
    return hf_only_frame(state->stacks, (hf_location_id)state->frames.keys.items[row]);
}

static void frame_function(writer *state, size_t row)
{
    uint64_t number = 0;
    state->json.pending.failed |= hf_function_list_use(&state->functions, frame_at(state, row), &number) != NULL;
    put_number(state, number);
}

static void frame_line(writer *state, size_t row)
{
    if (frame_at(state, row)->line)
        put_number(state, frame_at(state, row)->line);
    else
        put_text(state, "null");
}

static void frame_category(writer *state, size_t row)
{
    const char *name = hf_code_name(state->stacks->table.code, frame_at(state, row)->function);
    put_number(state, hf_is_library_function(name) ? LIBRARY_CATEGORY : PROGRAM_CATEGORY);
}

static void function_name(writer *state, size_t row)
{
    put_key(state, &state->strings, state->functions.names.keys.items[row]);
}

static void function_source(writer *state, size_t row)
{
    hf_string_id file = state->functions.files.items[row];
    if (file)
        put_key(state, &state->sources, file);
    else
        put_text(state, "null");
}

static void source_name(writer *state, size_t row)
{
    put_key(state, &state->strings, state->sources.keys.items[row]);
}

/* Writing each table numbers the rows of the next. */
static hf_error *write_shared(writer *state)
{
    static const column prefixes[] = {{"frame", stack_frame}, {"prefix", stack_prefix}, {0}};
    static const column frames[] = {{"func", frame_function},       {"line", frame_line},
                                    {"category", frame_category},   {"subcategory", NULL, "0"},
                                    {"address", NULL, "-1"},        {"inlineDepth", NULL, "0"},
                                    {"nativeSymbol", NULL, "null"}, {"innerWindowID", NULL, "0"},
                                    {"column", NULL, "null"},       {0}};
    static const column functions[] = {{"name", function_name},        {"source", function_source},
                                       {"isJS", NULL, "false"},        {"relevantForJS", NULL, "false"},
                                       {"resource", NULL, "-1"},       {"lineNumber", NULL, "null"},
                                       {"columnNumber", NULL, "null"}, {0}};
    static const column sources[] = {{"filename", source_name}, {"id", NULL, "null"}, {0}};

    HF_TRY(put_table(state, "stackTable", hf_stack_builder_count(&state->stacks->table.builder) - 1, prefixes));
    put_text(state, "},");
    HF_TRY(put_table(state, "frameTable", state->frames.keys.count, frames));
    put_text(state, "},");
    HF_TRY(put_table(state, "funcTable", state->functions.files.count, functions));
    put_text(state, "},");
    HF_TRY(put_table(state, "sources", state->sources.keys.count, sources));
    put_text(state, "},\n\"resourceTable\":{\"length\":0,\"lib\":[],\"name\":[],\"host\":[],\"type\":[]},\n"
                    "\"nativeSymbols\":{\"length\":0,\"libIndex\":[],\"address\":[],\"name\":[],"
                    "\"functionSize\":[]},\n\"stringArray\":[");
    for (size_t index = 0; index < state->strings.keys.count; index++) {
        put_text(state, index ? "," : "");
        put_text(state, hf_output_name(&state->json, (hf_string_id)state->strings.keys.items[index]).text);
        HF_TRY(hf_output_flush(&state->json, false));
    }
    put_text(state, "]");
    return NULL;
}

/* `symbolicated` keeps the profiler from asking a symbol server. */
static void write_meta(writer *state)
{
    uint64_t period =
        state->stacks->measure == HF_MEASURE_CPU ? (uint64_t)state->stacks->table.scales[0].per_sample : 0;
    put_text(state, "{\"meta\":{\"version\":32,\"preprocessedProfileVersion\":60,\"importedFrom\":\"holdfast\","
                    "\"symbolicated\":true,\"symbolicationNotSupported\":true,\"usesOnlyOneStackType\":true,"
                    "\"sourceCodeIsNotOnSearchfox\":true,\"processType\":0,\"stackwalk\":0,\"markerSchema\":[],"
                    "\"categories\":[{\"name\":\"Other\",\"color\":\"grey\",\"subcategories\":[\"Other\"]},"
                    "{\"name\":\"Library\",\"color\":\"blue\",\"subcategories\":[\"Other\"]},"
                    "{\"name\":\"Program\",\"color\":\"yellow\",\"subcategories\":[\"Other\"]}],\"product\":");
    hf_output_text(&state->json, hf_base_name(state->stacks->name));
    put_text(state, ",\"interval\":");
    put_milliseconds(state, period ? period : 1000000);
    put_text(state, ",\"startTime\":");
    put_milliseconds(state, state->profile->start_unix_ns);
    put_text(state, "},\n\"libs\":[],\"pages\":[],\"threads\":[");
}

static hf_error *write_file(writer *state)
{
    const hf_stack_export *stacks = state->stacks;
    write_meta(state);
    for (size_t index = 0; index < HF_MAX(stacks->tracks.count, (size_t)1); index++) {
        state->track = stacks->tracks.count ? &stacks->tracks.items[index] : NULL;
        HF_TRY(write_thread(state, index));
    }
    put_text(state, "],\n\"shared\":{");
    HF_TRY(write_shared(state));
    put_text(state, "}}\n");
    return hf_output_flush(&state->json, true);
}

/* Each track is a thread; without tracks the rows are one. */
static hf_error *write_stacks(const hf_stack_export *stacks, const hf_export *job)
{
    writer state = {stacks, stacks->profile, {job->output, stacks->table.code}};
    hf_error *error = write_file(&state);
    hf_output_deinit(&state.json);
    hf_numbering_deinit(&state.frames);
    hf_function_list_deinit(&state.functions);
    hf_numbering_deinit(&state.sources);
    hf_numbering_deinit(&state.strings);
    hf_buffer_deinit(&state.name);
    hf_vector_deinit(&state.marks);
    hf_map_deinit(&state.marked_processes);
    return error;
}

static hf_error *export_firefox(hf_export *job)
{
    return hf_export_stacks(
        job, &(hf_stack_format){HF_SHOW_LINES, .ordered = HF_HAS_MEMORY | HF_HAS_CPU | HF_HAS_NATIVE, write_stacks});
}

const hf_exporter hf_exporter_firefox = {
    .name = "firefox",
    .summary = "samples over time, for the Firefox Profiler",
    .options = {hf_retained_options, HF_SAMPLE_FILTERS},
    .write = export_firefox,
};

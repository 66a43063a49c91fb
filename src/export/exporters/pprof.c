/* pprof's profile.proto, compressed with gzip.
 *
 * The fields of a protocol buffer may come in any order, so each string, function and location is written when it is
 * first used. Their ids are then dense and in order, as Parca requires. */
#include "export/intervals.h"
#include "export/output.h"
#include "render/text.h"

static const hf_option options[] = {
    {"label", "KEY=VALUE", "with pprof, put this label on every sample", .repeatable = true},
    {"only", "VALUES", "with pprof, write only the alloc or only the inuse values, as Parca needs", HF_TYPE_CHOICE,
     HF_CHOICES("alloc", "inuse")},
    {"every", "TIME", "with pprof, write a profile for each such interval into the directory OUT"},
    {"follow", NULL, "with --every, go on as FILE grows or is rotated, until interrupted"},
    {0},
};

/* Field numbers. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_TIME = 9,
    PROFILE_DURATION = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,

    VALUE_TYPE_NAME = 1,
    VALUE_TYPE_UNIT = 2,

    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    SAMPLE_LABEL = 3,

    LABEL_KEY = 1,
    LABEL_TEXT = 2,

    MAPPING_ID = 1,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_INLINE_FRAMES = 10,

    LOCATION_ID = 1,
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4,

    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,

    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_FILE = 4,
};

enum {
    ONLY_MAPPING = 1,
    WIRE_BYTES = 2,
};

typedef struct {
    const hf_stack_export *stacks;
    const hf_code *code;
    hf_shown_column values[HF_MAX_COLUMNS + 1];
    size_t value_count;
    hf_output output;

    hf_strings strings;
    hf_numbering functions;     /* by name and file; an id is one more */
    hf_u32_vector location_ids; /* by location; 0 until it is written */
    uint32_t location_count;
    hf_buffer labels; /* as fields of a sample */

    hf_text text;
    hf_u32_vector stack;
    hf_buffer sample;
    hf_buffer list;
    hf_buffer location;
    hf_buffer leaf; /* a message that has no other inside it */
} writer;

static void put_number(hf_buffer *message, unsigned field, uint64_t number)
{
    hf_buffer_varint(message, field << 3);
    hf_buffer_varint(message, number);
}

/* Empties `contents`. */
static void put_nested(hf_buffer *message, unsigned field, hf_buffer *contents)
{
    hf_buffer_varint(message, field << 3 | WIRE_BYTES);
    hf_buffer_varint(message, contents->length);
    hf_buffer_append(message, contents->bytes, contents->length);
    message->failed |= contents->failed;
    contents->length = 0;
}

/* A protocol buffer's strings must be UTF-8, and pprof prints them on a terminal as they are. */
static hf_error *put_string(writer *state, hf_buffer *message, unsigned field, const char *name)
{
    hf_buffer *escaped = &state->text.buffer;
    hf_text_append_name(&state->text, name);
    HF_TRY(hf_buffer_error(escaped));

    size_t known = hf_strings_count(&state->strings);
    hf_string_id id;
    HF_TRY(hf_strings_intern(&state->strings, escaped->bytes, escaped->length, &id));
    if (id == known)
        put_nested(&state->output.pending, PROFILE_STRING, escaped);
    escaped->length = 0;
    put_number(message, field, id);
    return NULL;
}

static hf_error *put_value_type(writer *state, unsigned field, const char *name, const char *unit)
{
    HF_TRY(put_string(state, &state->leaf, VALUE_TYPE_NAME, name));
    HF_TRY(put_string(state, &state->leaf, VALUE_TYPE_UNIT, unit));
    put_nested(&state->output.pending, field, &state->leaf);
    return NULL;
}

/* A function has no system name, as pprof would take one with <> in it for C++, and shorten it. */
static hf_error *find_function(writer *state, const hf_frame *frame, uint64_t *id_out)
{
    size_t known = state->functions.keys.count;
    HF_TRY(hf_numbering_use(&state->functions, hf_pair(frame->function, frame->file), id_out));
    if (++*id_out <= known)
        return NULL;
    put_number(&state->leaf, FUNCTION_ID, *id_out);
    HF_TRY(put_string(state, &state->leaf, FUNCTION_NAME, hf_code_name(state->code, frame->function)));
    HF_TRY(put_string(state, &state->leaf, FUNCTION_FILE, hf_code_name(state->code, frame->file)));
    put_nested(&state->output.pending, PROFILE_FUNCTION, &state->leaf);
    return NULL;
}

static hf_error *write_location(writer *state, hf_location_id location)
{
    state->location_ids.items[location] = ++state->location_count;
    put_number(&state->location, LOCATION_ID, state->location_count);
    put_number(&state->location, LOCATION_MAPPING, ONLY_MAPPING);
    hf_frames frames = hf_code_frames(state->code, location);
    for (size_t index = frames.count; index > 0; index--) {
        uint64_t function;
        HF_TRY(find_function(state, &frames.items[index - 1], &function));
        put_number(&state->leaf, LINE_FUNCTION, function);
        put_number(&state->leaf, LINE_NUMBER, frames.items[index - 1].line);
        put_nested(&state->location, LOCATION_LINE, &state->leaf);
    }
    put_nested(&state->output.pending, PROFILE_LOCATION, &state->location);
    return NULL;
}

static hf_error *write_sample(writer *state, size_t row)
{
    const hf_stack_export *stacks = state->stacks;
    bool is_empty = true;
    for (size_t index = 0; index < state->value_count; index++)
        is_empty &= hf_stack_table_sums(&stacks->table, row)[state->values[index].column] == 0;
    if (is_empty)
        return NULL;

    HF_TRY(hf_stack_builder_unwind(&stacks->table.builder, stacks->table.rows.items[row], &state->stack));
    for (size_t index = 0; index < state->stack.count; index++) {
        hf_location_id location = state->stack.items[index];
        if (state->location_ids.items[location] == 0)
            HF_TRY(write_location(state, location));
        hf_buffer_varint(&state->list, state->location_ids.items[location]);
    }
    put_nested(&state->sample, SAMPLE_LOCATIONS, &state->list);
    for (size_t index = 0; index < state->value_count; index++)
        hf_buffer_varint(&state->list, hf_shown_value(stacks, state->values[index], row));
    put_nested(&state->sample, SAMPLE_VALUES, &state->list);
    hf_buffer_append(&state->sample, state->labels.bytes, state->labels.length);
    put_nested(&state->output.pending, PROFILE_SAMPLE, &state->sample);
    return hf_output_flush(&state->output, false);
}

/* The mapping says that all is symbolised, so that no tool looks for the executable. */
static hf_error *write_mapping(writer *state)
{
    const hf_profile *profile = state->stacks->profile;
    hf_string_id executable = hf_profile_process(profile, 0)->executable;
    for (size_t index = 1; index < profile->processes.count; index++)
        executable = profile->processes.items[index].executable == executable ? executable : 0;

    put_number(&state->leaf, MAPPING_ID, ONLY_MAPPING);
    HF_TRY(put_string(state, &state->leaf, MAPPING_FILE, hf_code_name(state->code, executable)));
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINE_FRAMES; field++)
        put_number(&state->leaf, field, true);
    put_nested(&state->output.pending, PROFILE_MAPPING, &state->leaf);
    return NULL;
}

static hf_error *choose_values(writer *state, const char *only, hf_shown_column *main_out)
{
    const hf_stack_export *stacks = state->stacks;
    if (stacks->measure == HF_MEASURE_CPU && stacks->table.scales[0].per_sample > 0)
        state->values[state->value_count++] = hf_show_column(stacks, 0, true);
    for (size_t column = 0; column < stacks->table.column_count; column++) {
        hf_shown_column shown = hf_show_column(stacks, column, false);
        if (!only || hf_slice_starts_with(hf_slice_of(shown.name), only))
            state->values[state->value_count++] = shown;
    }
    if (only && (state->value_count == 0 || stacks->measure == HF_MEASURE_CPU))
        return hf_error_create(HF_ERROR_USAGE, "--only %s: this profile has no such values", only);
    *main_out = only ? state->values[state->value_count - 1] : hf_show_column(stacks, stacks->main_column, false);
    return NULL;
}

/* Parca divides every value by the duration, if there is one, which would turn what is live into a rate. */
static hf_error *write_description(writer *state, const char *only)
{
    const hf_stack_export *stacks = state->stacks;
    hf_shown_column shown = {0};
    HF_TRY(choose_values(state, only, &shown));
    put_nested(&state->output.pending, PROFILE_STRING, &state->leaf);
    for (size_t index = 0; index < state->value_count; index++)
        HF_TRY(put_value_type(state, PROFILE_SAMPLE_TYPE, state->values[index].name, state->values[index].unit));
    HF_TRY(put_string(state, &state->output.pending, PROFILE_DEFAULT_SAMPLE_TYPE, shown.name));
    HF_TRY(put_value_type(state, PROFILE_PERIOD_TYPE, stacks->measure == HF_MEASURE_CPU ? shown.name : "space",
                          shown.unit));
    put_number(&state->output.pending, PROFILE_PERIOD, hf_export_number(shown.per_sample));

    uint64_t start = stacks->profile->start_unix_ns;
    if (start)
        put_number(&state->output.pending, PROFILE_TIME, start + stacks->from);
    if (!only || strcmp(only, "inuse") != 0)
        put_number(&state->output.pending, PROFILE_DURATION, stacks->to - stacks->from);
    return write_mapping(state);
}

static hf_error *prepare_labels(writer *state, const hf_settings *settings)
{
    const char *label;
    for (size_t position = 0; (label = hf_settings_next(settings, "label", &position));) {
        size_t length = strcspn(label, "=");
        hf_buffer_append(&state->list, label, length);
        HF_TRY(put_string(state, &state->leaf, LABEL_KEY, hf_buffer_text(&state->list)));
        HF_TRY(put_string(state, &state->leaf, LABEL_TEXT, label + length + 1));
        put_nested(&state->labels, SAMPLE_LABEL, &state->leaf);
        state->list.length = 0;
    }
    return hf_buffer_error(&state->labels);
}

static hf_error *write_profile(writer *state, const hf_settings *settings)
{
    HF_TRY(hf_vector_extend(&state->location_ids, hf_code_location_count(state->code)));
    HF_TRY(write_description(state, hf_settings_get(settings, "only")));
    HF_TRY(prepare_labels(state, settings));
    for (size_t index = 0; index < state->stacks->table.rows.count; index++)
        HF_TRY(write_sample(state, index));
    return hf_output_flush(&state->output, true);
}

static hf_error *write_stacks(const hf_stack_export *stacks, const hf_export *job)
{
    writer state = {stacks, stacks->table.code, .output = {job->output, .is_compressed = true}};
    hf_error *error = write_profile(&state, job->request.settings);
    hf_output_deinit(&state.output);
    hf_strings_deinit(&state.strings);
    hf_numbering_deinit(&state.functions);
    hf_vector_deinit(&state.location_ids);
    hf_vector_deinit(&state.stack);
    hf_buffer *buffers[] = {&state.labels, &state.text.buffer, &state.sample,
                            &state.list,   &state.location,    &state.leaf};
    for (size_t index = 0; index < HF_COUNT(buffers); index++)
        hf_buffer_deinit(buffers[index]);
    return error;
}

/* Each must be KEY=VALUE, with a key that Pyroscope and Parca accept and that no other has. */
static hf_error *check_labels(const hf_settings *settings)
{
    const char *label;
    for (size_t position = 0; (label = hf_settings_next(settings, "label", &position));) {
        size_t length = strspn(label, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
        if (length == 0 || strchr("0123456789", label[0]) || label[length] != '=' || !label[length + 1])
            return hf_error_create(HF_ERROR_USAGE,
                                   "--label takes KEY=VALUE, where a key is letters, digits and _ and starts with no "
                                   "digit, not \"%s\"",
                                   label);

        const char *later;
        for (size_t rest = position; (later = hf_settings_next(settings, "label", &rest));) {
            if (strncmp(label, later, length + 1) == 0)
                return hf_error_create(HF_ERROR_USAGE, "--label %.*s is given twice", (int)length, label);
        }
    }
    return NULL;
}

static hf_error *export_pprof(hf_export *job)
{
    static const hf_stack_format format = {HF_SHOW_LOCATIONS, .has_all_columns = true, .write = write_stacks};
    HF_TRY(check_labels(job->request.settings));
    if (hf_request_text(&job->request, "every") || hf_request_text(&job->request, "follow"))
        return hf_export_intervals(job, &format);
    return hf_export_stacks(job, &format);
}

const hf_exporter hf_exporter_pprof = {
    .name = "pprof",
    .summary = "stacks, for go tool pprof, Pyroscope and Parca",
    .options = {options, hf_retained_options, HF_SAMPLE_FILTERS},
    .write = export_pprof,
};

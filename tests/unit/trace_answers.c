#include "trace_answers.h"

#include "unit.h"

typedef struct {
    uint64_t samples;
    hf_string_id function;
    size_t born; /* the numbers of its steps */
    size_t died;
} block;

/* An allocation or a collection. */
typedef struct {
    uint64_t time_us;
    uint64_t live_after;
} step;

typedef struct {
    const hf_code *code;
    hf_vector(block) blocks;
    hf_vector(step) steps;
    hf_map block_numbers; /* by id */
    hf_u32_vector previous_stack;
    uint64_t time;
    uint64_t live;
    uint64_t promotions;
    uint64_t collections;
    uint64_t samples_by_heap[3];
    uint64_t words;
    uint64_t slots;
    uint64_t max_slots;
    uint64_t frames;
    uint32_t line_checksum;
    uint64_t without_location;
} tally;

static void advance(tally *seen, uint64_t time)
{
    assert_true(time >= seen->time);
    seen->time = time;
}

static void check_shared(tally *seen, const hf_stack *stack)
{
    assert_true(stack->shared <= stack->depth && stack->shared <= seen->previous_stack.count);
    assert_ok(hf_vector_reserve(&seen->previous_stack, stack->depth + 1));
    if (stack->depth > 0) {
        assert_int_equal(memcmp(seen->previous_stack.items, stack->locations, stack->shared * sizeof(uint32_t)), 0);
        memcpy(seen->previous_stack.items, stack->locations, stack->depth * sizeof(uint32_t));
    }
    seen->previous_stack.count = stack->depth;
}

/* Returns the innermost function. */
static hf_string_id count_frames(tally *seen, const hf_stack *stack)
{
    hf_string_id function = 0;
    uint32_t hash = 0;
    hf_frames frames = {0};
    for (uint32_t slot = 0; slot < stack->depth; slot++) {
        frames = hf_code_frames(seen->code, stack->locations[slot]);
        for (size_t i = 0; i < frames.count; i++) {
            hash = hash * 31 + frames.items[i].line;
            function = frames.items[i].function;
        }
        seen->frames += frames.count;
    }
    seen->line_checksum += hash;
    seen->without_location += frames.count == 0;
    seen->slots += stack->depth;
    seen->max_slots = HF_MAX(seen->max_slots, stack->depth);
    return function;
}

static hf_error *on_allocation(void *context, const hf_allocation *allocation)
{
    tally *seen = context;
    advance(seen, allocation->time);
    check_shared(seen, &allocation->stack);
    assert_null(hf_map_find(&seen->block_numbers, allocation->id));
    HF_TRY(hf_map_put(&seen->block_numbers, allocation->id, seen->blocks.count));
    block born = {allocation->samples, count_frames(seen, &allocation->stack), seen->steps.count, SIZE_MAX};
    HF_TRY(hf_vector_push(&seen->blocks, born));

    seen->samples_by_heap[allocation->heap] += allocation->samples;
    seen->words += allocation->words;
    seen->live += allocation->samples;
    return hf_vector_push(&seen->steps, (step){allocation->time / 1000, seen->live});
}

static hf_error *on_promotion(void *context, const hf_block_event *event)
{
    tally *seen = context;
    advance(seen, event->time);
    seen->promotions++;
    return NULL;
}

static hf_error *on_collection(void *context, const hf_block_event *event)
{
    tally *seen = context;
    advance(seen, event->time);
    seen->collections++;
    const uint64_t *number = hf_map_find(&seen->block_numbers, event->id);
    if (!number || seen->blocks.items[*number].died != SIZE_MAX)
        return NULL;
    seen->blocks.items[*number].died = seen->steps.count;
    seen->live -= seen->blocks.items[*number].samples;
    return hf_vector_push(&seen->steps, (step){event->time / 1000, seen->live});
}

uint64_t answer_count(const json_t *answers, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(answers, key));
}

static void put(json_t *answers, const char *key, uint64_t count)
{
    json_object_set_new_nocheck(answers, key, json_integer((json_int_t)count));
}

/* Samples by function, of the blocks that are born by one step and outlive another. */
static json_t *table_of(const tally *seen, size_t born_by, size_t outliving)
{
    json_t *table = json_object();
    for (size_t i = 0; i < seen->blocks.count; i++) {
        const block *one = &seen->blocks.items[i];
        const char *name = one->function ? hf_code_name(seen->code, one->function) : HF_NAME_NONE;
        if (one->born <= born_by && one->died > outliving)
            put(table, name, answer_count(table, name) + one->samples);
    }
    return table;
}

static uint64_t live_at_quarter(const tally *seen, unsigned quarter)
{
    uint64_t live = 0;
    for (size_t i = 0; i < seen->steps.count && seen->steps.items[i].time_us <= seen->time / 1000 * quarter / 4; i++)
        live = seen->steps.items[i].live_after;
    return live;
}

static void put_live_answers(json_t *answers, const tally *seen)
{
    step peak = {0};
    size_t peak_step = 0;
    for (size_t i = 0; i < seen->steps.count; i++) {
        if (seen->steps.items[i].live_after > peak.live_after) {
            peak = seen->steps.items[i];
            peak_step = i;
        }
    }
    put(answers, "peak_live_samples", peak.live_after);
    put(answers, "peak_time_us", peak.time_us);
    put(answers, "live_samples_at_end", seen->live);
    put(answers, "live_samples_at_25", live_at_quarter(seen, 1));
    put(answers, "live_samples_at_50", live_at_quarter(seen, 2));
    put(answers, "live_samples_at_75", live_at_quarter(seen, 3));
    json_object_set_new(answers, "self_all", table_of(seen, SIZE_MAX, 0));
    json_object_set_new(answers, "self_live_at_end", table_of(seen, SIZE_MAX, seen->steps.count));
    json_object_set_new(answers, "self_live_at_peak", table_of(seen, peak_step, peak_step));
}

static void put_totals(json_t *answers, const tally *seen)
{
    put(answers, "alloc_events", seen->blocks.count);
    put(answers, "promote_events", seen->promotions);
    put(answers, "collect_events", seen->collections);
    put(answers, "duration_us", seen->time / 1000);
    put(answers, "total_samples", seen->samples_by_heap[0] + seen->samples_by_heap[1] + seen->samples_by_heap[2]);
    put(answers, "samples_minor", seen->samples_by_heap[HF_HEAP_MINOR]);
    put(answers, "samples_major", seen->samples_by_heap[HF_HEAP_MAJOR]);
    put(answers, "samples_external", seen->samples_by_heap[HF_HEAP_EXTERNAL]);
    put(answers, "total_length_words", seen->words);
    put(answers, "total_slots", seen->slots);
    put(answers, "max_slots", seen->max_slots);
    put(answers, "total_frames", seen->frames);
    put(answers, "line_checksum", seen->line_checksum);
    put(answers, "allocs_without_innermost_location", seen->without_location);
}

json_t *trace_answers(hf_source *source)
{
    tally seen = {.code = &source->profile.code};
    hf_sink sink = {&seen, .allocation = on_allocation, .promotion = on_promotion, .collection = on_collection};
    assert_ok(source->read(source, &sink));

    json_t *answers = json_object();
    put(answers, "format_version", source->profile.format_version);
    put(answers, "word_size", source->profile.word_size);
    json_object_set_new(answers, "sample_rate", json_real(source->profile.sample_rate));
    put_totals(answers, &seen);
    put_live_answers(answers, &seen);

    hf_vector_deinit(&seen.blocks);
    hf_vector_deinit(&seen.steps);
    hf_vector_deinit(&seen.previous_stack);
    hf_map_deinit(&seen.block_numbers);
    return answers;
}

json_t *trace_answers_of_bytes(const hf_buffer *bytes, hf_warnings *warnings)
{
    hf_input *input;
    assert_ok(hf_input_over(bytes->bytes, bytes->length, &input));
    hf_source *source;
    hf_error *error = hf_source_open_input("trace", input, warnings, &source);
    if (error) {
        assert_true(error->kind == HF_ERROR_DAMAGED || error->kind == HF_ERROR_UNRECOGNISED);
        hf_error_destroy(error);
        return NULL;
    }
    json_t *answers = trace_answers(source);
    hf_source_close(source);
    return answers;
}

static bool any_start(hf_cursor start)
{
    (void)start;
    return true;
}

hf_buffer unpacked_file(const char *path)
{
    hf_warnings warnings = {0};
    hf_input *input;
    assert_ok(hf_input_open(path, NULL, any_start, &warnings, &input));
    hf_buffer storage = {0};
    hf_cursor whole;
    assert_ok(hf_input_view(input, 0, (size_t)hf_input_size(input), &storage, &whole));

    hf_buffer bytes = {0};
    hf_buffer_append(&bytes, whole.next, hf_cursor_remaining(&whole));
    hf_buffer_deinit(&storage);
    hf_input_close(input);
    hf_warnings_deinit(&warnings);
    return bytes;
}

bool warns_of(const hf_warnings *warnings, const char *part)
{
    for (size_t i = 0; i < hf_warnings_count(warnings); i++) {
        if (strstr(hf_warnings_text(warnings, i), part))
            return true;
    }
    return false;
}

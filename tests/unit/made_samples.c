#include "made_samples.h"

#include <stdio.h>

#include "unit.h"

enum {
    LOCATIONS = 30,
    PROCESSES = 3
};

static hf_string_id name(hf_profile *profile, const char *text)
{
    hf_string_id id;
    assert_ok(hf_code_intern_name(&profile->code, hf_slice_of(text), &id));
    return id;
}

/* Locations have from no frame to three, and a frame may lack its name or its file. */
static void make_code(hf_profile *profile, uint64_t *seed)
{
    static const char *const names[][2] = {
        {"App.main", "app.ml"},
        {"App.loop", "app.ml"},
        {"Cache.add", "cache.ml"},
        {"Cache.find", "cache.ml"},
        {"Stdlib__List.map", "list.ml"},
        {"Stdlib.(^)", "stdlib.ml"},
        {"compress", ""},
        {"", "lost.ml"},
    };
    while (hf_code_location_count(&profile->code) < LOCATIONS) {
        hf_frame frames[3] = {{0}};
        size_t count = unit_random(seed) % 4 ? 1 : 2 + unit_random(seed) % 2;
        for (size_t index = 0; index < count; index++) {
            const char *const *chosen = names[unit_random(seed) % HF_COUNT(names)];
            frames[index] =
                (hf_frame){name(profile, chosen[0]), name(profile, chosen[1]), (uint32_t)(1 + unit_random(seed) % 4)};
        }
        hf_location_id id;
        assert_ok(hf_code_intern_location(&profile->code, frames, count, &id));
    }
}

static void make_stack(made_block *block, const made_block *previous, uint64_t *seed)
{
    uint32_t depth = (uint32_t)(unit_random(seed) % (MADE_MAX_DEPTH + 1));
    uint32_t shared = previous ? (uint32_t)(unit_random(seed) % (previous->allocation.stack.depth + 1)) : 0;
    shared = HF_MIN(shared, depth);
    for (uint32_t index = 0; index < depth; index++) {
        uint64_t choices = unit_random(seed) % 2 ? 4 : LOCATIONS;
        block->locations[index] =
            index < shared ? previous->locations[index] : (hf_location_id)(unit_random(seed) % choices);
    }
    block->allocation.stack = (hf_stack){block->locations, depth, shared};
}

static void allocate(made_samples *made, uint64_t time, uint32_t process, uint64_t *seed)
{
    made_block *block = &made->blocks[made->block_count];
    *block = (made_block){.first_event = made->event_count, .last_event = SIZE_MAX};
    block->allocation.time = time;
    block->allocation.id = 7 * made->block_count;
    block->allocation.process = process;
    block->allocation.words = 1 + unit_random(seed) % 20;
    block->allocation.samples = 1 + unit_random(seed) % 3;
    block->allocation.domain = (uint32_t)(unit_random(seed) % 3);
    block->allocation.heap = (hf_heap_kind)(unit_random(seed) % 3);
    make_stack(block, made->block_count ? block - 1 : NULL, seed);
    made->events[made->event_count++] = (made_event){MADE_ALLOCATION, time, made->block_count++};
}

static void age_a_block(made_samples *made, uint64_t time, uint64_t *seed)
{
    size_t index = made->block_count - 1 - unit_random(seed) % HF_MIN(made->block_count, (size_t)40);
    made_block *block = &made->blocks[index];
    if (block->last_event != SIZE_MAX)
        return;

    if (block->allocation.heap == HF_HEAP_MINOR && !block->promoted && unit_random(seed) % 2) {
        block->promoted = true;
        made->events[made->event_count++] = (made_event){MADE_PROMOTION, time, index};
        return;
    }
    block->collected = true;
    block->last_event = made->event_count;
    made->events[made->event_count++] = (made_event){MADE_COLLECTION, time, index};
}

static void end_process(made_samples *made, uint64_t time, uint32_t process)
{
    for (size_t index = 0; index < made->block_count; index++) {
        if (made->blocks[index].allocation.process == process && made->blocks[index].last_event == SIZE_MAX)
            made->blocks[index].last_event = made->event_count;
    }
    made->events[made->event_count++] = (made_event){MADE_PROCESS_END, time, process};
}

static void make_events(made_samples *made, size_t block_count, uint64_t *seed)
{
    uint32_t running = PROCESSES;
    for (uint64_t time = 0; made->block_count < block_count;) {
        allocate(made, time, (uint32_t)(unit_random(seed) % running), seed);
        for (uint64_t count = unit_random(seed) % 6; count > 0; count--)
            age_a_block(made, time, seed);
        if (made->block_count == block_count / 2 || made->block_count == block_count * 3 / 4)
            end_process(made, time, --running);
        time += unit_random(seed) % 4 ? 0 : 1000;
    }
}

static hf_error *deliver_block(const made_block *block, const hf_sink *sink)
{
    const hf_allocation *allocation = &block->allocation;
    hf_cpu_sample sample = {allocation->time,   allocation->samples,         allocation->process,
                            allocation->domain, allocation->stack.depth > 0, allocation->stack};
    if (sink->allocation)
        HF_TRY(sink->allocation(sink->context, allocation));
    return sink->cpu_sample ? sink->cpu_sample(sink->context, &sample) : NULL;
}

static hf_error *deliver(const made_samples *made, const made_event *event, const hf_sink *sink)
{
    if (event->kind == MADE_PROCESS_END)
        return sink->process_end ? sink->process_end(sink->context, (uint32_t)event->subject, event->time) : NULL;

    const made_block *block = &made->blocks[event->subject];
    hf_block_event change = {event->time, block->allocation.id, block->allocation.process};
    if (event->kind == MADE_PROMOTION)
        return sink->promotion ? sink->promotion(sink->context, &change) : NULL;
    if (event->kind == MADE_COLLECTION)
        return sink->collection ? sink->collection(sink->context, &change) : NULL;
    return deliver_block(block, sink);
}

static hf_error *replay(hf_source *source, const hf_sink *sink)
{
    made_samples *made = source->state;
    made->readings++;
    for (size_t index = 0; index < made->event_count; index++)
        HF_TRY(deliver(made, &made->events[index], sink));
    return NULL;
}

made_samples *made_samples_create(uint64_t seed, size_t block_count)
{
    made_samples *made = hf_new(made_samples);
    assert_non_null(made);
    made->source = (hf_source){.name = "made", .warnings = &made->warnings, .read = replay, .state = made};
    hf_profile *profile = &made->source.profile;
    *profile = (hf_profile){.format = "made",
                            .contents = HF_HAS_ALLOCATIONS | HF_HAS_CPU,
                            .sample_rate = 0.01,
                            .word_size = 64,
                            .cpu_period_ns = 1000000};
    for (uint32_t index = 0; index < PROCESSES; index++) {
        hf_process process = {.pid = 100 + index,
                              .replaced = index == 2,
                              .executable = name(profile, index ? "/bin/worker" : "/bin/app")};
        assert_ok(hf_vector_push(&profile->processes, process));
        assert_ok(
            hf_vector_push(&profile->threads, (hf_thread){0, 500 + index, name(profile, index ? "helper" : "main")}));
    }
    make_code(profile, &seed);
    make_events(made, block_count, &seed);
    return made;
}

void made_samples_destroy(made_samples *made)
{
    hf_profile_deinit(&made->source.profile);
    hf_warnings_deinit(&made->warnings);
    hf_free(made);
}

const hf_settings *made_settings_parse(made_settings *storage, const char *text)
{
    assert_true(snprintf(storage->text, sizeof storage->text, "%s", text) < (int)sizeof storage->text);
    storage->list = (hf_settings){storage->items, 0, MADE_MAX_SETTINGS};
    for (char *word = strtok(storage->text, " "); word; word = strtok(NULL, " ")) {
        char *value = word + strcspn(word, "=");
        if (*value)
            *value++ = 0;
        assert_true(storage->list.count < MADE_MAX_SETTINGS);
        storage->items[storage->list.count++] = (hf_setting){word, value};
    }
    return &storage->list;
}

/* A beam search over the frames of the location events.
 *
 * A frame's true file index is the stored one with some of its two low bits cleared, so each reading of the trace has
 * up to four ways on. A wrong way soon refers to a name that is not there, spells out one that is, or puts functions
 * in unlikely files and lines. The search keeps the cheapest readings, each with its own name lists and cursor: an
 * index that only looks like "new" has no name after it. Readings meet again at the end of each packet.
 *
 * The literal reading, which corrects nothing, is kept as long as it is possible at all, to compare with the best. */
#include "formats/memtrace/repair.h"

#include "formats/memtrace/evidence.h"

enum {
    BEAM_WIDTH = 64,
    MAX_READINGS = BEAM_WIDTH + 1, /* with the literal one */
    MAX_STEPS = MAX_READINGS * (HF_OVERFLOW_BITS + 1),
    FRAMES_BETWEEN_MERGES = 8,

    /* If every reading fails, the best must have outlasted the literal one by this many frames. Otherwise the damage
     * is of another kind. */
    PROOF_FRAMES = 200,
};

/* A reading that costs this much more than the best is dropped. */
#define BEAM_COST 30.0

/* How much more the literal reading must cost than the best, for the trace to count as damaged. */
#define PROOF_COST 20.0

/* The corrections of all readings form a tree. Links count from 1, and 0 is the literal reading's. */
typedef struct {
    hf_correction correction;
    size_t previous;
} history_link;

typedef struct {
    hf_cursor cursor;
    uint64_t code;        /* until the location's first frame has been read; then 0 */
    unsigned frames_left; /* in this location */
    double cost;
    size_t history;
} position;

typedef struct {
    position at;
    hf_name_lists lists;
    unsigned step_count; /* chosen steps that still have to start from here */
} reading;

/* One way for a reading to go on. */
typedef struct {
    reading *from;
    position to;
    size_t order;
    bool waits; /* at the end of the packet */
    bool corrects;
    hf_correction frame;
    unsigned function_index;
    hf_string_id new_file;
    hf_string_id new_function;
} step;

typedef struct {
    hf_evidence evidence;
    hf_buffer storage;
    hf_vector(history_link) history;
    bool failed; /* no reading could go on */
    size_t frames_past_literal;

    reading *readings[MAX_READINGS]; /* cheapest first */
    size_t reading_count;
    step steps[MAX_STEPS];
    size_t step_count;
    reading *spares[MAX_READINGS];
    size_t spare_count;
    reading pool[MAX_READINGS];
} search;

/* Reads a name that is spelled out. The writer never does that for one in its list. */
static hf_error *read_new_name(search *beam, hf_cursor *cursor, const hf_name_list *list, hf_string_id *name_out)
{
    hf_slice name = hf_cursor_c_string(cursor);
    HF_TRY(hf_strings_intern(&beam->evidence.names, name.text, name.length, name_out));
    if (hf_name_list_find(list, *name_out) != HF_NAME_IS_NEW)
        hf_cursor_fail(cursor, "a known name is spelled out");
    return NULL;
}

/* Reads and prices the names of a frame, and fails the step's cursor if they are impossible. */
static hf_error *read_names(search *beam, step *way, hf_sighting sighting)
{
    static const hf_name_list no_functions = {0};
    const hf_name_lists *lists = &way->from->lists;
    unsigned file_index = way->frame.file_index;
    bool file_is_new = file_index == HF_NAME_IS_NEW;
    if (file_is_new)
        HF_TRY(read_new_name(beam, &way->to.cursor, &lists->files, &way->new_file));

    const hf_name_list *functions = file_is_new ? &no_functions : &lists->functions[lists->slots[file_index]];
    if (!hf_name_list_allows(functions, way->function_index)) {
        hf_cursor_fail(&way->to.cursor, "a function was never given");
        return NULL;
    }
    if (way->function_index != HF_NAME_IS_NEW) {
        way->to.cost +=
            hf_evidence_known_function_cost(&beam->evidence, functions->names[way->function_index], sighting);
        return NULL;
    }

    HF_TRY(read_new_name(beam, &way->to.cursor, functions, &way->new_function));
    if (!file_is_new)
        way->to.cost +=
            hf_evidence_new_function_cost(&beam->evidence, lists->files.names[file_index], way->new_function);
    return hf_evidence_note(&beam->evidence, way->new_file, way->new_function, sighting);
}

static void find_next_frame(position *at)
{
    while (at->frames_left == 0 && hf_cursor_remaining(&at->cursor) > 0)
        at->frames_left = hf_memtrace_location_begin(&at->cursor, &at->code);
}

static void offer(search *beam, step way)
{
    way.order = beam->step_count;
    if (!way.to.cursor.problem)
        beam->steps[beam->step_count++] = way;
}

static hf_error *offer_steps(search *beam, reading *from)
{
    position after = from->at;
    if (after.frames_left == 0) {
        offer(beam, (step){.from = from, .to = after, .waits = true});
        return NULL;
    }
    uint64_t offset = hf_cursor_offset(&after.cursor);
    hf_memtrace_frame frame = hf_memtrace_frame_read(&after.cursor);
    hf_sighting sighting = {frame.line, after.code};
    after.code = 0;
    after.frames_left--;

    for (unsigned spoilt = 0; spoilt <= HF_OVERFLOW_BITS; spoilt++) {
        unsigned file_index = frame.file_index & ~spoilt;
        if ((frame.file_index & spoilt) != spoilt || !hf_name_list_allows(&from->lists.files, file_index))
            continue;
        step way = {from, after, .corrects = spoilt != 0, .frame = {offset, file_index}, frame.function_index};
        way.to.cost += hf_evidence_index_cost(&frame, file_index);
        HF_TRY(read_names(beam, &way, sighting));
        find_next_frame(&way.to);
        offer(beam, way);
    }
    return NULL;
}

static int compare_steps(const void *left_pointer, const void *right_pointer)
{
    const step *left = left_pointer;
    const step *right = right_pointer;
    if (left->to.cost != right->to.cost)
        return HF_COMPARE(left->to.cost, right->to.cost);
    return HF_COMPARE(left->order, right->order);
}

static void choose_steps(search *beam)
{
    hf_sort(beam->steps, beam->step_count, sizeof(step), compare_steps);
    size_t chosen = 0;
    beam->frames_past_literal++;
    for (size_t i = 0; i < beam->step_count; i++) {
        const step *way = &beam->steps[i];
        bool is_literal = way->to.history == 0 && !way->corrects;
        if (is_literal)
            beam->frames_past_literal = 0;
        if (is_literal || (i < BEAM_WIDTH && way->to.cost <= beam->steps[0].to.cost + BEAM_COST)) {
            way->from->step_count++;
            beam->steps[chosen++] = *way;
        }
    }
    beam->step_count = chosen;
}

/* The last step from a reading changes it in place, and the others work on copies. */
static hf_error *take_step(search *beam, const step *way)
{
    reading *next = way->from;
    if (--way->from->step_count > 0) {
        next = beam->spares[--beam->spare_count];
        next->lists = way->from->lists;
    }
    beam->readings[beam->reading_count++] = next;
    next->at = way->to;
    if (way->waits)
        return NULL;

    hf_name_list *functions = hf_name_lists_use_file(&next->lists, way->frame.file_index, way->new_file);
    if (way->frame.file_index == HF_NAME_IS_NEW)
        functions->count = 0;
    hf_name_list_use(functions, way->function_index, way->new_function);
    if (!way->corrects)
        return NULL;
    next->at.history = beam->history.count + 1;
    return hf_vector_push(&beam->history, (history_link){way->frame, way->to.history});
}

static hf_error *advance(search *beam)
{
    beam->step_count = 0;
    for (size_t i = 0; i < beam->reading_count; i++)
        HF_TRY(offer_steps(beam, beam->readings[i]));
    beam->failed = beam->step_count == 0;
    if (beam->failed)
        return NULL;

    choose_steps(beam);
    for (size_t i = 0; i < beam->reading_count; i++) {
        if (beam->readings[i]->step_count == 0)
            beam->spares[beam->spare_count++] = beam->readings[i];
    }
    beam->reading_count = 0;
    for (size_t i = 0; i < beam->step_count; i++)
        HF_TRY(take_step(beam, &beam->steps[i]));
    return NULL;
}

static bool lists_equal(const hf_name_list *left, const hf_name_list *right)
{
    return left->count == right->count && memcmp(left->names, right->names, left->count * sizeof left->names[0]) == 0;
}

static bool have_same_future(const reading *left, const reading *right)
{
    if (left->at.cursor.next != right->at.cursor.next || left->at.frames_left != right->at.frames_left ||
        !lists_equal(&left->lists.files, &right->lists.files))
        return false;
    for (size_t i = 0; i < left->lists.files.count; i++) {
        if (!lists_equal(&left->lists.functions[left->lists.slots[i]], &right->lists.functions[right->lists.slots[i]]))
            return false;
    }
    return true;
}

/* Readings that differed once come together as their lists are reordered, and would crowd out all others. */
static void merge_readings(search *beam)
{
    size_t kept = 0;
    for (size_t i = 0; i < beam->reading_count; i++) {
        reading *one = beam->readings[i];
        bool is_redundant = false;
        for (size_t cheaper = 0; cheaper < kept && one->at.history != 0 && !is_redundant; cheaper++)
            is_redundant = have_same_future(beam->readings[cheaper], one);
        if (is_redundant)
            beam->spares[beam->spare_count++] = one;
        else
            beam->readings[kept++] = one;
    }
    beam->reading_count = kept;
}

static bool packet_is_finished(const search *beam)
{
    for (size_t i = 0; i < beam->reading_count; i++) {
        if (beam->readings[i]->at.frames_left > 0)
            return false;
    }
    return true;
}

static hf_error *search_packet(search *beam, hf_input *input, const hf_memtrace_packet *packet)
{
    hf_memtrace_header header;
    hf_cursor events;
    HF_TRY(hf_memtrace_packet_load(input, packet, &beam->storage, &header, &events));
    for (size_t i = 0; i < beam->reading_count; i++) {
        beam->readings[i]->at.cursor = events;
        find_next_frame(&beam->readings[i]->at);
    }
    for (size_t frames = 0; !beam->failed && !packet_is_finished(beam); frames++) {
        HF_TRY(advance(beam));
        if (frames % FRAMES_BETWEEN_MERGES == 0)
            merge_readings(beam);
    }
    return NULL;
}

static bool overflow_is_proven(const search *beam)
{
    for (size_t i = 0; i < beam->reading_count; i++) {
        if (beam->readings[i]->at.history == 0)
            return beam->readings[i]->at.cost >= beam->readings[0]->at.cost + PROOF_COST;
    }
    return !beam->failed || beam->frames_past_literal >= PROOF_FRAMES;
}

static hf_error *list_corrections(const search *beam, hf_corrections *corrections)
{
    size_t newest = beam->readings[0]->at.history;
    size_t end = corrections->count;
    for (size_t link = newest; link; link = beam->history.items[link - 1].previous)
        end++;
    HF_TRY(hf_vector_extend(corrections, end));
    for (size_t link = newest; link; link = beam->history.items[link - 1].previous)
        corrections->items[--end] = beam->history.items[link - 1].correction;
    return NULL;
}

hf_error *hf_memtrace_find_corrections(hf_input *input, const hf_memtrace_packets *packets, hf_corrections *corrections)
{
    search *beam = hf_new(search);
    if (!beam)
        return &hf_out_of_memory;
    beam->readings[beam->reading_count++] = &beam->pool[0];
    for (size_t i = 1; i < MAX_READINGS; i++)
        beam->spares[beam->spare_count++] = &beam->pool[i];

    hf_error *error = NULL;
    for (size_t i = 0; i < packets->count && !error && !beam->failed; i++)
        error = search_packet(beam, input, &packets->items[i]);
    if (!error && overflow_is_proven(beam))
        error = list_corrections(beam, corrections);

    hf_evidence_deinit(&beam->evidence);
    hf_buffer_deinit(&beam->storage);
    hf_vector_deinit(&beam->history);
    hf_free(beam);
    return error;
}

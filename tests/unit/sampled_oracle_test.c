/* Filters, tables and trees, streamed and in memory, against their definitions worked out one block at a time. */
#include <stdio.h>

#include "analysis/stacks/selection.h"
#include "made_samples.h"
#include "unit.h"

enum {
    SEEDS = 12,
    MAX_FRAMES = 3 * MADE_MAX_DEPTH,
    MICROSECOND = 1000,
};

/* A block as the oracle sees it. */
typedef struct {
    const made_samples *made;
    const made_block *block;
    uint64_t start; /* in microseconds */
    uint64_t end;
    uint64_t bytes;
    uint32_t pid;
} life;

static life life_of(const made_samples *made, size_t index)
{
    const made_block *block = &made->blocks[index];
    const hf_allocation *allocation = &block->allocation;
    uint64_t end = block->last_event == SIZE_MAX ? UINT64_MAX : made->events[block->last_event].time / MICROSECOND;
    uint64_t bytes = 8 * allocation->words + (allocation->heap == HF_HEAP_EXTERNAL ? 0 : 8);
    return (life){made, block, allocation->time / MICROSECOND, end, bytes, 100 + allocation->process};
}

static bool is_live_after(const made_block *block, size_t event)
{
    return block->first_event <= event && event < block->last_event;
}

/* `pid` is 0 for all processes. */
static size_t peak_event(const made_samples *made, uint32_t pid)
{
    uint64_t live = 0;
    uint64_t most = 0;
    size_t peak = 0;
    int64_t changes[MADE_MAX_EVENTS + 1] = {0};
    for (size_t index = 0; index < made->block_count; index++) {
        const made_block *block = &made->blocks[index];
        if (pid && life_of(made, index).pid != pid)
            continue;
        changes[block->first_event] += (int64_t)block->allocation.samples;
        changes[HF_MIN(block->last_event, (size_t)MADE_MAX_EVENTS)] -= (int64_t)block->allocation.samples;
    }
    for (size_t event = 0; event < made->event_count; event++) {
        live += (uint64_t)changes[event];
        peak = live > most ? event : peak;
        most = HF_MAX(most, live);
    }
    return peak;
}

static bool mentions(life it, const char *part)
{
    const hf_code *code = &it.made->source.profile.code;
    for (size_t depth = 0; depth < it.block->allocation.stack.depth; depth++) {
        hf_frames frames = hf_code_frames(code, it.block->locations[depth]);
        for (size_t index = 0; index < frames.count; index++) {
            if (strstr(hf_code_name(code, frames.items[index].function), part) ||
                strstr(hf_code_name(code, frames.items[index].file), part))
                return true;
        }
    }
    return false;
}

#define FILTERS(X)                                                                                                     \
    X(all, "", it.block)                                                                                               \
    X(at_time, "at=30us", it.start <= 30 && it.end > 30)                                                               \
    X(at_peak, "at=peak", is_live_after(it.block, peak_event(it.made, 0)))                                             \
    X(at_end, "at=end", !it.block->collected && it.pid != 102)                                                         \
    X(process_peak, "at=peak process=101", it.pid == 101 && is_live_after(it.block, peak_event(it.made, 101)))         \
    X(process_end, "at=end process=worker", it.pid != 100 && !it.block->collected)                                     \
    X(allocated, "allocated=10us..40us", it.start >= 10 && it.start <= 40)                                             \
    X(until_peak, "allocated=..peak", it.block->first_event <= peak_event(it.made, 0))                                 \
    X(collected, "collected=20us..60us", it.block->collected &&it.end >= 20 && it.end <= 60)                           \
    X(after_peak, "collected=peak..", it.block->collected &&it.block->last_event > peak_event(it.made, 0))             \
    X(never, "collected=never", !it.block->collected)                                                                  \
    X(live, "live=20us..25us", it.start <= 25 && it.end > 20)                                                          \
    X(throughout, "live-throughout=20us..25us", it.start <= 20 && it.end > 25)                                         \
    X(brief, "lifetime=1us..3us", it.block->collected &&it.end - it.start >= 1 && it.end - it.start <= 3)              \
    X(lasting, "lifetime=5us..", !it.block->collected || it.end - it.start >= 5)                                       \
    X(size, "size=32..96", it.bytes >= 32 && it.bytes <= 96)                                                           \
    X(heaps, "heap=promoted,external", it.block->promoted || it.block->allocation.heap == HF_HEAP_EXTERNAL)            \
    X(domain, "domain=0 domain=2", it.block->allocation.domain != 1)                                                   \
    X(focus, "focus=Cache focus=list", mentions(it, "Cache") && mentions(it, "list"))                                  \
    X(ignore, "ignore=loop ignore=lost size=64..", !mentions(it, "loop") && !mentions(it, "lost") && it.bytes >= 64)   \
    X(mixed, "focus=App at=50us process=100", mentions(it, "App") && it.start <= 50 && it.end > 50 && it.pid == 100)   \
    X(named_thread, "cpu thread=^help", it.block->allocation.domain > 0)                                               \
    X(cpu, "cpu during=10us..70us thread=501", it.start >= 10 && it.start <= 70 && it.block->allocation.domain == 1)

#define DEFINE_FILTER(name, settings, condition)                                                                       \
    static bool keeps_##name(life it)                                                                                  \
    {                                                                                                                  \
        return condition;                                                                                              \
    }
FILTERS(DEFINE_FILTER)

#define LIST_FILTER(name, settings, condition) {settings, keeps_##name},
static const struct {
    const char *settings;
    bool (*keeps)(life it);
} filters[] = {FILTERS(LIST_FILTER)};

/* A kept block's visible frames, outermost first. */
typedef struct {
    uint64_t samples;
    size_t count;
    const char *functions[MAX_FRAMES];
    char labels[MAX_FRAMES][24];
} plain_stack;

typedef struct {
    plain_stack stacks[MADE_MAX_BLOCKS];
    size_t count;
    uint64_t total;
    unsigned times_not_empty[HF_COUNT(filters)];
} oracle;

typedef struct {
    hf_grouping by;
    const char *hidden; /* part of a function's name, or NULL */
} view;

static void add_frame(plain_stack *stack, const hf_code *code, const hf_frame *frame, view seen)
{
    const char *function = hf_code_name(code, frame->function);
    const char *file = hf_code_name(code, frame->file);
    if (!*function || (seen.hidden && strstr(function, seen.hidden)))
        return;

    char *label = stack->labels[stack->count];
    stack->functions[stack->count++] = function;
    if (seen.by == HF_BY_LINE && *file)
        (void)snprintf(label, sizeof stack->labels[0], "%s:%u", file, (unsigned)frame->line);
    else if (seen.by == HF_BY_FILE)
        (void)snprintf(label, sizeof stack->labels[0], "%s", *file ? file : "<unknown file>");
    else
        (void)snprintf(label, sizeof stack->labels[0], "%.*s",
                       (int)strcspn(function, seen.by == HF_BY_MODULE ? "." : ""), function);
}

static void consult(const made_samples *made, bool (*keeps)(life it), view seen, oracle *answer)
{
    const hf_code *code = &made->source.profile.code;
    answer->count = answer->total = 0;
    for (size_t index = 0; index < made->block_count; index++) {
        const made_block *block = &made->blocks[index];
        if (!keeps(life_of(made, index)))
            continue;

        plain_stack *stack = &answer->stacks[answer->count++];
        *stack = (plain_stack){block->allocation.samples};
        answer->total += stack->samples;
        for (size_t depth = 0; depth < block->allocation.stack.depth; depth++) {
            hf_frames frames = hf_code_frames(code, block->locations[depth]);
            for (size_t frame = 0; frame < frames.count; frame++)
                add_frame(stack, code, &frames.items[frame], seen);
        }
    }
}

/* `stack->count` if it is not there. */
static size_t outermost(const plain_stack *stack, const char *label)
{
    size_t index = 0;
    while (index < stack->count && strcmp(stack->labels[index], label) != 0)
        index++;
    return index;
}

static bool ends_in(const plain_stack *stack, const char *label)
{
    return strcmp(stack->count ? stack->labels[stack->count - 1] : "<none>", label) == 0;
}

static uint64_t samples_through_caller(const oracle *answer, const char *label, const char *caller)
{
    uint64_t samples = 0;
    for (const plain_stack *stack = answer->stacks; stack < answer->stacks + answer->count; stack++) {
        size_t user = stack->count;
        while (user > 0 && strncmp(stack->functions[user - 1], "Stdlib", 6) == 0)
            user--;
        if (ends_in(stack, label) && user > 0 && user < stack->count &&
            (!caller || strcmp(stack->functions[user - 1], caller) == 0))
            samples += stack->samples;
    }
    return samples;
}

static void check_row(const oracle *answer, const hf_flat_row *row, bool has_inclusive)
{
    uint64_t self = 0;
    uint64_t inclusive = 0;
    for (const plain_stack *stack = answer->stacks; stack < answer->stacks + answer->count; stack++) {
        self += ends_in(stack, row->name) ? stack->samples : 0;
        inclusive += ends_in(stack, row->name) || outermost(stack, row->name) < stack->count ? stack->samples : 0;
    }
    assert_int_equal(row->samples, self);
    assert_int_equal(row->inclusive_samples, has_inclusive ? inclusive : 0);

    uint64_t through_callers = 0;
    for (size_t index = 0; index < row->caller_count; index++) {
        const hf_flat_caller *caller = &row->callers[index];
        assert_int_equal(caller->samples, samples_through_caller(answer, row->name, caller->place.function));
        assert_true(index == 0 || caller->samples <= caller[-1].samples);
        through_callers += caller->samples;
    }
    if (row->caller_count < HF_FLAT_MAX_CALLERS)
        assert_int_equal(through_callers, samples_through_caller(answer, row->name, NULL));
}

static void check_table(hf_selection *selection, const oracle *answer, hf_flat_query query)
{
    hf_flat_table table = {0};
    assert_ok(hf_selection_table(selection, &query, &table));
    assert_int_equal(table.total.samples, answer->total);

    uint64_t sum = table.rest.samples;
    for (size_t index = 0; index < table.rows.count; index++) {
        check_row(answer, &table.rows.items[index], query.inclusive);
        assert_true(index == 0 || table.rows.items[index].samples <= table.rows.items[index - 1].samples);
        sum += table.rows.items[index].samples;
    }
    assert_int_equal(sum, answer->total);
    assert_true(table.rows.count == query.limit || table.rest.samples == 0);
    hf_flat_table_deinit(&table);
}

/* The labels under the query's starting point, in the tree's direction. False if the stack lacks the root. */
static bool read_stack(const plain_stack *stack, const hf_tree_query *query, const char **labels, size_t *count)
{
    ptrdiff_t step = query->callers ? -1 : 1;
    ptrdiff_t index = query->callers ? (ptrdiff_t)stack->count : -1;
    const char *previous = query->root;
    if (query->root)
        index = (ptrdiff_t)outermost(stack, query->root);
    if (query->root && index == (ptrdiff_t)stack->count)
        return false;

    for (index += step; index >= 0 && index < (ptrdiff_t)stack->count; index += step) {
        if (query->keep_recursion || !previous || strcmp(previous, stack->labels[index]) != 0)
            labels[(*count)++] = stack->labels[index];
        previous = stack->labels[index];
    }
    return true;
}

static void check_node(const oracle *answer, const hf_tree_query *query, const char **path, size_t length,
                       const hf_tree_node *node)
{
    uint64_t total = 0;
    uint64_t self = 0;
    for (const plain_stack *stack = answer->stacks; stack < answer->stacks + answer->count; stack++) {
        const char *labels[MAX_FRAMES];
        size_t count = 0;
        bool is_under = read_stack(stack, query, labels, &count) && count >= length;
        for (size_t index = 0; is_under && index < length; index++)
            is_under = strcmp(labels[index], path[index]) == 0;
        total += is_under ? stack->samples : 0;
        self += is_under && count == length ? stack->samples : 0;
    }
    assert_int_equal(node->sides->samples, total);
    assert_int_equal(node->sides->self_samples, self);
}

static void check_sums(const hf_call_tree *tree, size_t parent, bool is_whole)
{
    const hf_tree_node *nodes = tree->nodes.items;
    uint64_t sum = nodes[parent].sides->self_samples + nodes[parent].sides->rest_samples;
    uint64_t previous = UINT64_MAX;
    size_t children = 0;
    for (size_t index = parent + 1; index < tree->nodes.count && nodes[index].depth > nodes[parent].depth; index++) {
        if (nodes[index].parent != parent)
            continue;
        assert_in_range(nodes[index].sides->samples, index > tree->root, previous);
        previous = nodes[index].sides->samples;
        sum += previous;
        children++;
    }
    assert_int_equal(sum, nodes[parent].sides->samples);
    assert_int_equal(children, nodes[parent].child_count);
    assert_true(!is_whole || nodes[parent].sides->rest_samples == 0);
}

static void check_tree(hf_selection *selection, const oracle *answer, const hf_tree_query *query)
{
    hf_call_tree tree = {0};
    assert_ok(hf_selection_tree(selection, query, &tree));
    assert_int_equal(tree.sides->total_samples, answer->total);
    assert_true(tree.nodes.count - 1 - tree.root <= query->limit);

    const char *path[MAX_FRAMES + 2] = {0};
    for (size_t index = 0; index < tree.nodes.count; index++) {
        const hf_tree_node *node = &tree.nodes.items[index];
        if (node->depth > 0)
            path[node->depth - 1] = node->name;
        check_node(answer, query, path, node->depth, node);
        check_sums(&tree, index, query->limit == SIZE_MAX && index >= tree.root);
    }
    hf_call_tree_deinit(&tree);
}

static void check_reports(hf_selection *selection, const oracle *answer, hf_grouping by, uint64_t *seed)
{
    static const char *const names[] = {"App.loop", "app.ml:2", "Cache", "list.ml"};
    check_table(selection, answer, (hf_flat_query){.by = by, .limit = SIZE_MAX});
    check_table(selection, answer, (hf_flat_query){.by = by, .limit = 4, .inclusive = true});

    uint64_t choices = unit_random(seed);
    const char *step = names[by];
    hf_tree_query query = {.by = by,
                           .callers = choices & 1,
                           .keep_recursion = choices & 2,
                           .root = choices & 4 ? names[by] : NULL,
                           .limit = choices & 24 ? 25 : SIZE_MAX,
                           .depth = SIZE_MAX,
                           .path = {&step, (choices & 96) == 0}};
    check_tree(selection, answer, &query);
}

static void check_source(made_samples *made, bool in_memory, uint64_t seed, oracle *answer)
{
    hf_samples samples = {.source = &made->source, .in_memory = in_memory};
    for (size_t index = 0; index < HF_COUNT(filters); index++) {
        static const char *const hidden[] = {NULL, NULL, "Stdlib", "App"};
        view seen = {(hf_grouping)(unit_random(&seed) % 4)};
        seen.hidden = hidden[unit_random(&seed) % HF_COUNT(hidden)];
        consult(made, filters[index].keeps, seen, answer);
        answer->times_not_empty[index] += answer->total > 0;

        char text[128];
        (void)snprintf(text, sizeof text, "%s%s%s", filters[index].settings, seen.hidden ? " hide=" : "",
                       seen.hidden ? seen.hidden : "");
        made_settings settings;
        hf_selection selection = {0};
        assert_ok(hf_selection_open(&samples, made_settings_parse(&settings, text), (hf_setting){0}, &selection));
        check_reports(&selection, answer, seen.by, &seed);
        hf_selection_close(&selection);
    }
    hf_samples_deinit(&samples);
}

static void reports_equal_the_oracle(bool in_memory)
{
    oracle *answer = hf_new(oracle);
    assert_non_null(answer);
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        made_samples *made = made_samples_create(seed, MADE_MAX_BLOCKS);
        check_source(made, in_memory, seed, answer);
        if (in_memory)
            assert_int_equal(made->readings, 2); /* allocations, CPU samples */
        made_samples_destroy(made);
    }
    for (size_t index = 0; index < HF_COUNT(filters); index++)
        assert_true(answer->times_not_empty[index] > SEEDS / 2);
    hf_free(answer);
}

static void streamed_reports_equal_the_oracle(void **state)
{
    (void)state;
    reports_equal_the_oracle(false);
}

static void stored_reports_equal_the_oracle(void **state)
{
    (void)state;
    reports_equal_the_oracle(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streamed_reports_equal_the_oracle),
        cmocka_unit_test(stored_reports_equal_the_oracle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

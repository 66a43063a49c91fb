#include "ocaml/stack_ends.h"

#include "arch/processor.h"
#include "ocaml/host.h"

enum {
    INNER_FRAMES = 2048,
    OUTER_FRAMES = 256,

    /* Bytecode, and a runtime that is not described, have no other way to the outer end. */
    FRAMES_WITHOUT_WALKS = 16384,

    /* In frames walked. */
    FIRST_CREDIT = 1 << 22,
    CREDIT_FOR_A_SAMPLE = 1024,
};

typedef struct {
    uintptr_t key;
    uintptr_t distance; /* from the stack's base to where the frame's own return address lies */
    uintptr_t return_address;
} outer_frame;

/* The running thread's stack, or in OCaml 5 its fiber's. */
typedef struct {
    void *fiber;
    void *descriptors;
    uintptr_t base;
    char *pointer;
    uintptr_t address;
} stack_cursor;

static struct {
    /* Innermost first. The first is there to vouch for the second, whose address it returns to. */
    outer_frame outer[1 + OUTER_FRAMES];
    bool has_outer;
    int64_t credit;
    uintptr_t keys[INNER_FRAMES + 1 + OUTER_FRAMES + 1];
} ends = {.credit = FIRST_CREDIT};

static const hf_ocaml_offsets *const at = &hf_host.runtime.layout.at;
static const hf_optional_symbols *const symbols = &hf_host.optional;

static bool can_walk(void)
{
    return !hf_host.snapshot_obstacle && symbols->caml_next_frame_descriptor;
}

size_t hf_stack_ends_inner_depth(void)
{
    return can_walk() ? INNER_FRAMES : FRAMES_WITHOUT_WALKS;
}

static uintptr_t word_at(const void *structure, uint32_t offset)
{
    return *(const uintptr_t *)((const char *)structure + offset);
}

static stack_cursor running_stack(void)
{
    const void *domain = hf_host.current_domain();
    if (!hf_host.runtime.layout.has_domains) {
        return (stack_cursor){.base = word_at(domain, at->top_of_stack),
                              .pointer = (char *)word_at(domain, at->bottom_of_stack),
                              .address = word_at(domain, at->last_return_address)};
    }
    stack_cursor cursor = {.fiber = (void *)word_at(domain, at->current_stack)};
    cursor.descriptors = ((void *(*)(void))symbols->caml_get_frame_descrs)();
    cursor.base = word_at(cursor.fiber, at->fiber_handler);
    ((void (*)(void *, char **, uintptr_t *))symbols->caml_get_stack_sp_pc)(cursor.fiber, &cursor.pointer,
                                                                            &cursor.address);
    return cursor;
}

/* The descriptor of the frame that it leaves, or NULL at the end. */
static void *leave_frame(stack_cursor *cursor)
{
    typedef void *step_4(uintptr_t * address, char **pointer);
    typedef void *step_5(void *descriptors, uintptr_t *address, char **pointer, void *fiber);
    uintptr_t step = symbols->caml_next_frame_descriptor;
    return cursor->fiber ? ((step_5 *)step)(cursor->descriptors, &cursor->address, &cursor->pointer, cursor->fiber)
                         : ((step_4 *)step)(&cursor->address, &cursor->pointer);
}

static bool has_same_outer_frames(const stack_cursor *cursor)
{
    if (!ends.has_outer || cursor->base < (uintptr_t)cursor->pointer)
        return false;
    for (size_t index = 0; index < HF_COUNT(ends.outer); index++) {
        const outer_frame *frame = &ends.outer[index];
        if (frame->distance > cursor->base - (uintptr_t)cursor->pointer ||
            (*(const uintptr_t *)(cursor->base - frame->distance) & HF_CODE_ADDRESS_MASK) != frame->return_address)
            return false;
    }
    return true;
}

/* False for a stack that has become shallow, as it can before the callback for an allocation in C. */
static bool walk_to_outer_frames(stack_cursor cursor)
{
    static outer_frame latest[HF_COUNT(ends.outer)];
    size_t depth = 0;
    for (void *descriptor; (descriptor = leave_frame(&cursor)); depth++) {
        const uintptr_t *slot = (const uintptr_t *)(cursor.pointer + at->return_address);
        latest[depth % HF_COUNT(latest)] =
            (outer_frame){(uintptr_t)descriptor | 1, cursor.base - (uintptr_t)slot, *slot & HF_CODE_ADDRESS_MASK};
    }
    ends.credit -= (int64_t)depth;
    if (depth < INNER_FRAMES)
        return false;
    for (size_t index = 0; index < HF_COUNT(latest); index++)
        ends.outer[index] = latest[(depth + index) % HF_COUNT(latest)];
    ends.has_outer = true;
    return true;
}

/* A callback cannot see its fiber's parents. Only a thread's first fiber has no handler for its result. */
static bool has_parent_fiber(const stack_cursor *cursor)
{
    return cursor->fiber && *(const hf_value *)cursor->base != hf_value_of_int(0);
}

bool hf_stack_ends_is_in_inner_fiber(void)
{
    stack_cursor cursor = can_walk() ? running_stack() : (stack_cursor){0};
    return has_parent_fiber(&cursor);
}

static size_t append_outer_frames(size_t depth)
{
    stack_cursor cursor = running_stack();
    ends.credit = HF_MIN(ends.credit + CREDIT_FOR_A_SAMPLE, FIRST_CREDIT);
    if (!has_same_outer_frames(&cursor) && (ends.credit <= 0 || !walk_to_outer_frames(cursor)))
        return depth;
    for (size_t index = 1; index < HF_COUNT(ends.outer); index++)
        ends.keys[depth++] = ends.outer[index].key;
    if (has_parent_fiber(&cursor))
        ends.keys[depth++] = HF_ELIDED_KEY;
    return depth;
}

void hf_stack_ends_complete(hf_sampled_block *block)
{
    if (block->depth != hf_stack_ends_inner_depth())
        return;
    memcpy(ends.keys, block->stack, INNER_FRAMES * sizeof *ends.keys);
    ends.keys[INNER_FRAMES] = HF_ELIDED_KEY;
    block->stack = ends.keys;
    block->depth = can_walk() ? append_outer_frames(INNER_FRAMES + 1) : INNER_FRAMES + 1;
}

/* The depth of the stack at each instruction of an OCaml function.
 *
 * One size a function is not enough: each `try` pushes two words, and each call of C makes room for its arguments. */
#include "export/pdb/frame_rules.h"

enum {
    WORD_BYTES = 8,
    DEEPEST_FRAME = 1 << 28,
};

typedef enum {
    UNREACHED,
    ON_STACK,
    ON_C_STACK, /* the depth is that of rbx */
    RAISING,    /* the stack is cut, and the handler stands in for the return address */
    AMBIGUOUS,  /* without -g, all the failed checks of an index share one call */
} stack_state;

typedef struct {
    int32_t depth;
    uint8_t state;
    bool is_handler;
} position;

typedef struct {
    const hf_ocaml_function *function;
    position *at; /* before each step */
    size_t *pending;
    size_t pending_count;
    const char *doubt;
} follower;

static void reach_step(follower *flow, size_t index, position from)
{
    position *known = &flow->at[index];
    if (known->state == UNREACHED) {
        *known = (position){from.depth, from.state, known->is_handler};
        flow->pending[flow->pending_count++] = index;
        return;
    }
    if (known->state == from.state && known->depth == from.depth)
        return;
    const hf_code_step *step = &flow->function->steps[index];
    if (step->kind == HF_STEP_RAISE && !hf_ocaml_frames_find(flow->function->frames, step->address + step->length))
        known->state = AMBIGUOUS;
    else
        flow->doubt = "two paths meet with different depths";
}

static void leave(follower *flow, position from)
{
    bool has_popped_handler = from.state == RAISING && from.depth == -WORD_BYTES;
    if (!has_popped_handler && (from.state != ON_STACK || from.depth != 0))
        flow->doubt = "it is left with a frame on the stack";
}

static void jump(follower *flow, uintptr_t target, position from)
{
    size_t index = hf_ocaml_function_step_at(flow->function, target);
    if (index < flow->function->count)
        reach_step(flow, index, from);
    else if (hf_range_holds(flow->function->code, target))
        flow->doubt = "it jumps into an instruction";
    else
        leave(flow, from);
}

static void follow_cases(follower *flow, const hf_code_step *step, position from)
{
    const hf_address_table *cases = &flow->function->unit->cases;
    size_t first = hf_address_table_rank(cases, step->address);
    size_t rank = first;

    /* A unit's last table may seem to go on into other data. */
    for (; rank < cases->count && cases->items[rank].address == step->address; rank++) {
        size_t index = hf_ocaml_function_step_at(flow->function, cases->items[rank].value);
        if (index == flow->function->count)
            break;
        reach_step(flow, index, from);
    }
    if (rank == first)
        flow->doubt = "a jump table cannot be read";
}

static void follow_handler(follower *flow, uintptr_t handler, position from)
{
    size_t index = hf_ocaml_function_step_at(flow->function, handler);
    if (index == flow->function->count) {
        flow->doubt = "a handler lies outside it";
        return;
    }
    flow->at[index].is_handler = true;
    reach_step(flow, index, from);
}

static void follow_step(follower *flow, size_t index)
{
    const hf_code_step *step = &flow->function->steps[index];
    position now = flow->at[index];
    if (step->kind == HF_STEP_JUMP || step->kind == HF_STEP_BRANCH)
        jump(flow, step->target, now);
    else if (step->kind == HF_STEP_SWITCH)
        follow_cases(flow, step, now);
    else if (step->kind == HF_STEP_PUSH_HANDLER)
        follow_handler(flow, step->target, now);
    else if (step->kind == HF_STEP_LEAVE)
        leave(flow, now);
    else if (step->kind == HF_STEP_ENTER_C_STACK && now.state == ON_STACK)
        now.state = ON_C_STACK;
    else if (step->kind == HF_STEP_LEAVE_C_STACK && now.state == ON_C_STACK)
        now.state = ON_STACK;
    else if (step->kind == HF_STEP_CUT_STACK)
        now = (position){WORD_BYTES, RAISING};
    else if (step->kind == HF_STEP_UNKNOWN || step->kind == HF_STEP_ENTER_C_STACK ||
             step->kind == HF_STEP_LEAVE_C_STACK)
        flow->doubt = "it has an instruction that ocamlopt does not emit";
    if (!hf_step_goes_on(step))
        return;

    now.depth += now.state == ON_C_STACK ? 0 : step->growth;
    if (now.depth < (now.state == RAISING ? -WORD_BYTES : 0) || now.depth > DEEPEST_FRAME || now.depth % WORD_BYTES)
        flow->doubt = "its frame has an impossible size";
    else if (index + 1 == flow->function->count || step[1].address != step->address + step->length)
        flow->doubt = "it runs past its end";
    else
        reach_step(flow, index + 1, now);
}

static void follow_pending(follower *flow)
{
    while (flow->pending_count > 0 && !flow->doubt)
        follow_step(flow, flow->pending[--flow->pending_count]);
}

/* A call that no path reaches, such as one after an endless loop, must still agree with the code that follows it. */
static void check_descriptors(follower *flow)
{
    const hf_ocaml_function *function = flow->function;
    const hf_address_table *descriptors = &function->frames->descriptors;
    size_t end = hf_address_table_rank(descriptors, function->code.end + 1);
    size_t index = 0;
    for (size_t rank = hf_address_table_rank(descriptors, function->code.start + 1); rank < end && !flow->doubt;
         rank++) {
        hf_ocaml_descriptor descriptor =
            hf_ocaml_descriptor_at(function->frames->space, descriptors->items[rank].value);
        while (index + 1 < function->count && function->steps[index + 1].address < descriptor.return_address)
            index++;
        const hf_code_step *call = &function->steps[index];
        position described = {(int32_t)descriptor.frame_bytes - WORD_BYTES, ON_STACK};
        if (flow->at[index].state == UNREACHED && described.depth >= 0 && described.depth % WORD_BYTES == 0)
            reach_step(flow, index, described);
        follow_pending(flow);

        if (call->address + call->length != descriptor.return_address ||
            (call->kind != HF_STEP_CALL && call->kind != HF_STEP_RAISE))
            flow->doubt = "a frame descriptor follows no call";
        else if (flow->at[index].state != ON_STACK || flow->at[index].depth != described.depth)
            flow->doubt = "its depth disagrees with a frame descriptor";
    }
}

static bool is_known(position at)
{
    return at.state != UNREACHED && at.state != AMBIGUOUS;
}

static hf_frame_span span_of(const follower *flow, size_t index)
{
    const hf_code_step *step = &flow->function->steps[index];
    const position *at = &flow->at[index];
    hf_frame_span span = {{step->address, step->address + step->length},
                          {.base = at->state == ON_C_STACK ? HF_RBX : HF_RSP, .depth = at->depth}};

    /* Every unwinder knows a return when it sees one, so it stays with the rest of its epilogue. */
    if (step->kind == HF_STEP_LEAVE && step->length == 1 && index > 0 && step[-1].growth < 0 &&
        at[-1].state == ON_STACK)
        span.rule.depth = at[-1].depth;
    if (step->growth < 0 && at->state == ON_STACK && step[1].kind == HF_STEP_JUMP && at[1].depth != 0) {
        span.rule.depth = at[1].depth;
        span.freed_before_jump = -step->growth;
    }
    return span;
}

/* The padding after a call that raises goes with it, as its return address lies there. A handler that follows at
 * once gets no byte of it. */
static hf_error *add_spans(const follower *flow, hf_frame_spans *spans)
{
    uintptr_t kept_until = 0;
    for (size_t index = 0; index < flow->function->count; index++) {
        const hf_code_step *step = &flow->function->steps[index];
        hf_frame_span *last = spans->count ? &spans->items[spans->count - 1] : NULL;
        if (!is_known(flow->at[index])) {
            if (step->kind == HF_STEP_PADDING && last && last->code.end == step->address)
                last->code.end += step->length;
            continue;
        }
        hf_frame_span span = span_of(flow, index);
        if (flow->at[index].is_handler && step->address > kept_until)
            hf_frame_spans_cede_byte(spans, &span);
        kept_until = step->kind == HF_STEP_RAISE || hf_step_goes_on(step) ? span.code.end + 1 : 0;
        HF_TRY(hf_frame_spans_add(spans, span));
    }
    return NULL;
}

static hf_error *follow(follower *flow, hf_frame_spans *spans)
{
    const hf_ocaml_function *function = flow->function;
    if (!flow->at || !flow->pending)
        return &hf_out_of_memory;
    if (function->count == 0 || function->steps[0].address != function->code.start) {
        flow->doubt = "it starts inside an instruction";
        return NULL;
    }
    reach_step(flow, 0, (position){0, ON_STACK});
    follow_pending(flow);
    check_descriptors(flow);
    return flow->doubt ? NULL : add_spans(flow, spans);
}

hf_error *hf_function_frames(const hf_ocaml_function *function, hf_frame_spans *spans, const char **doubt_out)
{
    follower flow = {function, hf_array_new(position, function->count), hf_array_new(size_t, function->count)};
    hf_error *error = follow(&flow, spans);
    *doubt_out = flow.doubt;
    hf_free(flow.at);
    hf_free(flow.pending);
    return error;
}

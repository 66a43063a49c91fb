#include "ocaml/stack_flow.h"

#include "ocaml/opcodes.h"

enum {
    CALL_WORDS = 3,
    TRAP_WORDS = 4,
    WORDS_A_FUNCTION = 3, /* in a closure: its code, its information and the next one's header */
    MAX_ARITY = 1 << 10,
};

typedef struct {
    uint32_t offset;
    hf_slot_number top;
    hf_flow_value accumulator;
} position;

typedef struct {
    hf_stack_flow *flow;
    const int32_t *code;
    uint32_t start;
    uint32_t end;
    hf_vector(bool) is_target; /* by offset from the start */
    hf_vector(position) unvisited;
    hf_flow_function function; /* zeroed for the initialiser */
} follower;

void hf_stack_flow_deinit(hf_stack_flow *flow)
{
    hf_vector_deinit(&flow->slots);
    hf_vector_deinit(&flow->functions);
    hf_vector_deinit(&flow->captures);
    hf_vector_deinit(&flow->stacks);
}

hf_slot_number hf_flow_below(const hf_stack_flow *flow, hf_slot_number slot, uint32_t count)
{
    for (; count > 0 && slot; count--)
        slot = hf_flow_slot_at(flow, slot)->below;
    return slot;
}

static uint32_t depth_of(const follower *state, hf_slot_number slot)
{
    return hf_flow_slot_at(state->flow, slot)->depth;
}

static bool is_within(const follower *state, uint32_t offset)
{
    return offset >= state->start && offset < state->end;
}

static hf_error *push(follower *state, position *at, hf_flow_value value)
{
    const hf_flow_slot *below = hf_flow_slot_at(state->flow, at->top);
    hf_flow_slot slot = {value, at->top, below->depth + 1, at->offset, below->calls, below->traps};
    at->top = (hf_slot_number)state->flow->slots.count;
    return hf_vector_push(&state->flow->slots, slot);
}

static hf_error *push_unknown(follower *state, position *at, uint32_t count)
{
    for (; count > 0; count--)
        HF_TRY(push(state, at, (hf_flow_value){0}));
    return NULL;
}

static hf_error *add_functions(follower *state, const hf_operation *instruction, hf_slot_number values)
{
    hf_stack_flow *flow = state->flow;
    hf_flow_function function = {.first_capture = (uint32_t)flow->captures.count,
                                 .capture_count = (uint32_t)instruction->number,
                                 .siblings = instruction->target_count};
    function.first_sibling = instruction->effect == HF_DOES_CLOSURES ? (hf_slot_number)flow->slots.count : 0;
    for (uint32_t index = 0; index < function.capture_count; index++, values = hf_flow_below(flow, values, 1))
        HF_TRY(hf_vector_push(&flow->captures, values));
    for (; function.rank < function.siblings; function.rank++) {
        function.entry = hf_operation_target(state->code, instruction, function.rank);
        if (function.entry > state->start && function.entry < state->end)
            HF_TRY(hf_vector_push(&flow->functions, function));
        else
            flow->is_lost = true;
    }
    return NULL;
}

static hf_slot_number captured(const follower *state, int32_t field)
{
    const hf_flow_function *function = &state->function;
    uint32_t index = (uint32_t)field - (WORDS_A_FUNCTION * (function->siblings - function->rank) - 1);
    return index < function->capture_count ? state->flow->captures.items[function->first_capture + index] : 0;
}

static hf_slot_number sibling(const follower *state, int32_t distance)
{
    const hf_flow_function *function = &state->function;
    uint32_t rank = function->rank + (uint32_t)(distance / WORDS_A_FUNCTION);
    return function->first_sibling && rank < function->siblings ? function->first_sibling + rank : 0;
}

static hf_flow_value copy_of(hf_slot_number slot)
{
    return (hf_flow_value){.source = slot};
}

/* Does what comes between the push and the pops. `at` is at the next instruction already. */
static hf_error *take_effect(follower *state, const hf_operation *instruction, position *at)
{
    hf_stack_flow *flow = state->flow;
    uint32_t number = (uint32_t)instruction->number;
    hf_flow_value before = at->accumulator;
    at->accumulator = (hf_flow_value){.made_at = at->offset};
    switch (instruction->effect) {
    case HF_DOES_KEEP:
    case HF_DOES_BRANCH:
    case HF_DOES_JUMP:
        at->accumulator = before;
        return NULL;
    case HF_DOES_LOAD:
        at->accumulator = copy_of(hf_flow_below(flow, at->top, number));
        return NULL;
    case HF_DOES_ASSIGN:
        hf_flow_slot_at(flow, hf_flow_below(flow, at->top, number))->is_assigned = true;
        return NULL;
    case HF_DOES_UNPACK:
        at->accumulator = copy_of(captured(state, instruction->number));
        return NULL;
    case HF_DOES_RECUR:
        at->accumulator = copy_of(sibling(state, instruction->number));
        return NULL;
    case HF_DOES_BLOCK:
        at->accumulator = (hf_flow_value){0, at->offset, true, at->top, number};
        return NULL;
    case HF_DOES_CLOSURE:
    case HF_DOES_CLOSURES:
        return add_functions(state, instruction, at->top);
    case HF_DOES_BEGIN_CALL:
    case HF_DOES_BEGIN_TRY: {
        bool is_call = instruction->effect == HF_DOES_BEGIN_CALL;
        HF_TRY(push_unknown(state, at, is_call ? CALL_WORDS : TRAP_WORDS));
        hf_flow_slot *top = hf_flow_slot_at(flow, at->top);
        ++*(is_call ? &top->calls : &top->traps);
        return NULL;
    }
    case HF_DOES_RETURN:
        flow->is_lost |= state->function.entry && number != depth_of(state, at->top);
        return NULL;
    case HF_DOES_PUBLISH:
        flow->is_published = true;
        flow->module = before;
        return NULL;
    default:
        return NULL;
    }
}

/* The number of targets that lie in the same function. */
static uint32_t branch_count(const hf_operation *instruction)
{
    bool makes_closure = instruction->effect == HF_DOES_CLOSURE || instruction->effect == HF_DOES_CLOSURES;
    return makes_closure ? 0 : instruction->target_count;
}

static hf_error *step(follower *state, const hf_operation *instruction, position *at)
{
    for (uint32_t index = 0; index < branch_count(instruction); index++) {
        position target = {hf_operation_target(state->code, instruction, index), at->top};
        if (instruction->effect != HF_DOES_BEGIN_TRY)
            target.accumulator = at->accumulator;
        HF_TRY(hf_vector_push(&state->unvisited, target));
    }

    at->offset += instruction->words;
    if (instruction->pushes) {
        HF_TRY(push(state, at, at->accumulator));
        at->accumulator = copy_of(at->top);
    }
    if (instruction->pops > depth_of(state, at->top)) {
        state->flow->is_lost = true;
        return NULL;
    }
    HF_TRY(take_effect(state, instruction, at));
    at->top = hf_flow_below(state->flow, at->top, instruction->pops);
    for (uint32_t index = 0; instruction->effect == HF_DOES_CLOSURES && index < instruction->target_count; index++)
        HF_TRY(push(state, at, (hf_flow_value){.made_at = instruction->first_target + index}));
    return NULL;
}

/* Up to an instruction that has been visited, or that the next one does not follow. */
static hf_error *follow_path(follower *state, position at)
{
    hf_stack_flow *flow = state->flow;
    for (hf_operation instruction; !flow->is_lost;) {
        if (!is_within(state, at.offset) || !hf_operation_decode(state->code, state->end, at.offset, &instruction))
            break;
        uint32_t *stack = &flow->stacks.items[at.offset - state->start];
        if (*stack) {
            flow->is_lost = depth_of(state, *stack - 1) != depth_of(state, at.top);
            return NULL;
        }
        *stack = at.top + 1;
        if (state->is_target.items[at.offset - state->start])
            at.accumulator.source = 0;
        HF_TRY(step(state, &instruction, &at));
        if (instruction.effect >= HF_DOES_JUMP)
            return NULL;
    }
    flow->is_lost = true;
    return NULL;
}

static hf_error *follow_function(follower *state, uint32_t entry, uint32_t arguments)
{
    position at = {entry};
    HF_TRY(push_unknown(state, &at, arguments));
    HF_TRY(hf_vector_push(&state->unvisited, at));
    while (state->unvisited.count > 0)
        HF_TRY(follow_path(state, state->unvisited.items[--state->unvisited.count]));
    return NULL;
}

static void mark_targets(follower *state)
{
    hf_operation instruction;
    for (uint32_t offset = state->start; hf_operation_decode(state->code, state->end, offset, &instruction);
         offset += instruction.words) {
        for (uint32_t index = 0; index < branch_count(&instruction); index++) {
            uint32_t target = hf_operation_target(state->code, &instruction, index);
            if (is_within(state, target))
                state->is_target.items[target - state->start] = true;
        }
    }
}

static hf_error *follow_unit(follower *state, uint32_t arguments)
{
    hf_stack_flow *flow = state->flow;
    HF_TRY(hf_vector_extend(&flow->slots, 1));
    HF_TRY(hf_vector_extend(&flow->stacks, state->end - state->start));
    HF_TRY(hf_vector_extend(&state->is_target, state->end - state->start));
    mark_targets(state);
    HF_TRY(follow_function(state, state->start, arguments));
    for (size_t index = 0; index < flow->functions.count && !flow->is_lost; index++) {
        state->function = flow->functions.items[index];
        uint32_t entry = state->function.entry;
        bool takes_several = state->code[entry] == HF_OPCODE_GRAB && entry + 1 < state->end;
        HF_TRY(follow_function(state, entry, 1 + (takes_several ? (uint32_t)state->code[entry + 1] % MAX_ARITY : 0)));
    }
    return NULL;
}

hf_error *hf_stack_flow_follow(hf_stack_flow *flow, const int32_t *code, uint32_t start, uint32_t end,
                               uint32_t arguments)
{
    flow->slots.count = flow->functions.count = flow->captures.count = flow->stacks.count = 0;
    flow->is_published = flow->is_lost = false;
    follower state = {flow, code, start, end};
    hf_error *error = follow_unit(&state, arguments);
    hf_vector_deinit(&state.is_target);
    hf_vector_deinit(&state.unvisited);
    return error;
}

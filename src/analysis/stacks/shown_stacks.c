#include "analysis/stacks/shown_stacks.h"

struct hf_shown_location {
    size_t first; /* in `replacements` */
    uint32_t count;
    hf_matches matches;
    bool is_known;
};

struct hf_shown_prefix {
    uint32_t depth; /* as shown */
    hf_matches matches;
};

void hf_shown_stacks_deinit(hf_shown_stacks *shown)
{
    hf_vector_deinit(&shown->by_location);
    hf_vector_deinit(&shown->replacements);
    hf_vector_deinit(&shown->scratch);
    hf_vector_deinit(&shown->prefixes);
    hf_vector_deinit(&shown->locations);
}

static hf_frame reduce_frame(hf_frame frame, hf_stack_form form)
{
    if (form == HF_SHOW_AS_RECORDED)
        return frame;
    return (hf_frame){frame.function, frame.file, form == HF_SHOW_FUNCTIONS ? 0 : frame.line};
}

static hf_error *add_replacement(hf_shown_stacks *shown, const hf_frame *frames, size_t count)
{
    hf_location_id location;
    HF_TRY(hf_code_intern_location(shown->code, frames, count, &location));
    return hf_vector_push(&shown->replacements, location);
}

static hf_error *learn_location(hf_shown_stacks *shown, hf_location_id location, struct hf_shown_location *learnt)
{
    hf_frames frames = hf_code_frames(shown->code, location);
    shown->scratch.count = 0;
    for (size_t index = 0; index < frames.count; index++) {
        hf_matches matches;
        HF_TRY(hf_frame_filter_test(shown->frames, shown->code, &frames.items[index], &matches));
        learnt->matches |= matches;
        if (!(matches & HF_MATCH_HIDE) && (frames.items[index].function || shown->form == HF_SHOW_AS_RECORDED))
            HF_TRY(hf_vector_push(&shown->scratch, reduce_frame(frames.items[index], shown->form)));
    }

    learnt->first = shown->replacements.count;
    size_t step = shown->form >= HF_SHOW_LINES ? 1 : shown->scratch.count;
    for (size_t index = 0; index < shown->scratch.count; index += step)
        HF_TRY(add_replacement(shown, &shown->scratch.items[index], step));
    if (frames.count == 0 && shown->form == HF_SHOW_AS_RECORDED)
        HF_TRY(hf_vector_push(&shown->replacements, location));
    learnt->count = (uint32_t)(shown->replacements.count - learnt->first);
    learnt->is_known = true;
    return NULL;
}

static hf_error *extend(hf_shown_stacks *shown, hf_location_id location, struct hf_shown_prefix *prefix)
{
    HF_TRY(hf_vector_extend(&shown->by_location, (size_t)location + 1));
    struct hf_shown_location *known = &shown->by_location.items[location];
    if (!known->is_known)
        HF_TRY(learn_location(shown, location, known));
    if (known->count > UINT32_MAX - prefix->depth)
        return hf_error_create(HF_ERROR_LIMIT, "a stack has more than 4 billion frames");

    HF_TRY(hf_vector_extend(&shown->locations, (size_t)prefix->depth + known->count));
    for (uint32_t index = 0; index < known->count; index++)
        shown->locations.items[prefix->depth++] = shown->replacements.items[known->first + index];
    prefix->matches |= known->matches;
    return NULL;
}

hf_error *hf_shown_stacks_rewrite(hf_shown_stacks *shown, hf_stack *stack, bool *kept_out)
{
    uint32_t shared = shown->prefixes.count ? HF_MIN(stack->shared, stack->depth) : 0;
    HF_TRY(hf_vector_extend(&shown->prefixes, (size_t)stack->depth + 1));
    HF_TRY(hf_vector_extend(&shown->locations, 1));

    struct hf_shown_prefix prefix = shown->prefixes.items[shared];
    for (uint32_t depth = shared; depth < stack->depth; depth++) {
        HF_TRY(extend(shown, stack->locations[depth], &prefix));
        shown->prefixes.items[depth + 1] = prefix;
    }
    *kept_out = hf_frame_filter_keeps(shown->frames, prefix.matches);
    *stack = (hf_stack){shown->locations.items, prefix.depth, shown->prefixes.items[shared].depth};
    if (stack->depth > 0 || shown->form == HF_SHOW_AS_RECORDED)
        return NULL;
    stack->depth = 1;
    return hf_code_intern_function(shown->code, hf_slice_of(HF_NAME_NONE), &shown->locations.items[0]);
}

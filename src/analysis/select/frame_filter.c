#include "analysis/select/frame_filter.h"

enum {
    TESTED = HF_MATCH_HIDE << 1
};

static hf_error *add_rule(hf_frame_filter *filter, const char *name, const char *expression, hf_matches bit)
{
    HF_TRY(hf_vector_push(&filter->rules, (hf_frame_rule){NULL, bit}));
    hf_error *error = hf_pattern_create(expression, &filter->rules.items[filter->rules.count - 1].pattern);
    filter->drops_stacks |= bit != HF_MATCH_HIDE;
    return hf_error_prefix(error, "--%s", name);
}

hf_error *hf_frame_filter_parse(const hf_settings *settings, hf_frame_filter *filter)
{
    const char *expression;
    for (size_t position = 0; (expression = hf_settings_next(settings, "focus", &position));) {
        if (filter->required == HF_MATCH_FOCUS)
            return hf_error_create(HF_ERROR_USAGE, "--focus can be given at most %d times", HF_MAX_FOCUS);
        hf_matches bit = (hf_matches)(filter->required + 1);
        filter->required |= bit;
        HF_TRY(add_rule(filter, "focus", expression, bit));
    }
    for (size_t position = 0; (expression = hf_settings_next(settings, "ignore", &position));)
        HF_TRY(add_rule(filter, "ignore", expression, HF_MATCH_IGNORE));
    for (size_t position = 0; (expression = hf_settings_next(settings, "hide", &position));)
        HF_TRY(add_rule(filter, "hide", expression, HF_MATCH_HIDE));
    return NULL;
}

void hf_frame_filter_deinit(hf_frame_filter *filter)
{
    for (size_t index = 0; index < filter->rules.count; index++)
        hf_pattern_destroy(filter->rules.items[index].pattern);
    hf_vector_deinit(&filter->rules);
    hf_vector_deinit(&filter->by_name);
    *filter = (hf_frame_filter){0};
}

static hf_error *add_matches(hf_frame_filter *filter, const hf_code *code, hf_string_id name, hf_matches *matches)
{
    if (name == 0)
        return NULL;

    HF_TRY(hf_vector_extend(&filter->by_name, (size_t)name + 1));
    hf_matches known = filter->by_name.items[name];
    for (size_t index = 0; !(known & TESTED) && index < filter->rules.count; index++) {
        bool matched;
        HF_TRY(hf_pattern_match(filter->rules.items[index].pattern, hf_code_name(code, name), &matched));
        if (matched)
            known |= filter->rules.items[index].bit;
    }
    filter->by_name.items[name] = known | TESTED;
    *matches |= (hf_matches)(known & ~TESTED);
    return NULL;
}

hf_error *hf_frame_filter_test(hf_frame_filter *filter, const hf_code *code, const hf_frame *frame,
                               hf_matches *matches_out)
{
    *matches_out = 0;
    if (!filter || filter->rules.count == 0)
        return NULL;
    HF_TRY(add_matches(filter, code, frame->function, matches_out));
    return add_matches(filter, code, frame->file, matches_out);
}

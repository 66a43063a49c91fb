#include "formats/census.h"

enum {
    MAX_LABEL_FRAMES = 1024
};

void hf_census_deinit(hf_census_builder *census)
{
    hf_vector_deinit(&census->bands);
    hf_vector_deinit(&census->locations);
    hf_strings_deinit(&census->labels);
    hf_vector_deinit(&census->label_ends);
    hf_vector_deinit(&census->label_locations);
}

void hf_census_begin(hf_census_builder *census, uint64_t time)
{
    census->is_open = true;
    census->time = time;
    census->bands.count = 0;
    census->locations.count = 0;
}

hf_error *hf_census_add_stack(hf_census_builder *census, const hf_location_id *locations, uint32_t depth,
                              uint64_t bytes)
{
    if (bytes == 0)
        return NULL;
    HF_TRY(hf_profile_count_samples(&census->source->profile, bytes, &census->total_bytes));
    HF_TRY(hf_vector_push(&census->bands, (hf_band){bytes, {.depth = depth}}));
    for (uint32_t index = 0; index < depth; index++)
        HF_TRY(hf_vector_push(&census->locations, locations[index]));
    return NULL;
}

/* The length of "(12)" at the start of a label that goes on after it, or 0. */
static size_t number_length(hf_slice label)
{
    size_t length = 1;
    while (length < label.length && label.text[length] >= '0' && label.text[length] <= '9')
        length++;
    bool is_numbered = length > 1 && length + 1 < label.length && label.text[0] == '(' && label.text[length] == ')';
    return is_numbered ? length + 1 : 0;
}

/* A backslash is left out, as it ends the name of a lambda. */
static bool is_operator_character(char character)
{
    return character && strchr("!#$%&*+/<=>?@^|-~:", character);
}

/* The length of the first name. A slash that starts it, or that stands inside an operator, is part of it. */
static size_t name_length(hf_slice names)
{
    for (size_t length = 1; length + 1 < names.length; length++) {
        const char *here = names.text + length;
        if (*here == '/' && !(is_operator_character(here[-1]) && is_operator_character(here[1])))
            return length;
    }
    return names.length;
}

static hf_error *define_label(hf_census_builder *census, hf_slice label)
{
    hf_location_id frames[MAX_LABEL_FRAMES];
    size_t count = 0;
    size_t number = number_length(label);
    for (label = hf_slice_from(label, number); label.length;) {
        size_t length = number && count + 1 < MAX_LABEL_FRAMES ? name_length(label) : label.length;
        HF_TRY(
            hf_code_intern_function(&census->source->profile.code, (hf_slice){label.text, length}, &frames[count++]));
        label = hf_slice_from(label, HF_MIN(length + 1, label.length));
    }
    while (count > 0)
        HF_TRY(hf_vector_push(&census->label_locations, frames[--count]));
    return hf_vector_push(&census->label_ends, (uint32_t)census->label_locations.count);
}

hf_error *hf_census_add_label(hf_census_builder *census, hf_slice label, uint64_t bytes)
{
    hf_string_id id;
    HF_TRY(hf_strings_intern(&census->labels, label.text, label.length, &id));
    if (id == 0)
        return hf_census_add_stack(census, NULL, 0, bytes);

    HF_TRY(hf_vector_extend(&census->label_ends, 1));
    if (id == census->label_ends.count)
        HF_TRY(define_label(census, label));
    uint32_t first = census->label_ends.items[id - 1];
    return hf_census_add_stack(census, census->label_locations.items + first, census->label_ends.items[id] - first,
                               bytes);
}

hf_error *hf_census_deliver(hf_census_builder *census)
{
    size_t first_location = 0;
    for (size_t index = 0; index < census->bands.count; index++) {
        hf_stack *stack = &census->bands.items[index].stack;
        stack->locations = stack->depth ? census->locations.items + first_location : NULL;
        first_location += stack->depth;
    }

    census->delivered_time = HF_MAX(census->time, census->delivered_time);
    hf_census event = {census->delivered_time, census->bands.items, census->bands.count};
    census->has_delivered_bands |= event.band_count > 0;
    census->is_open = false;
    census->bands.count = 0;
    return census->sink->census ? census->sink->census(census->sink->context, &event) : NULL;
}

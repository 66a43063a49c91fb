#include "analysis/stacks/labels.h"

#include <inttypes.h>
#include <string.h>

#include "base/buffer.h"
#include "base/spelling.h"

#define UNKNOWN_FILE "<unknown file>"

const char *const hf_grouping_names[] = {"function", "line", "module", "file", NULL};

hf_place hf_place_of(const hf_code *code, const hf_frame *frame)
{
    if (!frame)
        return (hf_place){"", "", 0};
    return (hf_place){hf_code_name(code, frame->function), hf_code_name(code, frame->file), frame->line};
}

/* The capitalised parts before the last, after any "package:". The whole name if it has none. */
static size_t dotted_module_length(const char *name)
{
    size_t package = name[0] >= 'A' && name[0] <= 'Z' ? strcspn(name, ":. ") : strcspn(name, ": ");
    size_t length = 0;
    for (size_t start = name[package] == ':' ? package + 1 : 0; name[start] >= 'A' && name[start] <= 'Z';
         start = length + 1) {
        size_t end = start + strcspn(name + start, ". ,");
        if (name[end] != '.' || !name[end + 1])
            break;
        length = end;
    }
    return length ? length : strlen(name);
}

/* Where the line or the module is unknown, as for C code, the function stands in. */
static hf_slice label_text(const hf_code *code, const hf_frame *frame, hf_grouping grouping, hf_buffer *scratch)
{
    hf_place place = hf_place_of(code, frame);
    if (grouping == HF_BY_MODULE && code->dotted_modules)
        return (hf_slice){place.function, dotted_module_length(place.function)};
    if (grouping == HF_BY_FILE)
        return hf_slice_of(*place.file ? place.file : UNKNOWN_FILE);
    if (grouping == HF_BY_MODULE && place.function[0] != '.')
        return (hf_slice){place.function, strcspn(place.function, ".")};
    if (grouping != HF_BY_LINE || !*place.file || !place.line)
        return hf_slice_of(place.function);

    scratch->length = 0;
    hf_buffer_printf(scratch, "%s:%" PRIu32, place.file, place.line);
    return hf_slice_of(hf_buffer_text(scratch));
}

static hf_error *label_frames(const hf_code *code, hf_frames frames, hf_frame_filter *filter, hf_grouping grouping,
                              hf_buffer *scratch, hf_labels *labels)
{
    for (size_t index = 0; index < frames.count; index++) {
        const hf_frame *frame = &frames.items[index];
        hf_matches matches;
        HF_TRY(hf_frame_filter_test(filter, code, frame, &matches));
        if (!frame->function || (matches & HF_MATCH_HIDE))
            continue;

        hf_slice text = label_text(code, frame, grouping, scratch);
        hf_label label = 0;
        HF_TRY(hf_buffer_error(scratch));
        if (text.length != strlen(HF_NAME_NONE) || memcmp(text.text, HF_NAME_NONE, text.length) != 0)
            HF_TRY(hf_strings_intern(&labels->names, text.text, text.length, &label));
        HF_TRY(hf_vector_push(&labels->labels, label));
        HF_TRY(hf_vector_push(&labels->frames, frame));
    }
    return NULL;
}

hf_error *hf_labels_compute(const hf_code *code, hf_frame_filter *frames, hf_grouping grouping, hf_labels *labels)
{
    size_t count = hf_code_location_count(code);
    labels->first = hf_array_new(uint32_t, count + 1);
    if (!labels->first)
        return &hf_out_of_memory;

    hf_buffer scratch = {0};
    hf_error *error = NULL;
    for (hf_location_id location = 0; !error && location < count; location++) {
        error = label_frames(code, hf_code_frames(code, location), frames, grouping, &scratch, labels);
        labels->first[location + 1] = (uint32_t)labels->labels.count;
    }
    hf_buffer_deinit(&scratch);
    return error;
}

hf_label hf_labels_find(const hf_labels *labels, const char *name)
{
    hf_label label;
    if (strcmp(name, HF_NAME_NONE) == 0)
        return 0;
    return *name && hf_strings_find(&labels->names, name, strlen(name), &label) ? label : HF_NO_LABEL;
}

hf_label hf_labels_find_given(const hf_labels *labels, const char *name)
{
    hf_label found = hf_labels_find(labels, name);
    for (hf_label label = 1; found == HF_NO_LABEL && label < hf_labels_count(labels); label++) {
        if (strcmp(hf_source_spelling(hf_label_name(labels, label)), name) == 0)
            found = label;
    }
    return found;
}

void hf_labels_deinit(hf_labels *labels)
{
    hf_strings_deinit(&labels->names);
    hf_free(labels->first);
    hf_vector_deinit(&labels->labels);
    hf_vector_deinit(&labels->frames);
    labels->first = NULL;
}

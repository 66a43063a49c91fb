#include "analysis/heap/type_names.h"

/* The length of the separator of modules with which the text ends, or 0. */
static size_t final_separator(hf_slice text)
{
    return hf_slice_ends_with(text, "__") ? 2 : hf_slice_ends_with(text, ".");
}

bool hf_name_ends_in_path(hf_slice name, const char *path)
{
    hf_slice rest = hf_slice_of(path);
    while (rest.length > 0) {
        bool are_separators = final_separator(rest) > 0 && final_separator(name) > 0;
        if (!are_separators && (name.length == 0 || name.text[name.length - 1] != rest.text[rest.length - 1]))
            return false;
        name.length -= are_separators ? final_separator(name) : 1;
        rest.length -= are_separators ? final_separator(rest) : 1;
    }
    return name.length == 0 || final_separator(name) > 0 || hf_slice_ends_with(name, " ");
}

static bool is_tuple(hf_slice type)
{
    int depth = 0;
    for (size_t index = 0; index < type.length; index++) {
        depth += (type.text[index] == '(') - (type.text[index] == ')');
        if (depth == 0 && type.text[index] == '*')
            return true;
    }
    return false;
}

bool hf_type_is_named(hf_slice type, const char *path)
{
    return hf_name_ends_in_path(type, path) && !is_tuple(type);
}

bool hf_type_applies(hf_slice type, const char *ending)
{
    return hf_slice_ends_with(type, ending) && !is_tuple(type);
}

bool hf_is_type_name(const hf_heap_graph *graph, const char *text)
{
    for (size_t index = 0; strchr(text, '.') && !strchr(text, ' ') && index < graph->names.types.count; index++) {
        if (hf_type_is_named(graph->names.types.items[index].name, text))
            return true;
    }
    return false;
}

bool hf_shape_may_be_of(const hf_heap_graph *graph, const hf_shape *shape, hf_type_number type)
{
    hf_item_range cases = hf_names_table_type(&graph->names, type)->cases;
    for (uint32_t index = 0; !shape->is_typed && shape->space == HF_SPACE_HEAP && index < cases.count; index++) {
        const hf_type_case *known = &graph->names.cases.items[cases.first + index];
        if (known->tag == shape->tag && (known->words == 0 || known->words == hf_shape_words(graph, shape)))
            return true;
    }
    return false;
}

#include "analysis/stacks/call_paths.h"

void hf_call_paths_deinit(hf_call_paths *paths)
{
    hf_strings_deinit(&paths->links);
    hf_buffer_deinit(&paths->scratch);
}

hf_error *hf_call_paths_extend(hf_call_paths *paths, uint32_t parent, const char *name, uint32_t *path_out)
{
    paths->scratch.length = 0;
    paths->scratch.failed = false;
    hf_buffer_u32(&paths->scratch, parent);
    hf_buffer_append_text(&paths->scratch, name);
    HF_TRY(hf_buffer_error(&paths->scratch));
    return hf_strings_intern(&paths->links, paths->scratch.bytes, paths->scratch.length, path_out);
}

static uint32_t parent_of(const hf_call_paths *paths, uint32_t path)
{
    return hf_load_u32((const uint8_t *)hf_strings_text(&paths->links, path));
}

hf_error *hf_call_paths_spell(const hf_call_paths *paths, size_t path, hf_tree_path *names)
{
    if (path >= hf_strings_count(&paths->links))
        return hf_error_create(HF_ERROR_ABSENT, "there is no node %zu; a node's number comes from an earlier answer",
                               path);

    size_t depth = 0;
    for (uint32_t link = (uint32_t)path; link; link = parent_of(paths, link))
        depth++;
    HF_TRY(hf_vector_extend(names, depth));
    for (uint32_t link = (uint32_t)path; link; link = parent_of(paths, link))
        names->items[--depth] = hf_strings_text(&paths->links, link) + sizeof link;
    return NULL;
}

#include "analysis/heap/files.h"

void hf_heap_files_deinit(hf_heap_files *files)
{
    hf_buffer_deinit(&files->key);
    hf_strings_deinit(&files->keys);
    hf_strings_deinit(&files->texts);
}

static const char *copy_text(hf_heap_files *files, const char *text)
{
    hf_string_id id;
    hf_error *error = hf_strings_intern(&files->texts, text, strlen(text), &id);
    files->failed |= error != NULL;
    hf_error_destroy(error);
    return files->failed ? "" : hf_strings_text(&files->texts, id);
}

const char *hf_heap_files_keep(hf_heap_files *files, const char *text)
{
    return text && files->is_sum ? copy_text(files, text) : text;
}

const char *hf_heap_files_keep_key(hf_heap_files *files)
{
    const char *text = copy_text(files, hf_buffer_text(&files->key));
    files->key.length = 0;
    return text;
}

hf_error *hf_heap_files_find_row(hf_heap_files *files, size_t row_count, size_t *index_out)
{
    hf_string_id id = 0;
    hf_buffer_u8(&files->key, 0);
    HF_TRY(hf_heap_files_error(files));
    if (files->is_sum)
        HF_TRY(hf_strings_intern(&files->keys, files->key.bytes, files->key.length, &id));
    files->key.length = 0;
    *index_out = id > 0 ? id - 1 : row_count;
    return NULL;
}

hf_root_label hf_heap_files_root(hf_heap_files *files, hf_holder_id holder)
{
    const hf_holders *holders = &files->heap->holders;
    if (files->is_sum) {
        const char *kind = hf_holder_append_lasting_name(holders, holder, &files->key);
        return (hf_root_label){hf_heap_files_keep_key(files), kind, ""};
    }
    hf_holder_append_name(holders, holder, &files->key);
    return (hf_root_label){hf_heap_files_keep_key(files), hf_holder_kind_name(holders, holder),
                           holders->list.items[holder].detail};
}

hf_root_label hf_heap_files_owner(hf_heap_files *files, hf_owner_id owner)
{
    hf_root_label label = hf_owner_label(&files->heap->owners.list.items[owner]);
    return (hf_root_label){hf_heap_files_keep(files, label.name), label.kind, files->is_sum ? "" : label.detail};
}

/* Several rows of one file can have the same key. */
void hf_spread_add(hf_spread *spread, const hf_heap_files *files, uint64_t bytes)
{
    if (spread->latest_file != files->count) {
        spread->latest_file = files->count;
        spread->in_latest = 0;
        spread->file_count++;
    }
    spread->in_latest += bytes;
    if (!spread->most_in || spread->in_latest > spread->most) {
        spread->most = spread->in_latest;
        spread->most_in = files->name;
    }
}

#include "query/session.h"

#include "base/settings.h"
#include "os/os.h"
#include "query/index/index.h"

static void free_part(hf_part *part)
{
    if (part->value)
        part->type->deinit(part->value);
    hf_free(part->value);
    hf_buffer_deinit(&part->key);
}

void hf_session_close(hf_session_file *file)
{
    for (size_t i = file->parts.count; i-- > 0;)
        free_part(&file->parts.items[i]);
    hf_vector_deinit(&file->parts);
    if (!file->path)
        return;
    hf_index_detach(file->source);
    hf_source_close(file->source);
    file->source = NULL;
}

hf_error *hf_session_find_installed(const hf_session *session, hf_session_file *file)
{
    bool lacks_list = session->find_installed && hf_profile_running(&file->source->profile);
    return lacks_list ? session->find_installed(file->source) : NULL;
}

hf_error *hf_session_adopt(const hf_session *session, hf_session_file *file, hf_source *source)
{
    file->source = source;
    source->ask_names = session->ask_names;
    file->live.is_followed |= session->keeps && hf_profile_running(&source->profile);
    HF_TRY(hf_session_find_installed(session, file));

    /* What the index kept of a growing file would never be found again. */
    return file->live.is_followed || hf_profile_running(&source->profile) ? NULL : hf_index_attach(source);
}

hf_error *hf_session_open(const hf_session *session, hf_session_file *file)
{
    file->is_kept = session->keeps;
    if (file->source)
        return NULL;
    hf_source *source;
    HF_TRY(hf_source_open(file->path, session->progress, file->warnings, &source));
    return hf_session_adopt(session, file, source);
}

void hf_session_deinit(hf_session *session)
{
    for (size_t i = 0; i < session->files.count; i++)
        hf_session_close(&session->files.items[i]);
    hf_vector_deinit(&session->files);
    hf_call_paths_deinit(&session->call_paths);

    for (size_t i = 0; i < session->source_directories.count; i++)
        hf_free(session->source_directories.items[i]);
    hf_vector_deinit(&session->source_directories);
}

hf_error *hf_session_add_path(hf_session *session, const char *path, hf_warnings *warnings)
{
    return hf_vector_push(&session->files, (hf_session_file){.path = path, .warnings = warnings});
}

hf_error *hf_session_add_source(hf_session *session, hf_source *source)
{
    return hf_vector_push(&session->files, (hf_session_file){.source = source, .warnings = source->warnings});
}

hf_error *hf_session_find(hf_session *session, const char *name, const char *number, hf_session_file **file_out)
{
    size_t index = 0;
    HF_TRY(hf_settings_count(&(hf_settings){&(hf_setting){name, number}, 1}, name, &index));
    if (index >= session->files.count)
        return hf_error_create(HF_ERROR_ABSENT, "there is no file %s; they are numbered from 0 to %zu", number,
                               session->files.count - 1);
    *file_out = &session->files.items[index];
    return NULL;
}

static hf_error *add_resolved_directory(hf_session *session, const char *path, hf_buffer *resolved)
{
    HF_TRY(hf_path_resolve(path, resolved));
    HF_TRY(hf_vector_reserve(&session->source_directories, session->source_directories.count + 1));
    char *copy = hf_duplicate((const char *)resolved->bytes, resolved->length);
    if (!copy)
        return &hf_out_of_memory;
    return hf_vector_push(&session->source_directories, copy);
}

hf_error *hf_session_add_source_directory(hf_session *session, const char *path)
{
    if (hf_path_kind_of(path) != HF_PATH_DIRECTORY)
        return hf_error_create(HF_ERROR_USAGE, "--source %s: not a directory", path);

    hf_buffer resolved = {0};
    hf_error *error = add_resolved_directory(session, path, &resolved);
    hf_buffer_deinit(&resolved);
    return error;
}

static void drop_part(hf_session_file *file, size_t position)
{
    hf_part *parts = file->parts.items;
    free_part(&parts[position]);
    file->parts.count--;
    memmove(&parts[position], &parts[position + 1], (file->parts.count - position) * sizeof *parts);
}

hf_error *hf_session_refresh_parts(hf_session_file *file, bool *has_changed)
{
    for (size_t i = file->parts.count; i-- > 0;) {
        const hf_part *part = &file->parts.items[i];
        bool stays = true;
        if (part->type->refresh)
            HF_TRY(part->type->refresh(file, part->value, has_changed, &stays));
        if (!stays)
            drop_part(file, i);
    }
    for (size_t i = file->parts.count; *has_changed && i-- > 0;) {
        if (!file->parts.items[i].type->refresh)
            drop_part(file, i);
    }
    return NULL;
}

static hf_error *load_part(hf_session_file *file, const void *context, hf_part *part)
{
    if (!part->value || part->key.failed)
        return &hf_out_of_memory;

    /* Damage that is found now concerns every later answer too. */
    hf_warnings *query_warnings = file->source->warnings;
    file->source->warnings = file->warnings;
    hf_error *error = part->type->load(file, context, part->value);
    file->source->warnings = query_warnings;
    return error ? error : hf_vector_push(&file->parts, *part);
}

static bool has_key(const hf_part *part, hf_slice key)
{
    return part->key.length == key.length && (key.length == 0 || memcmp(part->key.bytes, key.text, key.length) == 0);
}

hf_error *hf_session_part(hf_session_file *file, const hf_part_type *type, hf_slice key, const void *context,
                          void **value_out)
{
    for (size_t i = 0; i < file->parts.count; i++) {
        const hf_part *kept = &file->parts.items[i];
        if (kept->type == type && has_key(kept, key)) {
            *value_out = kept->value;
            return NULL;
        }
        if (kept->type == type)
            drop_part(file, i);
    }

    hf_part part = {.type = type, .value = hf_allocate(1, type->size)};
    hf_buffer_append(&part.key, key.text, key.length);
    hf_error *error = load_part(file, context, &part);
    if (error) {
        free_part(&part);
        return error;
    }
    *value_out = part.value;
    return NULL;
}

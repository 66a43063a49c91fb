#include "os/command/draft.h"

#include <string.h>

#include "base/memory.h"
#include "os/presence.h"

static const char *const stream_names[] = {"standard output", "standard error", "standard input"};

hf_file *volatile hf_drafts;

hf_error *hf_system_error(const char *name, const char *action, const char *cause)
{
    if (cause == hf_out_of_memory.message)
        return &hf_out_of_memory;
    return cause ? hf_error_create(HF_ERROR_SYSTEM, "%s: %s: %s", name, action, cause) : NULL;
}

const char *hf_handle_read_rest(const hf_handle *handle, hf_buffer *contents)
{
    const size_t step = 1 << 16;
    for (size_t count = step; count == step; contents->length += count) {
        uint8_t *room = hf_buffer_room(contents, step);
        const char *cause = room ? hf_handle_read(handle, NULL, room, step, &count) : hf_out_of_memory.message;
        if (cause)
            return cause;
    }
    return NULL;
}

static hf_error *file_start(const char *name, hf_error *(*open_it)(hf_file *), hf_file **file_out)
{
    hf_file *file = hf_new(hf_file);
    if (!file)
        return &hf_out_of_memory;

    file->name = hf_duplicate(name, strlen(name));
    hf_error *error = file->name ? open_it(file) : &hf_out_of_memory;
    if (error) {
        hf_file_close(file);
        return error;
    }
    *file_out = file;
    return NULL;
}

static hf_error *open_standard(hf_file *file)
{
    file->handle = hf_standard_handle(strcmp(file->name, stream_names[HF_STDIN]) == 0 ? HF_STDIN : HF_STDOUT);
    return NULL;
}

static hf_error *open_existing(hf_file *file, hf_access access, const char *action)
{
    if (hf_path_kind_of(file->name) == HF_PATH_DIRECTORY)
        return hf_error_create(HF_ERROR_SYSTEM, "%s: it is a directory, not a file", file->name);
    return hf_system_error(file->name, action, hf_handle_open(file->name, access, &file->handle));
}

static hf_error *open_for_reading(hf_file *file)
{
    return open_existing(file, HF_ACCESS_READ, "cannot open it");
}

hf_error *hf_file_open(const char *path, hf_file **file_out)
{
    if (strcmp(path, "-") == 0)
        return file_start(stream_names[HF_STDIN], open_standard, file_out);
    return file_start(path, open_for_reading, file_out);
}

static hf_error *open_draft(hf_file *file, const char *prefix, const char *infix)
{
    hf_buffer_printf(&file->draft, "%s%s%08x", prefix, infix, (unsigned)(hf_unique_number() >> 32));
    const char *path = hf_buffer_text(&file->draft);
    HF_TRY(hf_buffer_error(&file->draft));
    HF_TRY(hf_system_error(file->name, "cannot create a file", hf_handle_open(path, HF_ACCESS_CREATE, &file->handle)));
    file->next_draft = hf_drafts;
    hf_drafts = file;
    return hf_system_error(file->name, "cannot create a file", hf_draft_guard(file));
}

/* Whether it was among the drafts. */
static bool forget_draft(const hf_file *file)
{
    hf_file *volatile *link = &hf_drafts;
    while (*link && *link != file)
        link = &(*link)->next_draft;
    if (!*link)
        return false;
    *link = file->next_draft;
    return true;
}

static hf_error *open_scratch(hf_file *file)
{
    return open_draft(file, file->name, "/holdfast-");
}

hf_error *hf_file_open_scratch(hf_file **file_out)
{
    hf_buffer path = {0};
    const char *variable = hf_temporary_directory(&path);
    const char *directory = hf_buffer_text(&path);
    hf_error *error = path.failed ? &hf_out_of_memory : file_start(directory, open_scratch, file_out);
    hf_buffer_deinit(&path);
    return hf_error_prefix(error, "no scratch space (set %s)", variable);
}

static hf_error *open_for_writing(hf_file *file)
{
    hf_path_kind kind = hf_path_kind_of(file->name);
    if (kind == HF_PATH_ABSENT) {
        hf_buffer_append_text(&file->target, file->name);
    } else {
        HF_TRY(open_existing(file, HF_ACCESS_WRITE, "cannot write to it"));
        if (kind != HF_PATH_FILE)
            return NULL;

        /* That only showed that we may. A link is written through, not replaced. */
        hf_handle_close(&file->handle);
        HF_TRY(hf_path_resolve(file->name, &file->target));
    }
    const char *target = hf_buffer_text(&file->target);
    HF_TRY(hf_buffer_error(&file->target));
    return open_draft(file, target, ".part-");
}

hf_error *hf_file_create(const char *path, hf_file **file_out)
{
    if (strcmp(path, "-") == 0)
        return file_start(stream_names[HF_STDOUT], open_standard, file_out);
    return file_start(path, open_for_writing, file_out);
}

static hf_error *open_cached(hf_file *file)
{
    file->is_cached = true;
    hf_buffer_append_text(&file->target, file->name);
    HF_TRY(hf_buffer_error(&file->target));
    return open_draft(file, file->name, ".part-");
}

hf_error *hf_file_create_cached(const char *path, hf_file **file_out)
{
    return file_start(path, open_cached, file_out);
}

hf_error *hf_file_commit(hf_file *file)
{
    if (file->draft.length)
        HF_TRY(hf_system_error(file->name, "cannot write to it", hf_draft_keep(file)));
    HF_TRY(hf_system_error(file->name, "cannot write to it", hf_handle_close(&file->handle)));
    if (file->draft.length) {
        const char *cause = hf_path_rename(hf_buffer_text(&file->draft), hf_buffer_text(&file->target));
        HF_TRY(hf_system_error(file->name, "cannot put it in place", cause));
    }
    forget_draft(file);
    return NULL;
}

void hf_file_close(hf_file *file)
{
    if (!file)
        return;
    hf_handle_close(&file->handle);
    if (forget_draft(file))
        hf_path_remove(hf_buffer_text(&file->draft));
    hf_buffer_deinit(&file->draft);
    hf_buffer_deinit(&file->target);
    hf_free(file->name);
    hf_free(file);
}

const hf_handle *hf_file_handle(const hf_file *file)
{
    return &file->handle;
}

bool hf_file_size(hf_file *file, uint64_t *size_out)
{
    return hf_handle_size(&file->handle, size_out);
}

hf_error *hf_file_read(hf_file *file, void *bytes, size_t length, size_t *read_out)
{
    return hf_system_error(file->name, "cannot read it", hf_handle_read(&file->handle, NULL, bytes, length, read_out));
}

hf_error *hf_file_read_at(hf_file *file, uint64_t offset, void *bytes, size_t length, size_t *read_out)
{
    const char *cause = hf_handle_read(&file->handle, &offset, bytes, length, read_out);
    return hf_system_error(file->name, "cannot read it", cause);
}

hf_error *hf_file_write(hf_file *file, const void *bytes, size_t length)
{
    return hf_system_error(file->name, "cannot write to it", hf_handle_write(&file->handle, bytes, length));
}

hf_error *hf_stream_write(hf_stream stream, const void *bytes, size_t length)
{
    hf_handle handle = hf_standard_handle(stream);
    return hf_system_error(stream_names[stream], "cannot write to it", hf_handle_write(&handle, bytes, length));
}

static hf_error *remove_entry(void *directory, const char *name)
{
    hf_buffer path = {0};
    hf_buffer_printf(&path, "%s/%s", (const char *)directory, name);
    hf_path_remove(hf_buffer_text(&path));
    hf_buffer_deinit(&path);
    return NULL;
}

void hf_scratch_directory_remove(const char *path)
{
    hf_error_destroy(hf_directory_list(path, remove_entry, (void *)path));
    hf_directory_remove(path);
}

#include "os/command/draft.h"

#include <string.h>

#include "os/privacy.h"

/* A draft takes the mode of the file that it will replace, so that one comes first. */
static hf_error *prepare_target(const char *path)
{
    hf_handle target;
    HF_TRY(hf_system_error(path, "cannot write to it", hf_handle_open_private(path, &target)));
    hf_handle_close(&target);
    return NULL;
}

hf_error *hf_file_create_private(const char *path, hf_file **file_out)
{
    hf_path_kind kind = strcmp(path, "-") == 0 ? HF_PATH_OTHER : hf_path_kind_of(path);
    if (kind == HF_PATH_ABSENT || kind == HF_PATH_FILE)
        HF_TRY(prepare_target(path));

    hf_file *file = NULL;
    hf_error *error = hf_file_create(path, &file);
    if (kind == HF_PATH_ABSENT && hf_path_status_of(path).is_empty)
        hf_path_remove(error ? path : hf_buffer_text(&file->target));
    if (!error)
        error = hf_system_error(file->name, "cannot write to it", hf_handle_make_private(&file->handle));
    if (error)
        hf_file_close(file);
    else
        *file_out = file;
    return error;
}

#include <stdio.h>

#include "cli/generator/generator.h"

/* Empties `contents` for the next file. */
static hf_error *save(const char *path, hf_buffer *contents)
{
    hf_file *file = NULL;
    hf_error *error = hf_buffer_error(contents);
    if (!error)
        error = hf_file_create(path, &file);
    if (!error)
        error = hf_file_write(file, contents->bytes, contents->length);
    if (!error)
        error = hf_file_commit(file);
    hf_file_close(file);
    hf_buffer_deinit(contents);
    return error;
}

static hf_error *generate(const char *date)
{
    hf_buffer contents = {0};
    hf_generate_man_page(date, &contents);
    HF_TRY(save("holdfast.1", &contents));
    hf_generate_bash(&contents);
    HF_TRY(save("holdfast.bash", &contents));
    hf_generate_zsh(&contents);
    HF_TRY(save("_holdfast", &contents));
    hf_generate_api_types(&contents);
    HF_TRY(save("api.ts", &contents));
    hf_generate_fish(&contents);
    return save("holdfast.fish", &contents);
}

int main(int argument_count, char **arguments)
{
    hf_error *error =
        argument_count == 2 ? generate(arguments[1]) : hf_error_create(HF_ERROR_USAGE, "expected the man page's date");
    if (!error)
        return 0;
    fprintf(stderr, "holdfast-generator: %s\n", error->message);
    hf_error_destroy(error);
    return 1;
}

#include "sample_files.h"

#include <fnmatch.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/format.h"

enum {
    OPEN_DIRECTORIES = 4,
    LARGEST_FILE_BYTES = 1 << 26,
};

static char output_directory[] = "/tmp/holdfast-unit-XXXXXX";
static char output_path[sizeof output_directory + sizeof "/out"];

hf_buffer file_contents(const char *path)
{
    hf_file *file;
    uint64_t size;
    hf_buffer contents = {0};
    assert_ok(hf_file_open(path, &file));
    assert_true(hf_file_size(file, &size));
    assert_ok(hf_file_read(file, hf_buffer_room(&contents, size + 1), size, &contents.length));
    hf_file_close(file);
    return contents;
}

static bool accepts_all(hf_cursor start)
{
    (void)start;
    return true;
}

static void visit_unpacked(const char *path, void (*visit)(const char *name, hf_slice bytes))
{
    hf_warnings warnings = {0};
    hf_buffer storage = {0};
    hf_input *input;
    hf_cursor bytes;
    assert_ok(hf_input_open(path, NULL, accepts_all, &warnings, &input));
    assert_ok(hf_input_view(input, 0, LARGEST_FILE_BYTES, &storage, &bytes));
    hf_input_close(input);
    visit(path, (hf_slice){(const char *)bytes.next, hf_cursor_remaining(&bytes)});
    hf_buffer_deinit(&storage);
}

static bool is_input(const char *path)
{
    return fnmatch("*@(.expected.*|.txt.gz|.ml)", path, FNM_EXTMATCH) != 0;
}

void each_sample_file(void (*visit)(const char *name, hf_slice bytes))
{
    glob_t found;
    assert_int_equal(glob("tests/{fuzz/seeds,fixtures}/*/*", GLOB_BRACE, NULL, &found), 0);
    if (getenv("HOLDFAST_CORPUS")) {
        char path[4096];
        snprintf(path, sizeof path, "%s/timeline/eio/both-posix.fxt", getenv("HOLDFAST_CORPUS"));
        assert_int_equal(glob(path, GLOB_APPEND, NULL, &found), 0);
    }
    for (char **path = found.gl_pathv; *path; path++) {
        if (!is_input(*path))
            continue;
        hf_buffer contents = file_contents(*path);
        visit(*path, (hf_slice){(const char *)contents.bytes, contents.length});
        if (hf_is_compressed(contents.bytes, contents.length))
            visit_unpacked(*path, visit);
        hf_buffer_deinit(&contents);
    }
    globfree(&found);
}

void jobs_for_file(const char *path, job_list *jobs_out)
{
    hf_warnings warnings = {0};
    hf_source *source;
    assert_ok(hf_source_open(path, NULL, &warnings, &source));
    jobs_for(&source->profile, jobs_out);
    hf_source_close(source);
    hf_warnings_deinit(&warnings);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    return place->level > 0 ? remove(path) : 0;
}

static void remove_output_directory(void)
{
    nftw(output_directory, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
    remove(output_directory);
}

const char *fresh_output_path(void)
{
    if (!output_path[0]) {
        assert_non_null(mkdtemp(output_directory));
        snprintf(output_path, sizeof output_path, "%s/out", output_directory);
        atexit(remove_output_directory);
    }
    assert_int_equal(nftw(output_directory, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS), 0);
    return output_path;
}

void describe_outputs(hf_buffer *description)
{
    char pattern[sizeof output_directory + sizeof "/{*,*/*}"];
    snprintf(pattern, sizeof pattern, "%s/{*,*/*}", output_directory);
    glob_t found = {0};
    glob(pattern, GLOB_BRACE, NULL, &found);
    for (size_t index = 0; index < found.gl_pathc; index++) {
        hf_buffer_printf(description, "%s\n", found.gl_pathv[index]);
        if (hf_path_kind_of(found.gl_pathv[index]) != HF_PATH_FILE)
            continue;
        hf_buffer contents = file_contents(found.gl_pathv[index]);
        hf_buffer_append(description, contents.bytes, contents.length);
        hf_buffer_deinit(&contents);
    }
    globfree(&found);
}

bool are_equal(const hf_buffer *first, const hf_buffer *second)
{
    return first->length == second->length &&
           (!first->length || memcmp(first->bytes, second->bytes, first->length) == 0);
}

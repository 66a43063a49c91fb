#include "query/index/directory.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/arena.h"
#include "base/slice.h"
#include "base/vector.h"
#include "os/os.h"

#define SUFFIX ".index"

enum {
    HASH_DIGITS = 16,
    UNUSED_SECONDS = 30 * 24 * 60 * 60,
};

typedef struct {
    char text[2 * HASH_DIGITS + sizeof "-" SUFFIX];
} file_name;

typedef struct {
    const char *path;
    const char *name;
    hf_path_status status;
} listed_file;

typedef struct {
    const char *directory;
    hf_vector(listed_file) files;
    hf_arena texts;
} listing;

static file_name name_of(hf_shelf_identity identity)
{
    file_name name;
    (void)snprintf(name.text, sizeof name.text, "%016" PRIx64 "-%016" PRIx64 SUFFIX, identity.snapshot, identity.key);
    return name;
}

void hf_index_append_path(const hf_index_directory *directory, hf_shelf_identity identity, hf_buffer *path)
{
    hf_buffer_printf(path, "%s/%s", (const char *)directory->path.bytes, name_of(identity).text);
}

/* A draft's name goes on after that of its file. */
static bool is_ours(const char *name)
{
    size_t hashes = strspn(name, "0123456789abcdef-");
    return hashes == 2 * HASH_DIGITS + 1 && hf_slice_starts_with(hf_slice_of(name + hashes), SUFFIX);
}

static hf_error *list_file(void *context, const char *name)
{
    listing *found = context;
    if (!is_ours(name))
        return NULL;
    const char *path = hf_arena_printf(&found->texts, "%s/%s", found->directory, name);
    if (!path)
        return &hf_out_of_memory;
    return hf_vector_push(&found->files,
                          (listed_file){path, path + strlen(path) - strlen(name), hf_path_status_of(path)});
}

static int compare_ages(const void *left_item, const void *right_item)
{
    const listed_file *left = left_item;
    const listed_file *right = right_item;
    int order = HF_COMPARE(left->status.modified_unix_seconds, right->status.modified_unix_seconds);
    return order != 0 ? order : strcmp(left->name, right->name);
}

/* Oldest first. False if the list is incomplete. */
static bool listing_init(listing *found, const hf_index_directory *directory)
{
    *found = (listing){(const char *)directory->path.bytes};
    hf_error *error = hf_directory_list(found->directory, list_file, found);
    bool is_complete = !error;
    hf_error_destroy(error);
    hf_vector_sort(&found->files, compare_ages);
    return is_complete;
}

static void listing_deinit(listing *found)
{
    hf_vector_deinit(&found->files);
    hf_arena_deinit(&found->texts);
}

static bool is_of_shelf(const listed_file *file, const file_name *name)
{
    return hf_slice_starts_with(hf_slice_of(file->name), name->text);
}

void hf_index_forget(const hf_index_directory *directory, hf_shelf_identity identity)
{
    listing found;
    listing_init(&found, directory);
    file_name name = name_of(identity);
    for (size_t index = 0; index < found.files.count; index++) {
        if (is_of_shelf(&found.files.items[index], &name))
            hf_path_remove(found.files.items[index].path);
    }
    listing_deinit(&found);
}

static bool is_of_snapshot(const listed_file *file, const file_name *name)
{
    return memcmp(file->name, name->text, HASH_DIGITS) == 0;
}

static bool remove_oldest(const listing *found, uint64_t bound, const file_name *spared, uint64_t bytes)
{
    uint64_t used = 0;
    uint64_t needed = bytes;
    uint64_t disk = hf_directory_free_bytes(found->directory);
    for (size_t index = 0; index < found->files.count; index++) {
        const listed_file *file = &found->files.items[index];
        disk += file->status.bytes;
        if (is_of_shelf(file, spared))
            continue;
        used += file->status.bytes;
        needed += is_of_snapshot(file, spared) ? file->status.bytes : 0;
    }
    bound = HF_MIN(bound, disk / 2);

    uint64_t now = hf_unix_ns() / 1000000000;
    uint64_t wanted = needed <= bound ? bytes : 0;
    for (size_t index = 0; index < found->files.count; index++) {
        const listed_file *file = &found->files.items[index];
        bool is_unused = file->status.modified_unix_seconds + UNUSED_SECONDS < now;
        if (is_of_snapshot(file, spared) || (used + wanted <= bound && !is_unused))
            continue;
        hf_path_remove(file->path);
        /* Windows does not remove a file that another command has mapped. */
        used -= hf_path_kind_of(file->path) == HF_PATH_ABSENT ? file->status.bytes : 0;
    }
    return used + bytes <= bound;
}

bool hf_index_make_room(const hf_index_directory *directory, hf_shelf_identity identity, uint64_t bytes)
{
    listing found;
    file_name spared = name_of(identity);
    bool has_room = listing_init(&found, directory) && remove_oldest(&found, directory->bound, &spared, bytes);
    listing_deinit(&found);
    return has_room;
}

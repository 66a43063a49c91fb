#include "query/index/shelf_file.h"

#include <stdatomic.h>

#include "arch/checksum.h"
#include "base/map.h"
#include "os/os.h"

enum {
    MAX_RUNS = 16,
    LARGE_PAGE_BYTES = 2 << 20,
    CHECKED_PIECE_BYTES = 2 << 20,
    SHARED_WORK_BYTES = 8 << 20, /* less is not worth a thread */
};

typedef struct {
    uint64_t offset;
    uint64_t bytes;
    uint64_t checksum;
} stored_run;

typedef struct {
    hf_shelf_identity identity;
    uint64_t run_count;
    stored_run runs[MAX_RUNS];
    uint64_t checksum; /* of the above */
} file_header;

/* ---- Checksums, on two cores ---- */

typedef struct {
    const uint8_t *bytes;
    size_t length;
    atomic_size_t next_piece;
    _Atomic uint64_t sum;
} checker;

static void check_pieces(void *context)
{
    checker *state = context;
    for (size_t start; (start = state->next_piece++ * CHECKED_PIECE_BYTES) < state->length;) {
        uint64_t piece =
            hf_checksum_wide(state->bytes + start, HF_MIN(state->length - start, (size_t)CHECKED_PIECE_BYTES));
        state->sum += hf_hash_u64(piece + hf_hash_u64(start));
    }
}

static uint64_t checksum_of(const void *bytes, size_t length)
{
    checker state = {bytes, length};
    hf_side_job helper = {check_pieces, &state};
    if (length >= SHARED_WORK_BYTES)
        hf_side_job_start(&helper);
    check_pieces(&state);
    hf_side_job_finish(&helper);
    return state.sum;
}

static uint64_t checksum_of_header(const file_header *header)
{
    return checksum_of(header, offsetof(file_header, checksum));
}

/* ---- Reading ---- */

typedef struct {
    hf_shelf shelf; /* first, so that it leads back here */
    const uint8_t *bytes;
    size_t length;
    file_header header;
} found_shelf;

static const void *get_run(hf_shelf *shelf, uint32_t number, size_t *bytes_out)
{
    const found_shelf *found = (found_shelf *)shelf;
    if (number >= shelf->run_count)
        return NULL;
    const stored_run *run = &found->header.runs[number];
    if (run->offset > found->length || run->bytes > found->length - run->offset)
        return NULL;
    *bytes_out = (size_t)run->bytes;
    return checksum_of(found->bytes + run->offset, *bytes_out) == run->checksum ? found->bytes + run->offset : NULL;
}

static void destroy_found(hf_shelf *shelf)
{
    found_shelf *found = (found_shelf *)shelf;
    if (found->bytes)
        hf_path_unmap(found->bytes, found->length);
    hf_free(found);
}

static bool map_file(found_shelf *found, const char *path, hf_shelf_identity identity)
{
    file_header *header = &found->header;
    found->bytes = hf_path_map(path, &found->length);
    if (!found->bytes || found->length < sizeof *header)
        return false;
    memcpy(header, found->bytes, sizeof *header);
    if (header->checksum != checksum_of_header(header) || header->run_count > MAX_RUNS ||
        header->identity.snapshot != identity.snapshot || header->identity.key != identity.key)
        return false;
    found->shelf.run_count = (uint32_t)header->run_count;
    hf_path_touch(path);
    return true;
}

hf_shelf *hf_shelf_file_open(const hf_index_directory *directory, hf_shelf_identity identity)
{
    found_shelf *found = hf_new(found_shelf);
    if (!found)
        return NULL;
    found->shelf = (hf_shelf){.get = get_run, .destroy = destroy_found};
    hf_buffer path = {0};
    hf_index_append_path(directory, identity, &path);
    bool is_sound = map_file(found, hf_buffer_text(&path), identity);
    hf_buffer_deinit(&path);
    if (is_sound)
        return &found->shelf;
    destroy_found(&found->shelf);
    return NULL;
}

/* ---- Writing ---- */

typedef struct {
    void *bytes;
    size_t length;
    hf_preparation preparation;
} file_view;

typedef struct {
    hf_shelf shelf; /* first, so that it leads back here */
    const hf_index_directory *directory;
    hf_file *file;
    uint64_t length;
    bool lacks_room;
    file_header header;
    file_view header_view;
    file_view views[MAX_RUNS];
} new_shelf;

static bool lengthen(new_shelf *made, size_t bytes, file_view *view)
{
    uint64_t alignment = bytes >= SHARED_WORK_BYTES ? LARGE_PAGE_BYTES : HF_MAP_ALIGNMENT;
    uint64_t offset = (made->length + alignment - 1) / alignment * alignment;
    if (!hf_index_make_room(made->directory, made->header.identity, offset + bytes))
        return false;
    *view = (file_view){hf_file_map_more(made->file, offset, bytes), bytes};
    made->length = offset + bytes;
    return view->bytes != NULL;
}

static void *add_run(hf_shelf *shelf, size_t bytes)
{
    new_shelf *made = (new_shelf *)shelf;
    file_view *view = &made->views[shelf->run_count];
    made->lacks_room = made->lacks_room || shelf->run_count == MAX_RUNS || !lengthen(made, bytes, view);
    if (made->lacks_room)
        return NULL;
    made->header.runs[shelf->run_count++] = (stored_run){made->length - bytes, bytes};
    hf_preparation_start(&view->preparation, view->bytes, bytes);
    return view->bytes;
}

static void keep_runs(hf_shelf *shelf)
{
    new_shelf *made = (new_shelf *)shelf;
    /* Another command may have taken the same room. */
    if (made->lacks_room || !hf_index_make_room(made->directory, made->header.identity, made->length))
        return;
    made->header.run_count = shelf->run_count;
    for (uint32_t run = 0; run < shelf->run_count; run++) {
        hf_preparation_finish(&made->views[run].preparation);
        made->header.runs[run].checksum = checksum_of(made->views[run].bytes, made->views[run].length);
    }
    made->header.checksum = checksum_of_header(&made->header);
    memcpy(made->header_view.bytes, &made->header, sizeof made->header);
    hf_error_destroy(hf_file_commit(made->file));
}

static void close_view(file_view *view)
{
    hf_preparation_finish(&view->preparation);
    if (view->bytes)
        hf_path_unmap(view->bytes, view->length);
}

static void destroy_new(hf_shelf *shelf)
{
    new_shelf *made = (new_shelf *)shelf;
    close_view(&made->header_view);
    for (uint32_t run = 0; run < shelf->run_count; run++)
        close_view(&made->views[run]);
    hf_file_close(made->file);
    hf_free(made);
}

static hf_error *create_file(new_shelf *made, hf_buffer *path)
{
    hf_index_append_path(made->directory, made->header.identity, path);
    const char *text = hf_buffer_text(path);
    HF_TRY(hf_buffer_error(path));
    hf_index_forget(made->directory, made->header.identity);
    return hf_file_create_cached(text, &made->file);
}

hf_shelf *hf_shelf_file_create(const hf_index_directory *directory, hf_shelf_identity identity)
{
    new_shelf *made = hf_new(new_shelf);
    if (!made)
        return NULL;
    *made = (new_shelf){{.add = add_run, .keep = keep_runs, .destroy = destroy_new}, directory, .header = {identity}};
    hf_buffer path = {0};
    hf_error_destroy(create_file(made, &path));
    hf_buffer_deinit(&path);
    if (made->file && lengthen(made, sizeof made->header, &made->header_view))
        return &made->shelf;
    destroy_new(&made->shelf);
    return NULL;
}

#include "formats/recording/stripping.h"

#include "formats/recording/peak_beside.h"
#include "recording/snapshot_records.h"

typedef struct {
    hf_recording index; /* an open recording has dropped its observers' last chunks */
    hf_chunk_entries chunks;
    hf_buffer storage;
    hf_buffer header;
} copier;

static int compare_offsets(const void *left, const void *right)
{
    const hf_chunk_entry *a = left;
    const hf_chunk_entry *b = right;
    return a->beside != b->beside ? HF_COMPARE(a->beside, b->beside) : HF_COMPARE(a->offset, b->offset);
}

static hf_error *copy_chunk(copier *copy, const hf_chunk_entry *chunk, hf_file *output)
{
    hf_cursor header;
    hf_cursor payload;
    HF_TRY(hf_input_view(hf_chunk_input(&copy->index, chunk), chunk->offset, HF_CHUNK_HEADER_BYTES, &copy->header,
                         &header));
    HF_TRY(hf_recording_load(&copy->index, chunk, &copy->storage, &payload));
    if (payload.problem) {
        hf_recording_warn(&copy->index, &payload, "that chunk");
        return NULL;
    }
    HF_TRY(hf_file_write(output, header.next, hf_cursor_remaining(&header)));
    return hf_file_write(output, payload.next, hf_cursor_remaining(&payload));
}

hf_error *hf_recording_copy_chosen(const hf_recording *recording, hf_chunk_chooser *choose, void *context,
                                   hf_file *output)
{
    copier copy = {0};
    hf_error *error = hf_recording_init(&copy.index, recording->source, recording->input);
    if (!error)
        error = hf_recording_add_peaks(&copy.index);
    for (size_t index = 0; !error && index < copy.index.processes.count; index++)
        error = choose(context, &copy.index.processes.items[index], &copy.chunks);
    hf_vector_sort(&copy.chunks, compare_offsets);
    for (size_t index = 0; !error && index < copy.chunks.count; index++)
        error = copy_chunk(&copy, &copy.chunks.items[index], output);
    hf_recording_deinit(&copy.index);
    hf_vector_deinit(&copy.chunks);
    hf_buffer_deinit(&copy.storage);
    hf_buffer_deinit(&copy.header);
    return error;
}

static hf_error *choose_all_but_contents(void *context, const hf_recorded_process *writer, hf_chunk_entries *chosen)
{
    (void)context;
    for (size_t position = 0; position < writer->chunks.count; position++) {
        if (writer->chunks.items[position].type != HF_CHUNK_SNAPSHOT_CONTENTS)
            HF_TRY(hf_vector_push(chosen, writer->chunks.items[position]));
    }
    return NULL;
}

hf_error *hf_recording_copy_without_contents(const hf_recording *recording, hf_file *output)
{
    return hf_recording_copy_chosen(recording, choose_all_but_contents, NULL, output);
}

/* Writes to standard output a recording of N blocks, too many for a program on the same machine: a binary tree, in
 * which every thousandth leaf points to a string that a second global holds too. */
#include <stdio.h>
#include <stdlib.h>

#include "recording/event_writer.h"
#include "recording/snapshot_writer.h"

static bool append(void *context, const uint8_t *chunk, uint32_t length)
{
    return fwrite(chunk, 1, length, context) == length;
}

static void write_graph(hf_snapshot_writer *writer, uint64_t blocks)
{
    hf_snapshot_shape fork = {24, HF_SPACE_HEAP, "tag 0, 2 fields", .form = HF_FORM_PLAIN};
    hf_snapshot_shape string = {24, HF_SPACE_HEAP, "string", .tag = 252};
    hf_snapshot_writer_root(writer, &(hf_snapshot_root){HF_ROOT_GLOBAL, "Main.name", -1});
    uint32_t shared = hf_snapshot_writer_new_edge(writer, 0);
    hf_snapshot_writer_node(writer, hf_snapshot_writer_shape(writer, &string));

    hf_snapshot_writer_root(writer, &(hf_snapshot_root){HF_ROOT_GLOBAL, "Main.tree", -1});
    hf_snapshot_writer_new_edge(writer, 0);
    uint32_t shape = hf_snapshot_writer_shape(writer, &fork);
    for (uint64_t node = 2; node <= blocks; node++) {
        hf_snapshot_writer_node(writer, shape);
        if (writer->discovered == blocks && node % 1000 == 0)
            hf_snapshot_writer_old_edge(writer, 0, shared);
        for (unsigned field = 0; field < 2 && writer->discovered < blocks; field++)
            hf_snapshot_writer_new_edge(writer, field);
    }
}

int main(int count, char **arguments)
{
    if (count != 2)
        return 2;
    hf_chunk_output output = {append, stdout, 1};
    hf_event_writer events;
    hf_event_writer_init(&events, output, (hf_code_resolver){0}, 1,
                         &(hf_process_description){.pid = 1, .first_id = 1, .word_size = 64});
    hf_event_writer_end(&events, 1);
    hf_event_writer_deinit(&events);

    hf_snapshot_writer writer;
    if (hf_snapshot_writer_init(&writer, output, (hf_code_resolver){0},
                                (hf_snapshot_description){2, hf_slice_of("exit"), 64}))
        return 1;
    write_graph(&writer, strtoull(arguments[1], NULL, 10));
    return hf_snapshot_writer_finish(&writer, &(hf_memory_sizes){0}) || fclose(stdout) != 0;
}

#include "export/heapsnapshot.h"
#include "cli/exporter.h"

static hf_error *write_heapsnapshot(hf_invocation *invocation, hf_source *source, hf_file *output)
{
    size_t index;
    hf_heap *heap;
    HF_TRY(hf_snapshot_choose(source, &invocation->options, "at", &index));
    HF_TRY(hf_heap_open(source, index, HF_GRAPH_FIELDS, &heap));
    hf_error *error = hf_heapsnapshot_write(heap, output);
    hf_heap_close(heap);
    return error;
}

const hf_exporter hf_exporter_heapsnapshot = {
    .name = "heapsnapshot",
    .summary = "a snapshot's whole graph in V8's format, for memlab and Chrome's DevTools",
    .settings = "at process",
    .write = write_heapsnapshot,
};

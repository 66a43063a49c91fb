/* The numbers in a snapshot's chunks, which docs/file-format.md describes. */
#ifndef HF_RECORDING_SNAPSHOT_RECORDS_H
#define HF_RECORDING_SNAPSHOT_RECORDS_H

#include "recording/chunk.h"

enum {
    HF_CHUNK_SNAPSHOT_BEGIN = HF_CHUNKS_SNAPSHOT,
    HF_CHUNK_SNAPSHOT_CODE,
    HF_CHUNK_SNAPSHOT_GRAPH,
    HF_CHUNK_SNAPSHOT_SAMPLES,
    HF_CHUNK_SNAPSHOT_END,
    HF_CHUNK_SNAPSHOT_ABANDONED,
    HF_CHUNK_SNAPSHOT_CONTENTS,
};

/* A record of the graph starts with a varint: one of these in the low bits, and its argument above them. */
enum {
    HF_GRAPH_NODE,     /* the shape */
    HF_GRAPH_NEW_EDGE, /* the fields skipped */
    HF_GRAPH_OLD_EDGE, /* the fields skipped; the target follows */
    HF_GRAPH_SIZED,    /* the kind; a length and a body follow */
    HF_GRAPH_OPERATION_BITS = 2,
};

enum {
    HF_SIZED_SHAPE,
    HF_SIZED_ROOT,
    HF_SIZED_RESUME_ROOT,
    HF_SIZED_WEAK_EDGE,
    HF_SIZED_NOTE,
    HF_SIZED_WASTE,
    HF_SIZED_STATIC_FIELDS,
    HF_SIZED_WEAK_SLOTS,
    HF_SIZED_RESHAPE,
};

/* A record of the samples starts with one of these as a byte. Any other is followed by a length and a body. */
enum {
    HF_SAMPLE_BY_ALLOCATION,
    HF_SAMPLE_BY_STACK,
    HF_SAMPLE_DEFINE_STACK,
    HF_SAMPLE_BY_C_ALLOCATION, /* the first that has a length */
};

/* A record of the contents starts with a varint. Its low bits are an hf_contents_kind or one of these, and the rest is
 * the step from the last record's node. A length and a body follow. */
enum {
    HF_CONTENTS_CONSTANT = 5,
    HF_CONTENTS_END,
};

/* For nodes and roots together, and for edges. */
#define HF_SNAPSHOT_MAX_COUNT UINT32_C(4000000000)

#endif

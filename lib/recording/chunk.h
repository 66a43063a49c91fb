/* The container of a .holdfast recording: a run of chunks and nothing else.
 *
 * Any number of processes append to one file, each chunk by a single write, so chunks of different processes
 * interleave and a killed writer can leave a cut chunk anywhere. A reader finds the next chunk by its magic number and
 * header checksum. Readers skip types that they don't know, and ignore bytes after the fields they know in a chunk
 * that holds a single record.
 *
 *   0  u32 magic       4  u16 format version    6  u16 type
 *   8  u64 process: a random number that names one run of one process image
 *  16  u64 time of the chunk's first event, in nanoseconds of the system's monotonic clock
 *  24  u32 sequence: counts the chunks of one stream from 0, so that a loss is noticed
 *  28  u32 payload length    32  u32 CRC-32C of the payload    36  u32 CRC-32C of the 36 bytes before it */
#ifndef HF_RECORDING_CHUNK_H
#define HF_RECORDING_CHUNK_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

#define HF_CHUNK_MAGIC UINT32_C(0x54464889) /* 0x89, then "HFT" */

enum {
    HF_RECORDING_VERSION = 1,
    HF_CHUNK_HEADER_BYTES = 40,
    HF_CHUNK_MAX_PAYLOAD = 16 << 20,
};

/* Each kind of data has a range of chunk types, and names them in its own header. */
enum {
    HF_CHUNKS_PROCESS = 0x0100,
    HF_CHUNKS_ALLOCATIONS = 0x0200,
    HF_CHUNKS_SNAPSHOT = 0x0300,
    HF_CHUNKS_CPU = 0x0400,
    HF_CHUNKS_TIMELINE = 0x0500,
    HF_CHUNKS_TYPES = 0x0600,
    HF_CHUNKS_RINGS = 0x0700,
    HF_CHUNKS_NATIVE = 0x0800,
};

typedef struct {
    uint16_t version;
    uint16_t type;
    uint64_t process;
    uint64_t time;
    uint32_t sequence;
    uint32_t length;
    uint32_t checksum;
} hf_chunk_header;

/* Where a writer's chunks go. `chunk` is a sealed header and its payload. False means that nothing more can be
 * written; the output has then told the user why. */
typedef struct {
    bool (*append)(void *context, const uint8_t *chunk, uint32_t length);
    void *context;
    uint64_t process;
} hf_chunk_output;

/* Writes the header into the first HF_CHUNK_HEADER_BYTES of `chunk`, whose `header.length` payload bytes follow.
 * The version and the checksums are filled in here. */
void hf_chunk_seal(uint8_t *chunk, hf_chunk_header header);

/* Empties `chunk` and leaves room for a header; the payload is then appended. */
void hf_chunk_begin(hf_buffer *chunk);

/* Seals and writes a begun chunk, and empties it. False if memory ran out, it is too long or the output failed. */
bool hf_chunk_finish(hf_buffer *chunk, const hf_chunk_output *output, uint16_t type, uint64_t time, uint32_t sequence);

/* False unless the HF_CHUNK_HEADER_BYTES at `bytes` are a sound header, of any version. */
bool hf_chunk_header_parse(const uint8_t *bytes, hf_chunk_header *header_out);

#endif

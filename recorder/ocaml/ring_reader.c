#include "ocaml/ring_reader.h"

#include "recording/ring_record.h"

#ifdef __GNUC__
#define ACQUIRE_FENCE() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#else
#include <intrin.h>
#define ACQUIRE_FENCE() _ReadWriteBarrier()
#endif

enum {
    RINGS_VERSION = 1,
    HEAD = 0,
    TAIL = 1,
    TIME_WORD = 1,
};

struct hf_rings_header {
    uint64_t version;
    uint64_t ring_count;
    uint64_t bounds_bytes;
    uint64_t ring_bytes;
    uint64_t ring_words;
    uint64_t bounds_offset;
    uint64_t rings_offset;
    uint64_t names_offset;
};

struct hf_ring_position {
    uint64_t next;
    bool has_lost;
};

struct hf_ring_copy {
    uint64_t time;
    size_t start; /* in the reader's words */
    uint32_t ring;
    bool follows_loss;
};

bool hf_ring_reader_init(hf_ring_reader *reader, const void *memory, size_t length)
{
    const struct hf_rings_header *file = memory;
    *reader = (hf_ring_reader){.file = file};
    if (length < sizeof *file || file->version != RINGS_VERSION ||
        file->rings_offset + file->ring_count * file->ring_bytes > length ||
        file->names_offset + (uint64_t)HF_RING_NAME_COUNT * HF_RING_NAME_BYTES > length)
        return false;
    return !hf_vector_extend(&reader->positions, file->ring_count);
}

void hf_ring_reader_deinit(hf_ring_reader *reader)
{
    hf_vector_deinit(&reader->positions);
    hf_vector_deinit(&reader->copies);
    hf_vector_deinit(&reader->words);
}

static const void *part_of_file(const hf_ring_reader *reader, uint64_t offset)
{
    return (const char *)reader->file + offset;
}

static uint64_t read_bound(const hf_ring_reader *reader, uint32_t ring, unsigned which)
{
    const volatile uint64_t *bounds =
        part_of_file(reader, reader->file->bounds_offset + ring * reader->file->bounds_bytes);
    ACQUIRE_FENCE();
    uint64_t bound = bounds[which];
    ACQUIRE_FENCE();
    return bound;
}

/* Copies to just past the reader's words. The record may be one that is being overwritten. */
static hf_ring_record copy_record(hf_ring_reader *reader, uint32_t ring, uint64_t position)
{
    const struct hf_rings_header *file = reader->file;
    const volatile uint64_t *words = part_of_file(reader, file->rings_offset + ring * file->ring_bytes);
    uint64_t *copy = reader->words.items + reader->words.count;
    uint64_t start = position & (file->ring_words - 1);
    hf_ring_record record = hf_ring_record_of(words[start]);
    for (uint64_t word = 0; word < record.words && start + word < file->ring_words; word++)
        copy[word] = words[start + word];
    return record;
}

/* False when the ring has no more to give for now. */
static bool take_record(hf_ring_reader *reader, uint32_t ring, uint64_t until)
{
    struct hf_ring_position *position = &reader->positions.items[ring];
    if (hf_vector_reserve(&reader->words, reader->words.count + HF_RING_MAX_RECORD_WORDS))
        return false;
    hf_ring_record record = copy_record(reader, ring, position->next);
    uint64_t head = read_bound(reader, ring, HEAD);
    if (head > position->next) {
        *position = (struct hf_ring_position){head, true};
        return true;
    }

    if (!hf_ring_record_is_padding(record) && record.words > TIME_WORD) {
        size_t start = reader->words.count;
        struct hf_ring_copy copy = {reader->words.items[start + TIME_WORD], start, ring, position->has_lost};
        if (copy.time > until || hf_vector_push(&reader->copies, copy))
            return false;
        reader->words.count += record.words;
        position->has_lost = false;
    }
    position->next += record.words;
    return record.words > 0;
}

static int compare_copies(const void *first, const void *second)
{
    const struct hf_ring_copy *left = first;
    const struct hf_ring_copy *right = second;
    return left->time != right->time ? HF_COMPARE(left->time, right->time) : HF_COMPARE(left->start, right->start);
}

static hf_slice name_of(const hf_ring_reader *reader, hf_ring_record record)
{
    if (!record.is_user)
        return (hf_slice){"", 0};
    const char *name = part_of_file(reader, reader->file->names_offset + (uint64_t)record.id * HF_RING_NAME_BYTES);
    const char *end = memchr(name, '\0', HF_RING_NAME_BYTES);
    return (hf_slice){name, end ? (size_t)(end - name) : HF_RING_NAME_BYTES};
}

void hf_ring_reader_poll(hf_ring_reader *reader, uint64_t until,
                         void (*deliver)(void *context, const hf_ring_item *item), void *context)
{
    reader->copies.count = 0;
    reader->words.count = 0;
    for (uint32_t ring = 0; ring < reader->positions.count; ring++) {
        uint64_t tail = read_bound(reader, ring, TAIL);
        bool has_more = true;
        while (has_more && reader->positions.items[ring].next < tail)
            has_more = take_record(reader, ring, until);
    }

    const struct hf_ring_copy *copies = reader->copies.items;
    size_t count = reader->copies.count;
    if (count > 0 && copies[0].ring != copies[count - 1].ring)
        hf_vector_sort(&reader->copies, compare_copies);
    for (size_t index = 0; index < count; index++) {
        const uint64_t *words = reader->words.items + copies[index].start;
        deliver(context, &(hf_ring_item){copies[index].time, copies[index].ring, copies[index].follows_loss,
                                         name_of(reader, hf_ring_record_of(words[0])), words});
    }
}

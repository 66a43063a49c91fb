/* A core file is too large to mutate whole, so an input is a list of changes to the words of a real one.
 *
 * Its first byte chooses among the cores in $HOLDFAST_FUZZ_CORES. Each change has a word's number among those that
 * are not zero (4 bytes), a kind (1) and an operand (8). */
#include "fuzz.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "capture/attach/attach.h"
#include "linux/jobs.h"

enum {
    CORE_COUNT = 2,
    CHANGE_BYTES = 13,
    MAX_CHANGES = 64,
    HEAD_WORDS = 2048,
};

typedef struct {
    char path[32];
    char executable[4096];
    uint64_t *words;        /* the file at `path`, mapped */
    hf_u64_vector occupied; /* the numbers of the words that are not zero */
} core;

static void load_core(core *loaded, unsigned number)
{
    const char *directory = getenv("HOLDFAST_FUZZ_CORES");
    char path[4096];
    fuzz_require(directory);
    snprintf(path, sizeof path, "%s/%u.core", directory, number);
    snprintf(loaded->executable, sizeof loaded->executable, "%s/%u.exe", directory, number);

    hf_file *original;
    uint64_t size;
    size_t length;
    fuzz_require_ok(hf_file_open(path, &original));
    int descriptor = memfd_create("core", 0);
    fuzz_require(hf_file_size(original, &size) && ftruncate(descriptor, (off_t)size) == 0);
    snprintf(loaded->path, sizeof loaded->path, "/proc/self/fd/%d", descriptor);
    loaded->words = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    fuzz_require(loaded->words != MAP_FAILED);
    fuzz_require_ok(hf_file_read(original, loaded->words, size, &length));
    hf_file_close(original);

    for (uint64_t index = 0; index < length / sizeof *loaded->words; index++) {
        if (loaded->words[index])
            fuzz_require_ok(hf_vector_push(&loaded->occupied, index));
    }
}

/* The headers and the notes lie at the file's ends, and get one change in sixteen. */
static uint64_t *word_at(const core *chosen, uint32_t choice)
{
    size_t count = chosen->occupied.count;
    size_t index = choice % 16 ? choice / 16 : choice / 16 % HEAD_WORDS + count - HEAD_WORDS / 2;
    return &chosen->words[chosen->occupied.items[index % count]];
}

static uint64_t changed(const core *chosen, const uint64_t *word, unsigned kind, uint64_t operand)
{
    switch (kind % 6) {
    case 0:
        return operand;
    case 1:
        return *word ^ UINT64_C(1) << operand % 64;
    case 2:
        return *word + (uint64_t)(int8_t)operand * 8;
    case 3:
        return *word_at(chosen, (uint32_t)operand | 1);
    case 4:
        return word >= chosen->words + 8 ? word[-(ptrdiff_t)(operand % 8)] : 0;
    default:
        return (*word & ~UINT64_C(0xff)) | (operand & 0xff);
    }
}

/* What was written must be a sound recording. */
static void check_recording(const hf_buffer *recording)
{
    job_context context = {job_input_file(recording->bytes, recording->length)};
    fuzz_require_ok(job_run((job){"heap FILE"}, &context));
    job_context_deinit(&context);
}

void fuzz_core(uint8_t *bytes, size_t length)
{
    static core cores[CORE_COUNT];
    hf_cursor changes = hf_cursor_over(bytes, length, 0);
    unsigned number = hf_cursor_u8(&changes) % CORE_COUNT;
    core *chosen = &cores[number];
    if (!chosen->words)
        load_core(chosen, number);

    uint64_t *places[MAX_CHANGES];
    uint64_t originals[MAX_CHANGES];
    size_t count = 0;
    for (; count < MAX_CHANGES && hf_cursor_remaining(&changes) >= CHANGE_BYTES; count++) {
        places[count] = word_at(chosen, hf_cursor_u32(&changes));
        originals[count] = *places[count];
        unsigned kind = hf_cursor_u8(&changes);
        *places[count] = changed(chosen, places[count], kind, hf_cursor_u64(&changes));
    }

    hf_buffer recording = {0};
    hf_error *error = hf_snapshot_core(chosen->path, chosen->executable, true, &recording);
    if (count == 0)
        fuzz_require_ok(error);
    if (!error)
        check_recording(&recording);
    fuzz_accept(error, chosen->path);
    hf_buffer_deinit(&recording);
    while (count-- > 0)
        *places[count] = originals[count];
}

/* The limits of docs/limits.md. Each input is read by a child process with little memory and CPU time. */
#include "sample_files.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zstd.h>

#include "formats/fxt/records.h"
#include "formats/memtrace/packet.h"
#include "object/linux/own_symbols.h"
#include "recording/records.h"

/* AddressSanitizer reserves terabytes. */
#ifdef __SANITIZE_ADDRESS__
#define MEBIBYTES(count) RLIM_INFINITY
#define CAP_SECONDS 20
#else
#define MEBIBYTES(count) ((rlim_t)(count) << 20)
#define CAP_SECONDS 5
#endif

#define MEMTRACE_FIXTURE "tests/fixtures/memtrace/deep-recursion-4.14.ctf"

/* The child gets true. The parent gets false, once the child has exited with status 0. */
static bool in_capped_child(rlim_t bytes)
{
    pid_t child = fork();
    if (child == 0) {
        if (setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) ||
            setrlimit(RLIMIT_CPU, &(struct rlimit){CAP_SECONDS, CAP_SECONDS}))
            _exit(EXIT_FAILURE);
        return true;
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    return false;
}

static _Noreturn void exit_expecting(const char *said, const char *start, const char *part)
{
    bool is_right = strncmp(said, start, strlen(start)) == 0 && strstr(said, part);
    if (!is_right)
        fprintf(stderr, "expected \"%s\" about %s, got: %s\n", part, start, said);
    _exit(!is_right);
}

/* Frees the file. Without an error, it is the first warning that must name it and say `message`. */
static void assert_told(hf_buffer *file, const char *command, bool by_error, const char *message)
{
    assert_false(file->failed);
    job_context context = {job_input_file(file->bytes, file->length)};
    hf_buffer_deinit(file);
    if (!in_capped_child(MEBIBYTES(1024)))
        return;

    job work;
    snprintf(work.text, sizeof work.text, "%s FILE", command);
    hf_error *error = job_run(work, &context);
    if (error)
        exit_expecting(error->message, by_error ? context.input : "a warning", message);
    bool has_warned = !by_error && hf_warnings_count(&context.warnings);
    exit_expecting(has_warned ? hf_warnings_text(&context.warnings, 0) : "nothing", context.input, message);
}

static void repeat(hf_buffer *file, const void *bytes, size_t length, size_t times)
{
    for (; times > 0; times--)
        hf_buffer_append(file, bytes, length);
}

/* Little-endian. */
static void put(hf_buffer *file, uint64_t number, size_t length)
{
    hf_buffer_append(file, &number, length);
}

static void a_stream_that_unpacks_without_end_is_refused(void **state)
{
    (void)state;
    hf_buffer plain = {0};
    hf_buffer file = {0};
    char frame[4096];
    repeat(&plain, "main;f 1\n", 9, 100000);
    repeat(&file, frame, ZSTD_compress(frame, sizeof frame, plain.bytes, plain.length, 1), 20000);
    hf_buffer_deinit(&plain);
    assert_told(&file, "info", true, "unpacks to over 500 times its size");
}

static void a_stream_that_needs_a_huge_window_is_refused(void **state)
{
    (void)state;
    hf_buffer file = {0};
    put(&file, ZSTD_MAGICNUMBER, 4);
    put(&file, (28 - 10) << 3 << 8, 8);
    assert_told(&file, "info", true, "too much memory");
}

static void text_past_its_limits_is_refused(void **state)
{
    (void)state;
    hf_buffer file = {0};
    hf_buffer_append_text(&file, "main;f 1\n");
    repeat(&file, "long_name_______", 16, (17 << 20) / 16);
    assert_told(&file, "info", true, "line 2 is longer than 16 MiB");

    repeat(&file, "f;", 2, 1 << 16);
    hf_buffer_append_text(&file, "g 1\n");
    assert_told(&file, "top --cpu", true, "the stack at line 1 has over 65536 frames");

    hf_buffer_append_text(&file, "app 7 1.5: 1 cpu-clock:\n");
    repeat(&file, "\t55 f (/app)\n", 13, (1 << 16) + 1);
    assert_told(&file, "top --cpu", true, "has over 65536 frames");

    repeat(&file, "main;f 9000000000000000\n", 24, 2);
    assert_told(&file, "info", true, "add up to over 2^53");

    hf_buffer_append_text(&file, "JOB \"app\"\nBEGIN_SAMPLE 1\n");
    repeat(&file, "f\t9000000000000000\n", 19, 600);
    assert_told(&file, "info", true, "add up to over 2^62 bytes");
}

/* Frees the payload. */
static void add_chunk(hf_buffer *file, uint16_t type, uint64_t process, hf_buffer *payload)
{
    size_t start = file->length;
    repeat(file, "", 1, HF_CHUNK_HEADER_BYTES);
    hf_buffer_append(file, payload->bytes, payload->length);
    hf_chunk_seal(file->bytes + start,
                  (hf_chunk_header){.type = type, .process = process, .length = (uint32_t)payload->length});
    hf_buffer_deinit(payload);
}

static void add_process(hf_buffer *file, uint64_t process, double sample_rate)
{
    hf_buffer payload = {0};
    repeat(&payload, "", 1, 1 + 1 + 8 + 1 + 8);
    hf_buffer_append(&payload, &sample_rate, sizeof sample_rate);
    put(&payload, 64, 1 + 6);
    add_chunk(file, HF_CHUNK_PROCESS, process, &payload);
    add_chunk(file, HF_CHUNK_END, process, &payload);
}

static void add_allocation(hf_buffer *file, uint64_t process, uint64_t samples, uint64_t depth)
{
    hf_buffer payload = {0};
    const uint64_t fields[] = {1, HF_EVENT_MINOR, 1000, 1, samples, 0, depth};
    for (size_t index = 0; index < HF_COUNT(fields); index++)
        hf_buffer_varint(&payload, fields[index]);
    repeat(&payload, "", 1, depth);
    add_chunk(file, HF_CHUNK_ALLOCATION_EVENTS, process, &payload);
}

static void a_recording_past_its_limits_is_refused(void **state)
{
    (void)state;
    hf_buffer file = {0};
    add_process(&file, 1, 1e-9);
    add_allocation(&file, 1, 1000000000, 1);
    assert_told(&file, "top", true, "add up to over 2^62 bytes");

    add_process(&file, 1, 1);
    add_allocation(&file, 1, 1, HF_MAX_STACK_DEPTH + 1);
    assert_told(&file, "top", false, "lost some allocation events");

    for (uint64_t process = 0; process <= 1 << 20; process++)
        add_chunk(&file, HF_CHUNK_END, process, &(hf_buffer){0});
    assert_told(&file, "info", true, "over 1048576 processes");
}

static void processes_that_each_skip_many_definitions_are_refused(void **state)
{
    (void)state;
    hf_buffer file = {0};
    for (uint64_t process = 1; process < 5000; process++) {
        hf_buffer payload = {0};
        hf_buffer_varint(&payload, 1 << 16);
        hf_buffer_varint(&payload, 1 << 16);
        add_process(&file, process, 1);
        add_chunk(&file, HF_CHUNK_ALLOCATION_CODE, process, &payload);
        add_allocation(&file, process, 1, 1);
    }
    assert_told(&file, "top", true, "skips more definitions of code than it has bytes");
}

/* The fixture's description and locations. `header_out` is that of its first packet of events. */
static hf_buffer start_trace(hf_memtrace_header *header_out)
{
    hf_buffer file = file_contents(MEMTRACE_FIXTURE);
    size_t offset = 0;
    for (int packet = 0; packet < 3; packet++) {
        hf_cursor cursor = hf_cursor_over(file.bytes + offset, HF_MEMTRACE_HEADER_BYTES, 0);
        *header_out = hf_memtrace_header_read(&cursor);
        offset += header_out->size;
    }
    file.length = offset - header_out->size;
    return file;
}

/* A packet of one allocation, whose stack is `kept` frames of the last one and 256 for each run. */
static void add_packet(hf_buffer *file, hf_memtrace_header *header, uint64_t samples, uint32_t kept, uint16_t runs)
{
    const uint64_t fields[][2] = {
        {HF_MEMTRACE_MAGIC, 4},
        {(HF_MEMTRACE_HEADER_BYTES + 22 + 3 * (uint64_t)runs) * 8, 4},
        {header->first_time, 8},
        {header->last_time, 8},
        {0, 4},
        {header->version, 2},
        {header->pid, 8},
        {HF_MEMTRACE_NO_CHECK, 4},
        {0, 8},
        {header->first_id, 8},
        {header->first_id + 1, 8},
        {HF_MEMTRACE_ALLOCATION << HF_MEMTRACE_TIME_BITS | (header->first_time & HF_MEMTRACE_TIME_MASK), 4},
        {1, 1},
        {HF_MEMTRACE_I64_FOLLOWS, 1},
        {samples, 8},
        {0, 1},
        {HF_MEMTRACE_I32_FOLLOWS, 1},
        {kept, 4},
        {runs, 2},
    };
    for (size_t index = 0; index < HF_COUNT(fields); index++)
        put(file, fields[index][0], fields[index][1]);
    repeat(file, (uint8_t[]){HF_MEMTRACE_TAG_RUN, 0, 255}, 3, runs);
    header->first_id++;
}

static void a_memtrace_file_past_its_limits_is_refused(void **state)
{
    (void)state;
    hf_memtrace_header header;
    hf_buffer file = start_trace(&header);
    for (uint32_t packet = 0; packet < 3; packet++)
        add_packet(&file, &header, 1, packet * 6000 * 256, 6000);
    assert_told(&file, "top", false, "a stack is over four million calls deep");

    file = start_trace(&header);
    for (int packet = 0; packet < 40; packet++)
        add_packet(&file, &header, UINT64_C(1) << 44, 0, 0);
    assert_told(&file, "top", true, "add up to over 2^62 bytes");
}

static void a_timeline_past_its_limits_is_refused(void **state)
{
    (void)state;
    hf_buffer file = {0};
    put(&file, HF_FXT_MAGIC, 8);
    for (uint64_t thread = 0; thread <= 1 << 16; thread++)
        hf_buffer_append(&file, (uint64_t[]){0x44, 1, 1, thread}, 32);
    assert_told(&file, "info", true, "over 65536 threads");

    hf_buffer packet = file_contents("tests/fixtures/timeline/lwt-probe.ctf");
    hf_store_u32(packet.bytes + 20, 32 * 8);
    hf_store_u32(packet.bytes + 26, 32 * 8);
    repeat(&file, packet.bytes, 32, (1 << 16) + 1);
    hf_buffer_deinit(&packet);
    assert_told(&file, "info", true, "over 65536 packets");
}

/* Its header declares the two types of event that these tests use. */
static hf_buffer start_eventlog(void)
{
    static const char header[] = "hdrbhetb"
                                 "etb\0\0\0\0\4\0\0\0\0\0\0\0\0ete\0"
                                 "etb\0\0\x12\0\x0e\0\0\0\0\0\0\0\0ete\0"
                                 "hetehdredatb";
    hf_buffer file = {0};
    hf_buffer_append(&file, header, sizeof header - 1);
    return file;
}

static void an_eventlog_past_its_limits_is_refused(void **state)
{
    (void)state;
    hf_buffer file = start_eventlog();
    hf_buffer_append(&file, (uint8_t[24]){[1] = 18, [13] = 24, [22] = 1024 >> 8}, 24);
    assert_told(&file, "info", true, "capability 1024, and at most 1024");
}

static void a_large_thread_number_takes_no_memory(void **state)
{
    (void)state;
    hf_buffer file = start_eventlog();
    hf_buffer_append(&file, (uint8_t[16]){[10] = 3, [11] = 0xff, [14] = 0xff, [15] = 0xff}, 16);
    job_context context = {job_input_file(file.bytes, file.length)};
    hf_buffer_deinit(&file);
    if (!in_capped_child(MEBIBYTES(60)))
        return;
    hf_error *error = job_run((job){"info FILE --json"}, &context);
    exit_expecting(error ? error->message : hf_buffer_text(&context.printed), "{", "\"tasks\":1,");
}

static void symbols_that_share_a_long_name_are_refused(void **state)
{
    (void)state;
    static struct {
        Elf64_Ehdr header;
        Elf64_Shdr sections[2];
        Elf64_Sym symbols[20000];
        char names[500000];
    } file;
    file.header = (Elf64_Ehdr){.e_ident = ELFMAG, .e_shoff = sizeof file.header, .e_shnum = 2};
    size_t offset = sizeof file.header + sizeof file.sections;
    file.sections[0] = (Elf64_Shdr){.sh_offset = offset + sizeof file.symbols, .sh_size = sizeof file.names};
    file.sections[1] = (Elf64_Shdr){.sh_type = SHT_SYMTAB, .sh_offset = offset, .sh_size = sizeof file.symbols};
    for (size_t index = 0; index < HF_COUNT(file.symbols); index++)
        file.symbols[index] = (Elf64_Sym){.st_name = 1, .st_shndx = 1};
    memset(file.names, 'a', sizeof file.names);
    if (!in_capped_child(MEBIBYTES(1024)))
        return;
    hf_elf_file executable = hf_elf_file_over((hf_slice){(const char *)&file, sizeof file});
    hf_symbols symbols = {0};
    hf_error *error = hf_symbols_add_stored(&symbols, executable, 0);
    hf_symbols_deinit(&symbols);
    if (hf_symbols_add(&symbols, "again", 5, 0, 0))
        _exit(EXIT_FAILURE);
    exit_expecting(error ? error->message : "nothing", "the program's symbols", "over 256 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_thread_number_takes_no_memory), /* first, while this process is small */
        cmocka_unit_test(a_stream_that_unpacks_without_end_is_refused),
        cmocka_unit_test(a_stream_that_needs_a_huge_window_is_refused),
        cmocka_unit_test(text_past_its_limits_is_refused),
        cmocka_unit_test(a_recording_past_its_limits_is_refused),
        cmocka_unit_test(processes_that_each_skip_many_definitions_are_refused),
        cmocka_unit_test(a_memtrace_file_past_its_limits_is_refused),
        cmocka_unit_test(a_timeline_past_its_limits_is_refused),
        cmocka_unit_test(an_eventlog_past_its_limits_is_refused),
        cmocka_unit_test(symbols_that_share_a_long_name_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

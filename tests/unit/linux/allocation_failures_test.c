/* Every job, with an allocation failing. It must give its whole result, or an error and no output.
 *
 * Failing each allocation in turn would take the square of their number. So a first run notes those that are made from
 * a chain of calls that no run has shown before, and each of these then fails in a run of its own. */
#include "sample_files.h"

#include <execinfo.h>
#include <stdlib.h>

#include "base/memory.h"
#include "formats/unpack.h"
#include "render/json.h"

/* A sanitized build has a frame of its own, and makes no tail calls. */
#ifdef __SANITIZE_ADDRESS__
#define CHAIN_FRAMES 8
#else
#define CHAIN_FRAMES 6
#endif

enum {
    CHAIN_BITS = 22,
    MAX_NEW_CHAINS = 4096,
    LARGEST_FILE_BYTES = 40000,
    LARGEST_SOAKED_FILE_BYTES = 50000,
};

static struct {
    uint64_t count;
    uint64_t failing; /* 0 in the first run */
    uint64_t new_chains[MAX_NEW_CHAINS];
    size_t new_chain_count;
    bool is_chain_seen[1 << CHAIN_BITS];
} allocations;

static size_t failures_injected;
static const char *index_to_remove; /* before each attempt; may be NULL */

static bool should_fail(void)
{
    allocations.count++;
    if (allocations.failing)
        return allocations.count == allocations.failing;

    /* Distances between addresses are the same in every run. */
    void *frames[CHAIN_FRAMES];
    uint64_t hash = 0;
    for (int depth = backtrace(frames, CHAIN_FRAMES); depth-- > 0;) {
        uintptr_t distance = (uintptr_t)frames[depth] - (uintptr_t)should_fail + INT32_MAX;
        hash += distance <= UINT32_MAX ? distance : 0;
        hash = unit_random(&hash);
    }
    bool *is_seen = &allocations.is_chain_seen[hash >> (64 - CHAIN_BITS)];
    if (!*is_seen && allocations.new_chain_count < MAX_NEW_CHAINS) {
        *is_seen = true;
        allocations.new_chains[allocations.new_chain_count++] = allocations.count;
    }
    return false;
}

static void *allocate_for_json(size_t bytes)
{
    return hf_reallocate(NULL, 1, bytes);
}

/* `result` gets all that the job printed and wrote. */
static hf_error *attempt(const job *work, const char *input, uint64_t failing, hf_buffer *result)
{
    job_context context = {input, fresh_output_path()};
    if (index_to_remove)
        hf_scratch_directory_remove(index_to_remove);
    allocations.count = 0;
    allocations.failing = failing;
    hf_allocation_should_fail = should_fail;
    hf_error *error = job_run(*work, &context);
    hf_allocation_should_fail = NULL;

    result->length = 0;
    hf_buffer_append(result, context.printed.bytes, error ? 0 : context.printed.length);
    describe_outputs(result);
    job_context_deinit(&context);
    return error;
}

static void fail_allocations(const char *name, const char *input, const job *work)
{
    hf_buffer expected = {0};
    hf_buffer result = {0};
    allocations.new_chain_count = 0;
    hf_error *refusal = attempt(work, input, 0, &expected);
    for (size_t index = 0; index < allocations.new_chain_count; index++, failures_injected++) {
        hf_error *error = attempt(work, input, allocations.new_chains[index], &result);
        bool is_right = !refusal && (are_equal(&result, &expected) || strstr(hf_buffer_text(&result), "were left out"));
        if (error)
            is_right =
                result.length == 0 && (strstr(error->message, "memory") || (refusal && error->kind == refusal->kind));
        if (!is_right)
            fail_msg("%s, %s: failing allocation %d gave: %s", name, work->text, (int)allocations.failing,
                     error ? error->message : "another result");
        hf_error_destroy(error);
    }
    hf_error_destroy(refusal);
    hf_buffer_deinit(&expected);
    hf_buffer_deinit(&result);
}

static void fail_allocations_in_file(const char *name, hf_slice bytes)
{
    static job_list jobs;
    if (bytes.length > (unit_is_soaking() ? LARGEST_SOAKED_FILE_BYTES : LARGEST_FILE_BYTES))
        return;
    const char *input = job_input_file(bytes.text, bytes.length);
    jobs_for_file(input, &jobs);
    /* Its contents come next, unless they are large. */
    if (!unit_is_soaking() && hf_is_compressed((const uint8_t *)bytes.text, bytes.length))
        jobs.count = 1;
    for (size_t index = 0; index < jobs.count; index++) {
        /* A page takes long to make. It also parses JSON, and jansson's parser ignores some failures. */
        bool is_page = strstr(jobs.items[index].text, "--to html");
        json_set_alloc_funcs(is_page ? malloc : allocate_for_json, free);
        if (!is_page || strstr(name, "lwt-probe"))
            fail_allocations(name, input, &jobs.items[index]);
    }
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    each_sample_file(fail_allocations_in_file);
    print_message("made %zu allocations fail\n", failures_injected);
    assert_true(failures_injected > 1000);
}

static void so_may_any_while_the_index_is_written_or_read(void **state)
{
    (void)state;
    static const job jobs[] = {{"heap FILE"}, {"heap FILE --tree --json"}, {"inspect FILE Shop[0] --json"}};
    hf_buffer cache = {0};
    hf_buffer index = {0};
    assert_ok(hf_scratch_directory_create(&cache));
    assert_true(hf_environment_set("XDG_CACHE_HOME", hf_buffer_text(&cache)) &&
                hf_environment_set("HOLDFAST_INDEX", "1GB") && hf_environment_set("HOLDFAST_INDEX_BLOCKS", "0") &&
                hf_cache_directory("index", &index));
    json_set_alloc_funcs(malloc, free);
    failures_injected = 0;
    memset(allocations.is_chain_seen, 0, sizeof allocations.is_chain_seen);
    for (size_t step = 0; step < 2 * HF_COUNT(jobs); step++) {
        index_to_remove = step < HF_COUNT(jobs) ? hf_buffer_text(&index) : NULL;
        fail_allocations("shop", "tests/fixtures/heap/shop.holdfast", &jobs[step % HF_COUNT(jobs)]);
    }
    print_message("made %zu allocations fail\n", failures_injected);
    assert_true(failures_injected > 100);

    hf_scratch_directory_remove(hf_buffer_text(&index));
    index.length -= strlen("/index");
    hf_directory_remove(hf_buffer_text(&index));
    hf_directory_remove(hf_buffer_text(&cache));
    hf_buffer_deinit(&index);
    hf_buffer_deinit(&cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(so_may_any_while_the_index_is_written_or_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

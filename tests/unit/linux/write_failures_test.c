/* Outputs are whole or absent. The limit on the size of files stands in for a full disk. */
#include "sample_files.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const inputs[] = {"tests/fuzz/seeds/holdfast/everything.holdfast",
                                     "tests/fuzz/seeds/holdfast/snapshots.holdfast"};

static hf_error *run_with_room(const job *work, job_context *context, size_t bytes)
{
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max}), 0);
    hf_error *error = job_run(*work, context);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    return error;
}

static void assert_outputs(const hf_buffer *expected)
{
    hf_buffer found = {0};
    describe_outputs(&found);
    assert_true(are_equal(&found, expected));
    hf_buffer_deinit(&found);
}

static void assert_no_room(hf_error *error, const job_context *context)
{
    assert_true(error && strstr(error->message, context->output));
    assert_error(error, HF_ERROR_SYSTEM, "File too large");
}

/* False if the export has nothing to say of this input. */
static bool fail_export(const job *work, job_context *context)
{
    hf_buffer whole = {0};
    context->output = fresh_output_path();
    hf_error *error = job_run(*work, context);
    describe_outputs(&whole);
    if (error) {
        assert_int_equal(whole.length, 0);
        hf_error_destroy(error);
        return false;
    }

    error = run_with_room(work, context, whole.length / 4);
    if (strstr(work->text, "--to holdfast"))
        assert_error(error, HF_ERROR_USAGE, "would replace a recording");
    else
        assert_no_room(error, context);
    assert_outputs(&whole);
    hf_buffer_deinit(&whole);
    fresh_output_path();
    assert_no_room(run_with_room(work, context, 1), context);
    assert_outputs(&(hf_buffer){0});
    return true;
}

static void a_failed_export_leaves_what_was_there(void **state)
{
    (void)state;
    static job_list jobs;
    size_t exports = 0;
    for (size_t input = 0; input < HF_COUNT(inputs); input++) {
        job_context context = {inputs[input]};
        jobs_for_file(context.input, &jobs);
        for (const job *work = jobs.items; work < jobs.items + jobs.count; work++) {
            if (strstr(work->text, "OUT"))
                exports += fail_export(work, &context);
        }
        job_context_deinit(&context);
    }
    assert_true(exports >= 4);
}

static void an_export_that_does_not_reach_the_disk_is_absent(void **state)
{
    (void)state;
    job_context context = {inputs[0], fresh_output_path()};
    job_fsync_error = ENOSPC;
    hf_error *error = job_run((job){"export FILE --to ctf -o OUT"}, &context);
    job_fsync_error = 0;
    assert_error(error, HF_ERROR_SYSTEM, "No space left");
    assert_outputs(&(hf_buffer){0});
    job_context_deinit(&context);
}

static void a_failure_to_print_is_an_error(void **state)
{
    (void)state;
    job_context context = {inputs[0]};
    signal(SIGXFSZ, SIG_IGN);
    assert_error(run_with_room(&(job){"top FILE"}, &context, 10), HF_ERROR_SYSTEM, "standard output: cannot write");
    assert_error(run_with_room(&(job){"info FILE --json"}, &context, 10), HF_ERROR_SYSTEM, "standard output: cannot");
    job_context_deinit(&context);
}

static void a_lack_of_scratch_space_is_an_error(void **state)
{
    (void)state;
    job_context context = {"tests/fixtures/ghc/leak-hT.eventlog.gz"};
    signal(SIGXFSZ, SIG_DFL);
    assert_error(run_with_room(&(job){"info FILE"}, &context, 5000), HF_ERROR_SYSTEM,
                 "leak-hT.eventlog.gz: no scratch space");
    job_context_deinit(&context);
}

static _Noreturn void die_while_writing(const char *path, int signal_number)
{
    hf_file *files[3];
    signal(signal_number, SIG_DFL);
    for (size_t index = 0; index < HF_COUNT(files); index++) {
        if (hf_file_create(path, &files[index]) || hf_file_write(files[index], "half", 4))
            _exit(EXIT_FAILURE);
    }
    hf_file_close(files[1]);
    raise(signal_number);
    _exit(EXIT_FAILURE);
}

static void a_signal_leaves_no_unfinished_file(void **state)
{
    (void)state;
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t index = 0; index < HF_COUNT(signals); index++) {
        const char *path = fresh_output_path();
        pid_t child = fork();
        if (child == 0)
            die_while_writing(path, signals[index]);
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == signals[index]);
        assert_outputs(&(hf_buffer){0});
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_export_leaves_what_was_there),
        cmocka_unit_test(an_export_that_does_not_reach_the_disk_is_absent),
        cmocka_unit_test(a_failure_to_print_is_an_error),
        cmocka_unit_test(a_lack_of_scratch_space_is_an_error),
        cmocka_unit_test(a_signal_leaves_no_unfinished_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "fuzz.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/memory.h"

/* libFuzzer's own limit is on the wall clock, which a busy machine would run out. */
enum {
    MAX_CPU_SECONDS = 10
};

int LLVMFuzzerInitialize(const int *argument_count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static const struct {
    const char *name;
    void (*run)(uint8_t *bytes, size_t length);
} targets[] = {
    {"control", fuzz_control}, {"bytecode", fuzz_bytecode}, {"core", fuzz_core},
    {"elf", fuzz_elf},         {"pdb", fuzz_pdb},           {"macho", fuzz_macho},
    {"pe", fuzz_pe},           {"queries", fuzz_queries},   {"unpack", fuzz_unpack},
};

static const hf_format *chosen_format;
static void (*chosen_target)(uint8_t *bytes, size_t length);
bool fuzz_every_job;

void fuzz_fail(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fputs("FINDING: ", stderr);
    vfprintf(stderr, format, values);
    fputs("\n", stderr);
    va_end(values);
    abort();
}

void fuzz_require_ok(hf_error *error)
{
    if (error)
        fuzz_fail("%s", error->message);
}

void fuzz_accept(hf_error *error, const char *name)
{
    if (!error)
        return;
    if (error->kind == HF_ERROR_MEMORY || error->kind == HF_ERROR_SYSTEM)
        fuzz_fail("the error does not blame the file: %s", error->message);
    if (name && error->kind != HF_ERROR_USAGE && !strstr(error->message, name))
        fuzz_fail("the error does not name the file: %s", error->message);
    hf_error_destroy(error);
}

static void run_format(uint8_t *bytes, size_t length)
{
    fuzz_format(chosen_format, bytes, length);
}

static void choose_target(const char *name)
{
    for (const hf_format *const *format = hf_formats; *format; format++) {
        if (strcmp((*format)->name, name) == 0) {
            chosen_format = *format;
            chosen_target = run_format;
        }
    }
    for (size_t index = 0; index < HF_COUNT(targets); index++) {
        if (strcmp(targets[index].name, name) == 0)
            chosen_target = targets[index].run;
    }
}

static _Noreturn void list_targets(void)
{
    for (const hf_format *const *format = hf_formats; *format; format++)
        puts((*format)->name);
    for (size_t index = 0; index < HF_COUNT(targets); index++)
        puts(targets[index].name);
    exit(EXIT_SUCCESS);
}

static void end_slow_input(int signal_number)
{
    static const char message[] = "FINDING: the input took too much CPU time\n";
    (void)signal_number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    abort();
}

/* libFuzzer leaves flags with two dashes alone. */
int LLVMFuzzerInitialize(const int *argument_count, char ***arguments)
{
    static const char target_flag[] = "--target=";
    for (int index = 1; index < *argument_count; index++) {
        const char *argument = (*arguments)[index];
        if (strcmp(argument, "--list") == 0)
            list_targets();
        if (strncmp(argument, target_flag, strlen(target_flag)) == 0)
            choose_target(argument + strlen(target_flag));
        fuzz_every_job |= strcmp(argument, "--every-job") == 0;
    }
    if (!chosen_target)
        fuzz_fail("give --target=NAME; --list prints the names");
    signal(SIGPROF, end_slow_input);
    return 0;
}

/* A target gets a copy, which it may change. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    uint8_t *copy = hf_allocate(length, 1);
    fuzz_require(copy);
    memcpy(copy, bytes, length);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = MAX_CPU_SECONDS}, NULL);
    chosen_target(copy, length);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    hf_free(copy);
    return 0;
}

#include "ocaml/ring_file.h"

#include <errno.h>
#include <stdio.h>

#include "base/system.h"

#ifdef HF_USES_LINUX
#include <sys/syscall.h>
#include <unistd.h>
#endif

#include "core/confinement.h"
#include "core/session.h"
#include "ocaml/host.h"
#include "recording/options.h"

enum {
    /* The rings of the default size take 68 MB, and are mapped twice. */
    NEEDED_BYTES = 160 << 20
};

#ifdef HF_USES_LINUX

static int create_memory_file(void)
{
    const unsigned close_on_exec = 1;
    return (int)syscall(SYS_memfd_create, "runtime events", close_on_exec);
}

static void attempt_memory_file(void *unused)
{
    (void)unused;
    create_memory_file();
}

static bool link_to_memory(const char *path)
{
    static hf_call_verdict verdict;
    static hf_handle memory;
    hf_handle_close(&memory);
    int descriptor = hf_system_call_is_safe(&verdict, attempt_memory_file) ? create_memory_file() : -1;
    if (descriptor < 0)
        return false;

    char target[40];
    snprintf(target, sizeof target, "/proc/self/fd/%d", descriptor);
    const char *cause = hf_handle_open(target, HF_ACCESS_WRITE, &memory);
    close(descriptor);
    snprintf(target, sizeof target, "/proc/self/fd/%d", (int)memory.number);
    return !cause && symlink(target, path) == 0;
}

#else

static bool link_to_memory(const char *path)
{
    (void)path;
    return false;
}

#endif

static bool create_file(const char *path)
{
    hf_handle file = {0};
    bool is_created = !hf_handle_open(path, HF_ACCESS_CREATE, &file);
    hf_handle_close(&file);
    return is_created;
}

/* The runtime reads the variable only in its initialisation, which is harmless to repeat. */
static bool prepare_in(const char *directory)
{
    if (!directory || !directory[0])
        return false;
    hf_buffer path = {0};
    hf_buffer_printf(&path, "%s/%.0f.events", directory, (double)hf_process_id());
    hf_path_remove(hf_buffer_text(&path));
    bool is_ready = link_to_memory(hf_buffer_text(&path)) || create_file(hf_buffer_text(&path));
    hf_buffer_deinit(&path);
    if (!is_ready)
        return false;
    hf_environment_set(HF_RINGS_DIRECTORY_VARIABLE, directory);
    hf_host.events.initialise();
    hf_environment_set(HF_RINGS_DIRECTORY_VARIABLE, NULL);
    return true;
}

static bool prepare_beside_recording(void)
{
    const char *recording = hf_output_path(hf_session_output());
    size_t length = hf_output_state_of(recording) == HF_OUTPUT_FILLED_FILE ? strlen(recording) : 0;
    while (length > 0 && !strchr("/\\", recording[length - 1]))
        length--;
    hf_buffer directory = {0};
    hf_buffer_append(&directory, recording, length);
    bool is_ready = prepare_in(hf_buffer_text(&directory));
    hf_buffer_deinit(&directory);
    return is_ready;
}

static bool has_address_space(void)
{
    if (hf_process_limit(HF_LIMIT_ADDRESS_SPACE) == UINT64_MAX)
        return true;
    void *room = hf_platform_shared_memory(NEEDED_BYTES);
    hf_platform_free_shared_memory(room, NEEDED_BYTES);
    return room != NULL;
}

/* A daemon outlives the scratch directory of `holdfast run`, and a worker may have given up the right to use it. */
const char *hf_ring_file_prepare(void)
{
    if (hf_process_limit(HF_LIMIT_FILE_SIZE) < NEEDED_BYTES || !has_address_space())
        return "this process's limits leave no room for them";
    int program_errno = errno;
    bool is_ready = prepare_in(hf_recorder_variable(HF_VARIABLE_SCRATCH)) || prepare_beside_recording() ||
                    prepare_in(hf_environment("TMPDIR")) || prepare_in("/tmp") || prepare_in("/dev/shm");
    errno = program_errno;
    return is_ready ? NULL : "this process can write to no directory";
}

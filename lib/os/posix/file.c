#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "os/posix/descriptor.h"

struct hf_file {
    int descriptor;
    char *name;       /* for messages */
    hf_buffer target; /* what a commit replaces */
    hf_buffer draft;  /* where the bytes are until then; empty if they go straight to the target */
    hf_file *volatile next_pending;
};

/* The files whose drafts are removed if a signal ends the command. */
static hf_file *volatile pending_files;

static void remove_drafts_and_die(int signal_number)
{
    for (const hf_file *file = pending_files; file; file = file->next_pending)
        unlink((const char *)file->draft.bytes);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void guard_draft(hf_file *file)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU};
    file->next_pending = pending_files;
    pending_files = file;
    for (size_t index = 0; index < HF_COUNT(fatal); index++) {
        struct sigaction current;
        if (sigaction(fatal[index], NULL, &current) == 0 && current.sa_handler == SIG_DFL)
            signal(fatal[index], remove_drafts_and_die);
    }
}

static hf_error *file_start(const char *name, hf_error *(*open_it)(hf_file *, const char *), const char *path,
                            hf_file **file_out)
{
    hf_file *file = hf_new(hf_file);
    if (!file)
        return &hf_out_of_memory;

    file->descriptor = -1;
    file->name = hf_duplicate(name, strlen(name));
    hf_error *error = file->name ? open_it(file, path) : &hf_out_of_memory;
    if (error) {
        hf_file_close(file);
        return error;
    }
    *file_out = file;
    return NULL;
}

static hf_error *open_for_reading(hf_file *file, const char *path)
{
    bool standard = strcmp(path, "-") == 0;
    file->descriptor = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0)
        return hf_errno_error(file->name, "cannot open it");
    if (S_ISDIR(status.st_mode))
        return hf_error_create(HF_ERROR_SYSTEM, "%s: it is a directory, not a file", file->name);
    return NULL;
}

hf_error *hf_file_open(const char *path, hf_file **file_out)
{
    return file_start(strcmp(path, "-") == 0 ? "standard input" : path, open_for_reading, path, file_out);
}

/* Creates a file whose name starts with `prefix`, and leaves the name in `file->draft`. */
static hf_error *open_draft(hf_file *file, const char *prefix, const char *infix)
{
    hf_buffer path = {0};
    hf_buffer_printf(&path, "%s%sXXXXXX", prefix, infix);
    if (path.failed)
        return &hf_out_of_memory;

    file->descriptor = mkstemp((char *)path.bytes);
    if (file->descriptor < 0) {
        hf_error *error = hf_errno_error(file->name, "cannot create a file");
        hf_buffer_deinit(&path);
        return error;
    }
    fcntl(file->descriptor, F_SETFD, FD_CLOEXEC);
    file->draft = path;

    /* Past the file size limit, a write then fails like any other. */
    signal(SIGXFSZ, SIG_IGN);
    return NULL;
}

static void forget_draft(hf_file *file)
{
    hf_file *volatile *link = &pending_files;
    while (*link && *link != file)
        link = &(*link)->next_pending;
    if (*link)
        *link = file->next_pending;
    hf_buffer_deinit(&file->draft);
}

static void remove_draft(hf_file *file)
{
    if (file->draft.length)
        unlink((const char *)file->draft.bytes);
    forget_draft(file);
}

static hf_error *open_scratch(hf_file *file, const char *directory)
{
    HF_TRY(open_draft(file, directory, "/holdfast-"));
    remove_draft(file);
    return NULL;
}

hf_error *hf_file_open_scratch(hf_file **file_out)
{
    const char *directory = getenv("TMPDIR");
    if (!directory || !*directory)
        directory = "/tmp";
    return hf_error_prefix(file_start(directory, open_scratch, directory, file_out), "no scratch space (set TMPDIR)");
}

static hf_error *open_for_writing(hf_file *file, const char *path)
{
    struct stat status;
    bool standard = strcmp(path, "-") == 0;
    bool exists = !standard && stat(path, &status) == 0;
    if (standard || (exists && !S_ISREG(status.st_mode))) {
        file->descriptor = standard ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3) : open(path, O_WRONLY | O_CLOEXEC);
        return file->descriptor < 0 ? hf_errno_error(file->name, "cannot write to it") : NULL;
    }
    if (exists && access(path, W_OK) != 0)
        return hf_errno_error(file->name, "cannot write to it");

    /* A link is written through, not replaced. */
    if (exists)
        HF_TRY(hf_path_resolve(path, &file->target));
    else
        hf_buffer_append_text(&file->target, path);
    const char *target = hf_buffer_text(&file->target);
    HF_TRY(hf_buffer_error(&file->target));
    HF_TRY(open_draft(file, target, ".part-"));
    guard_draft(file);

    mode_t mask = umask(0);
    umask(mask);
    fchmod(file->descriptor, exists ? status.st_mode & 0777 : 0666 & ~mask);
    return NULL;
}

hf_error *hf_file_create(const char *path, hf_file **file_out)
{
    return file_start(strcmp(path, "-") == 0 ? "standard output" : path, open_for_writing, path, file_out);
}

hf_error *hf_file_commit(hf_file *file)
{
    /* Otherwise a power cut after the renaming could leave an empty file. EINVAL says that there is no such step. */
    if (file->draft.length && fsync(file->descriptor) != 0 && errno != EINVAL)
        return hf_errno_error(file->name, "cannot write to it");
    int closed = close(file->descriptor);
    file->descriptor = -1;
    if (closed != 0)
        return hf_errno_error(file->name, "cannot write to it");
    if (file->draft.length && rename((const char *)file->draft.bytes, (const char *)file->target.bytes) != 0)
        return hf_errno_error(file->name, "cannot put it in place");
    forget_draft(file);
    return NULL;
}

void hf_file_close(hf_file *file)
{
    if (!file)
        return;
    if (file->descriptor >= 0)
        close(file->descriptor);
    remove_draft(file);
    hf_buffer_deinit(&file->target);
    hf_free(file->name);
    hf_free(file);
}

bool hf_file_size(hf_file *file, uint64_t *size_out)
{
    struct stat status;
    if (fstat(file->descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    *size_out = (uint64_t)status.st_size;
    return true;
}

/* `offset` is NULL to read from the current position. */
static hf_error *read_fully(hf_file *file, const uint64_t *offset, char *bytes, size_t length, size_t *read_out)
{
    size_t done = 0;
    while (done < length) {
        size_t wanted = HF_MIN(length - done, (size_t)INT_MAX);
        ssize_t count = offset ? pread(file->descriptor, bytes + done, wanted, (off_t)(*offset + done))
                               : read(file->descriptor, bytes + done, wanted);
        if (count == 0)
            break;
        if (count > 0)
            done += (size_t)count;
        else if (!hf_descriptor_retry(file->descriptor, false))
            return hf_errno_error(file->name, "cannot read it");
    }
    *read_out = done;
    return NULL;
}

hf_error *hf_file_read(hf_file *file, void *bytes, size_t length, size_t *read_out)
{
    return read_fully(file, NULL, bytes, length, read_out);
}

hf_error *hf_file_read_at(hf_file *file, uint64_t offset, void *bytes, size_t length, size_t *read_out)
{
    return read_fully(file, &offset, bytes, length, read_out);
}

hf_error *hf_file_write(hf_file *file, const void *bytes, size_t length)
{
    return hf_descriptor_write(file->descriptor, file->name, bytes, length);
}

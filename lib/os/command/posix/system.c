#include "os/command/draft.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static void remove_drafts_and_die(int signal_number)
{
    for (const hf_file *file = hf_drafts; file; file = file->next_draft)
        unlink((const char *)file->draft.bytes);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

const char *hf_draft_guard(hf_file *file)
{
    /* Past the file size limit, a write then fails like any other. */
    signal(SIGXFSZ, SIG_IGN);
    if (file->target.length == 0) {
        unlink(hf_buffer_text(&file->draft));
        return NULL;
    }

    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU};
    for (size_t index = 0; index < HF_COUNT(fatal); index++) {
        struct sigaction current;
        if (sigaction(fatal[index], NULL, &current) == 0 && current.sa_handler == SIG_DFL)
            signal(fatal[index], remove_drafts_and_die);
    }

    if (file->is_cached)
        return NULL;

    struct stat status;
    mode_t mask = umask(0);
    umask(mask);
    bool replaces = stat(hf_buffer_text(&file->target), &status) == 0;
    fchmod((int)file->handle.number, replaces ? status.st_mode & 0777 : 0666 & ~mask);
    return NULL;
}

/* EINVAL says that the file system has no such step. */
const char *hf_draft_keep(hf_file *file)
{
    return file->is_cached || fsync((int)file->handle.number) == 0 || errno == EINVAL ? NULL : strerror(errno);
}

const char *hf_temporary_directory(hf_buffer *path)
{
    const char *directory = getenv("TMPDIR");
    hf_buffer_append_text(path, directory && *directory ? directory : "/tmp");
    return "TMPDIR";
}

hf_error *hf_scratch_directory_create(hf_buffer *path)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || parent[0] != '/' || hf_path_kind_of(parent) != HF_PATH_DIRECTORY)
        parent = "/tmp";
    hf_buffer_printf(path, "%s/holdfast-XXXXXX", parent);
    hf_buffer_text(path);
    HF_TRY(hf_buffer_error(path));
    if (mkdtemp((char *)path->bytes))
        return NULL;
    return hf_error_create(HF_ERROR_SYSTEM, "cannot make a directory in %s: %s; set TMPDIR to another place", parent,
                           strerror(errno));
}

hf_error *hf_path_resolve(const char *path, hf_buffer *resolved)
{
    char absolute[PATH_MAX];
    if (!realpath(path, absolute))
        return hf_system_error(path, "cannot find it", strerror(errno));
    hf_buffer_append_text(resolved, absolute);
    return hf_buffer_error(resolved);
}

hf_error *hf_directory_create(const char *path)
{
    return mkdir(path, 0777) == 0 ? NULL : hf_system_error(path, "cannot create the directory", strerror(errno));
}

void hf_directory_remove(const char *path)
{
    rmdir(path);
}

hf_error *hf_directory_list(const char *path, hf_error *(*visit)(void *context, const char *name), void *context)
{
    DIR *directory = opendir(path);
    if (!directory)
        return hf_system_error(path, "cannot list it", strerror(errno));

    hf_error *error = NULL;
    for (const struct dirent *entry; !error && (entry = readdir(directory));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            error = visit(context, entry->d_name);
    }
    closedir(directory);
    return error;
}

unsigned hf_terminal_columns(hf_stream stream)
{
    struct winsize size;
    int descriptor = (int)hf_standard_handle(stream).number;
    if (!isatty(descriptor))
        return 0;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): other systems replace the arguments. */
void hf_os_start(int *argument_count, char ***arguments)
{
    (void)argument_count;
    (void)arguments;
}

hf_error *hf_random_bytes(void *bytes, size_t length)
{
    hf_file *file;
    HF_TRY(hf_file_open("/dev/urandom", &file));
    size_t count = 0;
    hf_error *error = hf_file_read(file, bytes, length, &count);
    hf_file_close(file);
    if (!error && count < length)
        return hf_error_create(HF_ERROR_SYSTEM, "/dev/urandom: it gave too few bytes");
    return error;
}

#define _XOPEN_SOURCE 700

#include "capture/launch/posix/preload.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arch/processor.h"
#include "os/os.h"
#include "recording/notice.h"

#define LINK_INSTEAD "link it with the holdfast library"

#if defined(__linux__) && defined(HF_ARCH_IS_KNOWN)

#include "arch/linux/threads.h"
#include "object/linux/elf_file.h"

static hf_error *find_library(const char *name, hf_buffer *path)
{
    static const char *const places[] = {"", "/../lib/holdfast"};
    hf_buffer_append_text(path, hf_own_identity().executable);
    const char *last_slash = strrchr(hf_buffer_text(path), '/');
    size_t directory_length = last_slash ? (size_t)(last_slash - hf_buffer_text(path)) : 0;
    for (size_t index = 0; index < HF_COUNT(places); index++) {
        path->length = directory_length;
        hf_buffer_printf(path, "%s/%s", places[index], name);
        if (hf_path_kind_of(hf_buffer_text(path)) == HF_PATH_FILE)
            return NULL;
    }
    HF_TRY(hf_buffer_error(path));
    return hf_error_create(HF_ERROR_SYSTEM, "%s is missing; install holdfast again", hf_buffer_text(path));
}

/* The dynamic linker splits its list at spaces and colons, and has no way to quote them. */
static hf_error *make_listable(const char *name, hf_buffer *path, const char *scratch)
{
    if (!strpbrk(hf_buffer_text(path), " :"))
        return NULL;

    hf_buffer link = {0};
    hf_buffer_printf(&link, "%s/%s", scratch, name);
    hf_error *error = NULL;
    if (strpbrk(scratch, " :") || symlink(hf_buffer_text(path), hf_buffer_text(&link)) != 0)
        error = hf_error_create(HF_ERROR_SYSTEM, "cannot preload %s; move it to a path without spaces or colons",
                                hf_buffer_text(path));
    hf_buffer_deinit(path);
    *path = link;
    return error;
}

static hf_error *prepend(const char *variable, const char *item)
{
    const char *rest = getenv(variable);
    hf_buffer list = {0};
    hf_buffer_printf(&list, rest && rest[0] ? "%s:%s" : "%s", item, rest);
    const char *text = hf_buffer_text(&list);
    hf_error *error = text[0] && hf_environment_set(variable, text) ? NULL : &hf_out_of_memory;
    hf_buffer_deinit(&list);
    return error;
}

static hf_error *preload(const char *name, const char *scratch)
{
    hf_buffer path = {0};
    hf_error *error = find_library(name, &path);
    if (!error)
        error = make_listable(name, &path, scratch);
    if (!error)
        error = prepend("LD_PRELOAD", hf_buffer_text(&path));
    hf_buffer_deinit(&path);
    return error;
}

hf_error *hf_preload_export(const hf_launch *launch)
{
    HF_TRY(preload("holdfast-preload.so", launch->scratch));
    if (launch->cpu)
        HF_TRY(preload("holdfast-cpu.so", launch->scratch));
#ifdef __GLIBC__
    if (launch->native)
        HF_TRY(preload("holdfast-native.so", launch->scratch));
#endif
    /* A program built with AddressSanitizer would refuse to start with any library loaded before its own. */
    return prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
}

static const char *explain_executable(hf_elf_file file)
{
    if (file.header && file.header->e_machine != hf_arch_elf_machine)
        return "it is not an " HF_PROCESSOR_NAME " executable, so the recorder cannot be preloaded; " LINK_INSTEAD;
    if (file.segment_count > 0 && !hf_elf_find_segment(file.segments, file.segment_count, PT_INTERP))
        return "it is statically linked, so the recorder cannot be preloaded; " LINK_INSTEAD;
    return "it ran no OCaml program that the recorder could be preloaded into; if one is static, or is stripped and "
           "exports no symbols, or if it is a Haskell program, " LINK_INSTEAD;
}

const char *hf_launch_explain_silence(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && (status.st_mode & (S_ISUID | S_ISGID)))
        return "it is set-user-id or set-group-id, so the recorder cannot be preloaded; run a plain copy of it";

    hf_elf_file file = hf_elf_file_map(path);
    const char *reason = explain_executable(file);
    hf_elf_file_unmap(file);
    return reason;
}

#else

/* Off Linux, the library samples CPU time by itself. */
hf_error *hf_preload_export(const hf_launch *launch)
{
#ifdef __linux__
    if (launch->cpu)
        return hf_error_create(HF_ERROR_USAGE, "on Linux, --cpu needs " HF_KNOWN_PROCESSORS);
#endif
    (void)launch;
    return NULL;
}

#ifndef __APPLE__
const char *hf_launch_explain_silence(const char *path)
{
    (void)path;
    return "the recorder can be preloaded only on Linux on " HF_KNOWN_PROCESSORS "; " LINK_INSTEAD;
}
#endif

#endif

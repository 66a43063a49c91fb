/* How the sampler starts and stops. In a program that is not native OCaml, the stand-ins only pass their calls on. */
#include <dlfcn.h>
#include <errno.h>

#include "native/allocator.h"
#include "native/operators.h"
#include "native/sampler.h"
#include "ocaml/program_symbols.h"
#include "recording/notice.h"
#include "recording/options.h"

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
HF_EXPORTED int dlclose(void *library)
{
    static void *_Atomic next;
    if (!next)
        next = dlsym(RTLD_NEXT, "dlclose");
    return hf_native_unload((int (*)(void *))next, library);
}

static void try_programs_malloc(const void *unused)
{
    (void)unused;
    void *(*allocate)(size_t) = (void *(*)(size_t))hf_platform_find_function("malloc");
    ((void (*)(void *))hf_platform_find_function("free"))(allocate(1));
}

/* A recorder that is linked into the program cannot be told by its addresses, so it is given another allocator. */
static void exempt_linked_recorder(void)
{
    const hf_allocator **replacement = (const hf_allocator **)hf_program_symbol("hf_replacement_allocator");
    if (replacement)
        *replacement = &hf_unsampled_allocator;
}

static hf_error *start_sampling(const char *path)
{
    if (!hf_native_sees(try_programs_malloc, NULL))
        return hf_error_create(HF_ERROR_UNRECOGNISED,
                               "the executable has a malloc of its own; link its allocator as a shared library");
    HF_TRY(hf_native_prepare(hf_real_malloc()));
    hf_operators_classify();
    exempt_linked_recorder();
    return hf_native_start(path);
}

static void refuse(const hf_error *error)
{
    hf_notice("cannot sample C's memory: %s", error->message);
    const char *scratch = hf_recorder_variable(HF_VARIABLE_SCRATCH);
    hf_buffer path = {0};
    hf_buffer_printf(&path, "%s/%s", scratch ? scratch : "", HF_NATIVE_REFUSAL_FILE);
    if (scratch)
        hf_path_claim(hf_buffer_text(&path));
    hf_buffer_deinit(&path);
}

__attribute__((constructor)) static void start(void)
{
    int kept = errno;
    hf_operators_find();
    const char *path = hf_recorder_variable(HF_VARIABLE_FILE);
    hf_error *error = path && hf_program_symbol("caml_start_program") ? start_sampling(path) : NULL;
    if (error)
        refuse(error);
    hf_error_destroy(error);
    hf_program_symbols_forget();
    errno = kept;
}

__attribute__((destructor)) static void stop(void)
{
    hf_native_stop();
}

/* Nothing is preloaded on macOS, so what matters of a program is whether it links the library. */
#include "capture/launch/launch.h"

#include "arch/processor.h"
#include "object/macho_file.h"
#include "os/os.h"

/* A script has no symbols, and a stripped program may have lost this one. */
static bool links_library(const char *path)
{
#ifdef HF_ARCH_ARM64
    const hf_macho_processor processor = HF_MACHO_ARM64;
#else
    const hf_macho_processor processor = HF_MACHO_X86_64;
#endif
    hf_slice file = {0};
    file.text = hf_path_map(path, &file.length);
    if (!file.text)
        return false;

    hf_symbols symbols = {0};
    hf_error_destroy(hf_macho_add_file(&symbols, file, processor));
    bool has_symbol = hf_symbols_find(&symbols, "hf_monotonic_ns") != 0;
    hf_symbols_deinit(&symbols);
    hf_path_unmap(file.text, file.length);
    return has_symbol;
}

const char *hf_launch_explain_silence(const char *path)
{
    if (links_library(path))
        return "it links the holdfast library, but that did not start; the program may have ended first, or be "
               "set-user-id";
    return "macOS records only programs that link the holdfast library; link it with that";
}

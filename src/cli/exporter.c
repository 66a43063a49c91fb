#include "cli/exporter.h"

static bool has_word(const char *words, const char *wanted)
{
    for (hf_slice rest = hf_slice_of(words); rest.length;) {
        if (hf_slice_equals(hf_slice_take_word(&rest), wanted))
            return true;
    }
    return false;
}

const char *hf_export_flag_besides(const hf_invocation *invocation, const char *settings)
{
    for (size_t index = 0; index < invocation->options.count; index++) {
        const char *name = invocation->options.items[index].name;
        if (!has_word("to output", name) && !has_word(settings, name))
            return name;
    }
    return NULL;
}

#include "cli/exporter.h"

const char *hf_export_flag_besides(const hf_invocation *invocation, const char *settings)
{
    for (size_t index = 0; index < invocation->options.count; index++) {
        const char *name = invocation->options.items[index].name;
        if (!hf_is_listed(name, "to output") && !hf_is_listed(name, settings))
            return name;
    }
    return NULL;
}

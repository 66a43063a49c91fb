#include "cli/generator/completion.h"

#include "export/exporter.h"

hf_offer hf_offer_for_value(const hf_option *option)
{
    static const struct {
        const char *value;
        hf_offer offer;
    } by_name[] = {
        {"FILE", HF_OFFER_FILES},    {"OUT", HF_OFFER_FILES},       {"CORE", HF_OFFER_FILES},
        {"PROGRAM", HF_OFFER_FILES}, {"DIR", HF_OFFER_DIRECTORIES}, {"FORMAT", HF_OFFER_WORDS},
    };
    if (option->choices)
        return HF_OFFER_WORDS;
    for (size_t index = 0; index < HF_COUNT(by_name); index++) {
        if (strcmp(option->value, by_name[index].value) == 0)
            return by_name[index].offer;
    }
    return HF_OFFER_NOTHING;
}

hf_offer hf_offer_for_operands(const hf_command *command)
{
    if (command->runs_program)
        return HF_OFFER_PROGRAMS;
    return command->max_operands ? HF_OFFER_FILES : HF_OFFER_NOTHING;
}

void hf_append_offered_words(hf_buffer *script, const hf_option *option)
{
    if (option->choices) {
        for (size_t index = 0; option->choices[index]; index++)
            hf_buffer_printf(script, "%s%s", index ? " " : "", option->choices[index]);
        return;
    }
    for (size_t index = 0; hf_exporters[index]; index++)
        hf_buffer_printf(script, "%s%s", index ? " " : "", hf_exporters[index]->name);
}

void hf_append_quoted(hf_buffer *script, const char *text, const char *quote, const char *special)
{
    for (; *text; text++) {
        if (*text == '\'')
            hf_buffer_append_text(script, quote);
        else
            hf_buffer_printf(script, "%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
}

#include "cli/generator/generator.h"

static void append_declarations(hf_buffer *module, const char *types)
{
    int depth = 0;
    for (const char *next = types; *next; next++) {
        bool starts_word = next == types || strchr(" ;}", next[-1]);
        if (depth == 0 && starts_word && (strncmp(next, "interface ", 10) == 0 || strncmp(next, "type ", 5) == 0))
            hf_buffer_append_text(module, "\nexport ");
        depth += (*next == '{') - (*next == '}');
        hf_buffer_append(module, next, 1);
    }
}

static void append_parameter(hf_buffer *module, const hf_option *option)
{
    hf_buffer_printf(module, "    /** %s */\n    '%s'%s: ", option->help, option->name,
                     option->is_required || option->is_operand ? "" : "?");
    const char *type = option->type == HF_TYPE_TEXT ? "string" : "number";
    if (!option->value)
        hf_buffer_append_text(module, "1");
    else if (option->type != HF_TYPE_CHOICE)
        hf_buffer_append_text(module, type);
    if (option->repeatable && option->type != HF_TYPE_CHOICE)
        hf_buffer_printf(module, " | readonly %s[]", type);
    for (size_t index = 0; option->type == HF_TYPE_CHOICE && option->choices[index]; index++)
        hf_buffer_printf(module, "%s'%s'", index ? " | " : "", option->choices[index]);
    hf_buffer_append_text(module, ";\n");
}

static void append_route(hf_buffer *module, const hf_question *question)
{
    bool takes_many = hf_question_takes_many(question);
    hf_buffer_printf(module, "  /** %s */\n  '%s': [{\n", question->summary, hf_question_route(question));
    append_parameter(module,
                     &(hf_option){"file", "N", "an index into `files`", HF_TYPE_FILE, .repeatable = takes_many});
    if (question->files == HF_TWO_FILES)
        append_parameter(module, &(hf_option){"new-file", "N", "the new side's; `file` by default", HF_TYPE_FILE});
    if (question->limit.of)
        append_parameter(module, &(hf_option){"limit", "N", question->limit.of, HF_TYPE_COUNT});
    for (const hf_option *option = NULL; (option = hf_option_next(question->options, option));)
        append_parameter(module, option);
    hf_buffer_printf(module, "  }, (%s) & Answer];\n", question->shape);
}

void hf_generate_api_types(hf_buffer *module)
{
    hf_buffer_append_text(module, "/* Generated from the declarations in src/query/questions. */\n"
                                  "export interface Answer { warnings: string[]; running?: true }");
    for (const hf_question *const *question = hf_questions; *question; question++)
        append_declarations(module, (*question)->types ? (*question)->types : "");

    hf_buffer_append_text(module, "\n\n/** Each route's parameters and answer. */\nexport interface Routes {\n");
    for (const hf_question *const *question = hf_questions; *question; question++)
        append_route(module, *question);
    hf_buffer_append_text(module, "}\n");
}

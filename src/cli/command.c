/* The list of commands, and how a question becomes one. */
#include "cli/command.h"

#include "base/invariant.h"

enum {
    MAX_QUESTIONS = 128
};

typedef struct {
    hf_command command;
    char operands[64];
    char description[256];
    char limit_help[96];
    hf_option limit[2];
} question_command;

static const hf_option *operand_of(const hf_question *question)
{
    const hf_option *option = hf_option_next(question->options, NULL);
    while (option && !option->is_operand)
        option = hf_option_next(question->options, option);
    return option;
}

static size_t shown_limit(const hf_question *question)
{
    return question->limit.shown ? question->limit.shown : question->limit.served;
}

static hf_error *answer(hf_invocation *invocation, hf_text *text)
{
    const hf_question *question = invocation->command->question;
    const hf_option *operand = operand_of(question);
    size_t file_count = invocation->operand_count - (operand != NULL);
    if (operand)
        HF_TRY(hf_vector_push(&invocation->options, (hf_setting){operand->name, invocation->operands[file_count]}));

    hf_request request;
    hf_reply reply = {hf_invocation_wants_json(invocation) ? NULL : text};
    HF_TRY(hf_invocation_request(invocation, file_count, &request));
    request.question = question;
    request.limit = shown_limit(question);
    HF_TRY(hf_settings_count(request.settings, "limit", &request.limit));
    HF_TRY(hf_request_answer(&request, &reply));
    invocation->exit_status = request.has_failed;
    return reply.object ? hf_json_finish(reply.object, request.warnings, &text->buffer) : NULL;
}

static hf_error *run_question(hf_invocation *invocation)
{
    hf_text text = hf_invocation_text(invocation, HF_STDOUT);
    hf_error *error = answer(invocation, &text);
    if (!error)
        return hf_invocation_print_text(invocation, HF_STDOUT, &text);
    hf_buffer_deinit(&text.buffer);
    return error;
}

static void add_options(const hf_question *question, question_command *made)
{
    size_t count = 0;
    for (; question->options[count]; count++)
        made->command.options[count] = question->options[count];
    HF_ASSERT(count + 2 <= HF_MAX_OPTION_GROUPS);
    if (question->limit.of) {
        char shown[24] = "all";
        if (shown_limit(question) != SIZE_MAX)
            snprintf(shown, sizeof shown, "%zu", shown_limit(question));
        snprintf(made->limit_help, sizeof made->limit_help, "how many %s to show; %s by default", question->limit.of,
                 shown);
        made->limit[0] = (hf_option){"limit", "N|all", made->limit_help, HF_TYPE_COUNT};
        made->command.options[count++] = made->limit;
    }
    made->command.options[count] = hf_output_options;
}

static void make_command(const hf_question *question, question_command *made)
{
    static const char *const forms[] = {"FILE", "OLD [NEW]", "FILE...", "FILE..."};
    static const size_t most_files[] = {1, 2, SIZE_MAX - 1, SIZE_MAX - 1};
    const hf_option *operand = operand_of(question);
    snprintf(made->operands, sizeof made->operands, "%s%s%s", forms[question->files], operand ? " " : "",
             operand ? operand->value : "");
    snprintf(made->description, sizeof made->description, "Prints as JSON %s.\n", question->summary);
    made->command = (hf_command){
        .name = question->name,
        .rank = question->rank,
        .operands = made->operands,
        .summary = question->summary,
        .description = question->description ? question->description : made->description,
        .examples = question->examples,
        .min_operands = 1 + (operand != NULL),
        .max_operands = most_files[question->files] + (operand != NULL),
        .run = run_question,
        .question = question,
    };
    add_options(question, made);
}

static bool comes_before(const hf_command *a, const hf_command *b)
{
    if (a->rank == b->rank)
        return strcmp(a->name, b->name) < 0;
    return b->rank == 0 || (a->rank != 0 && a->rank < b->rank);
}

static void consider(const hf_command *command, const hf_command *previous, const hf_command **next)
{
    if ((!previous || comes_before(previous, command)) && (!*next || comes_before(command, *next)))
        *next = command;
}

const hf_command *hf_command_next(const hf_command *previous)
{
    static question_command made[MAX_QUESTIONS];
    const hf_command *next = NULL;
    for (const hf_command *const *command = hf_commands; *command; command++) {
        if ((*command)->prepare)
            (*command)->prepare();
        consider(*command, previous, &next);
    }
    for (size_t i = 0; hf_questions[i]; i++) {
        HF_ASSERT(i < MAX_QUESTIONS);
        if (!made[i].command.name)
            make_command(hf_questions[i], &made[i]);
        consider(&made[i].command, previous, &next);
    }
    return next;
}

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

typedef struct {
    hf_session session;
    hf_vector(hf_session_file *) files;
    char file_numbers[HF_MAX_OPTION_GROUPS][24];
    hf_text text;
} question_run;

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

/* A question knows files by number, so that a route cannot name a path. */
static hf_error *add_named_files(hf_invocation *invocation, question_run *run)
{
    size_t count = 0;
    for (size_t i = 0; i < invocation->options.count && count < HF_COUNT(run->file_numbers); i++) {
        hf_setting *setting = &invocation->options.items[i];
        if (hf_option_find(invocation->command->options, setting->name)->type != HF_TYPE_FILE)
            continue;
        snprintf(run->file_numbers[count], sizeof *run->file_numbers, "%zu", run->session.files.count);
        HF_TRY(hf_session_add_path(&run->session, setting->value, &invocation->warnings));
        setting->value = run->file_numbers[count++];
    }
    return NULL;
}

static hf_error *answer_and_print(hf_invocation *invocation, question_run *run)
{
    const hf_question *question = invocation->command->question;
    const hf_option *operand = operand_of(question);
    size_t count = invocation->operand_count - (operand != NULL);
    if (operand)
        HF_TRY(hf_vector_push(&invocation->options, (hf_setting){operand->name, invocation->operands[count]}));
    for (size_t i = 0; i < count; i++)
        HF_TRY(hf_session_add_path(&run->session, invocation->operands[i], &invocation->warnings));
    HF_TRY(add_named_files(invocation, run));
    for (size_t i = 0; i < count; i++)
        HF_TRY(hf_vector_push(&run->files, &run->session.files.items[i]));

    hf_request request = {question, &run->session,   &invocation->options, shown_limit(question), &invocation->warnings,
                          count,    run->files.items};
    hf_reply reply = {hf_invocation_wants_json(invocation) ? NULL : &run->text};
    HF_TRY(hf_settings_count(&invocation->options, "limit", &request.limit));
    HF_TRY(hf_request_answer(&request, &reply));
    invocation->exit_status = request.has_failed;
    if (reply.object)
        return hf_invocation_print_json(invocation, reply.object);
    return hf_invocation_print_text(invocation, HF_STDOUT, &run->text);
}

static hf_error *run_question(hf_invocation *invocation)
{
    question_run run = {.session.progress = &invocation->progress, .text = hf_invocation_text(invocation, HF_STDOUT)};
    hf_error *error = answer_and_print(invocation, &run);
    hf_buffer_deinit(&run.text.buffer);
    hf_vector_deinit(&run.files);
    hf_session_deinit(&run.session);
    return error;
}

static void add_options(const hf_question *question, question_command *made)
{
    size_t count = 0;
    for (; question->options[count]; count++)
        made->command.options[count] = question->options[count];
    HF_ASSERT(count + 2 <= HF_MAX_OPTION_GROUPS);
    if (question->limit.of) {
        snprintf(made->limit_help, sizeof made->limit_help, "how many %s to show; %zu by default", question->limit.of,
                 shown_limit(question));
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

/* A command is made from each question of query/, and from each commands/NAME.c, which does something other than
 * answer: it defines `const hf_command hf_command_NAME`, and the build lists them.
 *
 * main parses the flags, answers --help, prints the warnings and the error, and chooses the exit status. */
#ifndef HF_CLI_COMMAND_H
#define HF_CLI_COMMAND_H

#include "os/os.h"
#include "query/question.h"

typedef struct hf_command hf_command;

typedef struct {
    const hf_command *command;
    hf_settings options;
    char **operands; /* ends in NULL */
    size_t operand_count;
    hf_warnings warnings;
    size_t warnings_printed;
    hf_string_id running_printed;
    hf_progress progress;
    int exit_status; /* used if the command returns no error */

    /* What its request borrows. */
    hf_session session;
    hf_vector(hf_session_file *) files;
    hf_arena file_numbers;
} hf_invocation;

struct hf_command {
    const char *name;
    unsigned rank;                        /* its place in the help; 0 for a question that only has JSON */
    const char *operands;                 /* such as "FILE PATTERN" */
    const char *summary;                  /* one short line */
    const char *description;              /* lines of at most 100 columns, each with its line end */
    const char *examples;                 /* likewise */
    void (*describe_more)(hf_text *text); /* adds to the description; may be NULL */
    hf_option_groups options;
    void (*prepare)(void); /* fills in options that are made at run time; may be NULL, and is called often */
    size_t min_operands;
    size_t max_operands;
    bool runs_program; /* the first operand ends our flags */
    hf_error *(*run)(hf_invocation *invocation);
    const hf_question *question; /* that it is made from, or NULL */
};

/* Those of commands/. Ends in NULL. */
extern const hf_command *const hf_commands[];

/* All commands, by rank and then by name, with those of rank 0 last. NULL gives the first, and follows the last. */
const hf_command *hf_command_next(const hf_command *previous);

/* --json and --color. */
extern const hf_option hf_output_options[];
extern const char *const hf_colour_choices[];

/* --build-dir. */
extern const hf_option hf_names_options[];
extern const hf_option hf_names_choice_options[];

/* Opens an input, with progress on a terminal and the invocation's warnings. */
hf_error *hf_invocation_open(hf_invocation *invocation, const char *path, hf_source **source_out) HF_MUST_USE;

/* Once: a request with the options, about the first `file_count` operands. It lacks its question and its limit. */
hf_error *hf_invocation_request(hf_invocation *invocation, size_t file_count, hf_request *request_out) HF_MUST_USE;
void hf_invocation_deinit(hf_invocation *invocation);

bool hf_invocation_wants_json(const hf_invocation *invocation);

/* An empty text with the colour and width that suit the stream, and the way to print and free it. */
hf_text hf_invocation_text(const hf_invocation *invocation, hf_stream stream);
hf_error *hf_invocation_print_text(hf_invocation *invocation, hf_stream stream, hf_text *text) HF_MUST_USE;

/* On stderr. main calls both when the command returns; one that runs for long may print its warnings sooner. */
void hf_invocation_print_warnings(hf_invocation *invocation);
void hf_invocation_print_error(hf_invocation *invocation, const hf_error *error);

#endif

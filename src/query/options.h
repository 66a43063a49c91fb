/* Options: the flags of a command, and the parameters of a route, which have the same names and the same syntax. */
#ifndef HF_QUERY_OPTIONS_H
#define HF_QUERY_OPTIONS_H

#include "base/settings.h"

typedef enum {
    HF_TYPE_TEXT,   /* also of a flag, which has no value */
    HF_TYPE_COUNT,  /* a whole number, or "all" */
    HF_TYPE_CHOICE, /* one of `choices` */
    HF_TYPE_FILE,   /* a path in a command; in a route, the number of one of the viewer's files */
} hf_option_type;

/* A group of options is an array that ends in a zeroed one. cli/generator/completion.c lists the names of values, such
 * as FILE and DIR, for which shells offer paths. */
typedef struct {
    const char *name;  /* without the dashes */
    const char *value; /* its name in the help, such as "FILE"; NULL for a flag that takes none */
    const char *help;
    hf_option_type type;
    const char *const *choices; /* the words that shells offer for the value, ending in NULL; may be NULL */
    const char *by_default;     /* a value that means the same as none; may be NULL. A choice has its first. */
    char letter;                /* the short form, or 0 */
    bool repeatable;            /* otherwise a command refuses a second use, and a route takes the last */
    bool is_required;
    bool is_operand; /* required, and in a command not a flag but the word after the files */
} hf_option;

#define HF_CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

enum {
    HF_MAX_OPTION_GROUPS = 12
};

typedef const hf_option *hf_option_groups[HF_MAX_OPTION_GROUPS];

/* The option after `previous`, in any group, or NULL. NULL gives the first. */
const hf_option *hf_option_next(const hf_option_groups groups, const hf_option *previous);

/* NULL if there is none of that name. */
const hf_option *hf_option_find(const hf_option_groups groups, const char *name);

/* --at, for samples. */
extern const hf_option hf_moment_options[];

/* The ranges and kinds of blocks. */
extern const hf_option hf_block_options[];

/* --cpu, --during and --thread. */
extern const hf_option hf_cpu_options[];

/* --size alone, for a question that takes no other of those. */
extern const hf_option hf_size_options[];

/* --focus, --ignore and --hide. */
extern const hf_option hf_frame_options[];

/* A heap table's --by, and its --under, --demote, --cells and --depth. */
extern const hf_option hf_heap_grouping_options[];
extern const hf_option hf_heap_table_options[];

/* --demote alone. */
extern const hf_option hf_owner_options[];

/* --process. */
extern const hf_option hf_process_options[];

/* The groups that select samples of memory, and those that select samples of any measure. */
#define HF_MEMORY_FILTERS hf_moment_options, hf_block_options, hf_frame_options, hf_process_options
#define HF_SAMPLE_FILTERS hf_moment_options, hf_block_options, hf_cpu_options, hf_frame_options, hf_process_options

#endif

/* The ways in which a user has a file read, run in this process: commands, exports and the viewer's queries.
 *
 * The fuzzer shares this file, so it does not use cmocka. */
#ifndef HF_TESTS_JOBS_H
#define HF_TESTS_JOBS_H

#include "query/session.h"

enum {
    JOB_MAX_BYTES = 256,
    JOB_MAX_COUNT = 128,
};

/* "/ROUTE?QUERY", or a command's words, where FILE stands for the input and OUT for an output. */
typedef struct {
    char text[JOB_MAX_BYTES];
} job;

typedef struct {
    job items[JOB_MAX_COUNT];
    size_t count;
} job_list;

/* Those that have something to read in a file with this profile. */
void jobs_for(const hf_profile *profile, job_list *jobs_out);

typedef struct {
    const char *input;
    const char *output;
    hf_buffer printed; /* the answer, or standard output */
    hf_warnings warnings;
} job_context;

void job_context_deinit(job_context *context);

/* Replaces what the context has of printed text and warnings. */
hf_error *job_run(job work, job_context *context) HF_MUST_USE;

/* What is wrong with the form of the text that a job has printed, or NULL. */
const char *job_output_problem(const job *work, const hf_buffer *printed);

/* Answers "ROUTE?NAME=VALUE&...", which it cuts up. Nothing is percent-decoded. */
hf_error *job_query(hf_session *session, char *query, hf_buffer *answer) HF_MUST_USE;

/* Programs that run jobs have an fsync that does not wait for the disk. Unless this is 0, it fails with it. */
extern int job_fsync_error;

/* Replaces the contents of the process's one file in memory, and gives its path. */
const char *job_input_file(const void *bytes, size_t length);

#endif

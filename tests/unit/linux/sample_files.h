/* Real inputs for tests that go through many, and a directory for their outputs. */
#ifndef HF_TESTS_SAMPLE_FILES_H
#define HF_TESTS_SAMPLE_FILES_H

#include "../unit.h"
#include "jobs.h"
#include "os/os.h"

/* Visits each input among the fixtures and the fuzzer's seeds, and with HOLDFAST_CORPUS a trace of eio-trace's. A
 * compressed one is visited as it is, and unpacked. */
void each_sample_file(void (*visit)(const char *name, hf_slice bytes));

/* The contents of the file, which the caller frees. */
hf_buffer file_contents(const char *path);

/* The jobs for a file that is sound enough to be opened. */
void jobs_for_file(const char *path, job_list *jobs_out);

/* A path in a directory of this process's own, which is emptied first. */
const char *fresh_output_path(void);

/* Appends the name and the contents of all that is in that directory, in a fixed order. */
void describe_outputs(hf_buffer *description);

bool are_equal(const hf_buffer *first, const hf_buffer *second);

#endif

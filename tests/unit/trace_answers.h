/* What a source of allocations holds, as the fields of the NAME.expected.json that lies beside a reference trace. */
#ifndef HF_TESTS_TRACE_ANSWERS_H
#define HF_TESTS_TRACE_ANSWERS_H

#include <jansson.h>

#include "formats/format.h"

/* Also asserts what model/events.h promises: time order, unique ids and true `shared` counts. */
json_t *trace_answers(hf_source *source);

/* The same for a file's bytes. NULL if they are refused. */
json_t *trace_answers_of_bytes(const hf_buffer *bytes, hf_warnings *warnings);

/* 0 if the key is absent. */
uint64_t answer_count(const json_t *answers, const char *key);

/* A file's bytes, unpacked. The caller frees them. */
hf_buffer unpacked_file(const char *path);

/* Whether one of the warnings has `part` in it. */
bool warns_of(const hf_warnings *warnings, const char *part);

#endif

/* What the fuzzer's targets share. `--target=NAME` chooses one of those below, or a format by its name. */
#ifndef HF_TESTS_FUZZ_H
#define HF_TESTS_FUZZ_H

#include "formats/format.h"

/* Both report a finding and abort. */
_Noreturn void fuzz_fail(const char *format, ...) HF_PRINTF(1, 2);
void fuzz_require_ok(hf_error *error);

#define fuzz_require(condition) ((condition) ? (void)0 : fuzz_fail("%s:%d: not %s", __FILE__, __LINE__, #condition))

/* Takes over an error, or NULL, which must be a fair answer to a bad file. Unless `name` is NULL, it must hold that. */
void fuzz_accept(hf_error *error, const char *name);

/* Set by `--every-job`. Otherwise an input's bytes choose the one job that is run on it. */
extern bool fuzz_every_job;

/* Reads an input of this format, holds its events against the model's rules, and runs jobs on it. */
void fuzz_format(const hf_format *format, uint8_t *bytes, size_t length);

void fuzz_control(uint8_t *bytes, size_t length);
void fuzz_unpack(uint8_t *bytes, size_t length);
void fuzz_queries(uint8_t *bytes, size_t length);
void fuzz_bytecode(uint8_t *bytes, size_t length);
void fuzz_elf(uint8_t *bytes, size_t length);
void fuzz_macho(uint8_t *bytes, size_t length);
void fuzz_pe(uint8_t *bytes, size_t length);
void fuzz_pdb(uint8_t *bytes, size_t length);
void fuzz_core(uint8_t *bytes, size_t length);

#endif

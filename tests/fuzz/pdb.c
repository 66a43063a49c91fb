/* `holdfast pdb`, from an executable's bytes to those of the copy and the PDB; and the search for the symbols of a
 * program that has none, which reads the same tables. */
#include "fuzz.h"

#include "export/pdb/pdb.h"
#include "object/pe_file.h"
#include "ocaml/stripped_symbols.h"

static size_t allocations_left;

static bool counts_down(void)
{
    return allocations_left-- == 0;
}

static hf_error *make(const uint8_t *bytes, size_t length, hf_pdb_result *result)
{
    return hf_pdb_make(bytes, length, "program.pdb", "C:\\source", result);
}

/* A failed allocation must give an error, or at worst leave a name as the linker spells it. */
static void fail_each_allocation(const uint8_t *bytes, size_t length, const hf_pdb_result *whole)
{
    for (size_t number = 0, left = SIZE_MAX; left > number; number++) {
        hf_pdb_result result = {0};
        allocations_left = number;
        hf_allocation_should_fail = counts_down;
        hf_error *error = make(bytes, length, &result);
        hf_allocation_should_fail = NULL;
        left = allocations_left;
        fuzz_require(error ? error->kind == HF_ERROR_MEMORY
                           : result.executable.length == whole->executable.length &&
                                 result.pdb.length == whole->pdb.length);
        hf_error_destroy(error);
        hf_pdb_result_deinit(&result);
    }
}

/* The copy is a sound file, and is known for a copy. */
static void check_copy(const hf_buffer *copy)
{
    hf_pe_file file;
    fuzz_require_ok(hf_pe_file_init(&file, copy->bytes, copy->length));
    hf_pdb_result again = {0};
    hf_error *error = make(copy->bytes, copy->length, &again);
    fuzz_require(error && strstr(error->message, "already a copy"));
    hf_error_destroy(error);
    hf_pdb_result_deinit(&again);
}

void fuzz_pdb(uint8_t *bytes, size_t length)
{
    hf_symbols symbols = {0};
    fuzz_accept(hf_ocaml_add_pe_symbols(bytes, length, 0, &symbols), NULL);
    hf_symbols_deinit(&symbols);

    hf_pdb_result result = {0};
    hf_error *error = make(bytes, length, &result);
    if (!error)
        check_copy(&result.executable);
    if (!error && fuzz_every_job)
        fail_each_allocation(bytes, length, &result);
    fuzz_accept(error, NULL);
    hf_pdb_result_deinit(&result);
}

#include "preload/preload_host.h"

#include "ocaml/interpreter.h"
#include "ocaml/memprof.h"
#include "ocaml/opcodes.h"

enum {
    CLOSURE_TAG = 247,
    DOUBLE_TAG = 253,
    CLOSURE_WORDS = 3,
    CALLBACK_COUNT = 5,
};

/* Black in OCaml 4 and unmarkable in OCaml 5: what the compiler gives to static data. */
#define STATIC_HEADER(words, tag) ((uintptr_t)(words) << 10 | 3 << 8 | (tag))

/* One argument, and no field for the collector to follow. */
#define CLOSURE_INFORMATION ((uintptr_t)1 << 56 | CLOSURE_WORDS << 1 | 1)

/* The runtime unwraps the result at once, so one block a thread is enough. */
static hf_value follow(uint64_t id)
{
    static _Thread_local hf_value some[2] __attribute__((tls_model("initial-exec")));
    if (id == 0)
        return hf_value_of_int(0);
    some[0] = STATIC_HEADER(1, 0);
    some[1] = hf_value_of_int(id);
    return (hf_value)&some[1];
}

static hf_value allocate_minor(hf_value allocation)
{
    return follow(hf_memprof_on_allocation(allocation, false));
}

static hf_value allocate_major(hf_value allocation)
{
    return follow(hf_memprof_on_allocation(allocation, true));
}

static hf_value promote(hf_value id)
{
    return follow(hf_memprof_on_promotion(hf_int_of_value(id)));
}

static hf_value collect_minor(hf_value id)
{
    hf_memprof_on_collection(hf_int_of_value(id), false);
    return hf_value_of_int(0);
}

static hf_value collect_major(hf_value id)
{
    hf_memprof_on_collection(hf_int_of_value(id), true);
    return hf_value_of_int(0);
}

static uintptr_t closures[CALLBACK_COUNT][1 + CLOSURE_WORDS];

hf_value hf_tracker_create(uintptr_t entry)
{
    static const hf_primitive callbacks[CALLBACK_COUNT] = {allocate_minor, allocate_major, promote, collect_minor,
                                                           collect_major};
    static uintptr_t tracker[1 + CALLBACK_COUNT] = {STATIC_HEADER(CALLBACK_COUNT, 0)};

    for (size_t index = 0; index < CALLBACK_COUNT; index++) {
        uintptr_t *closure = &closures[index][1];
        closure[-1] = STATIC_HEADER(CLOSURE_WORDS, CLOSURE_TAG);
        closure[0] = entry;
        closure[1] = CLOSURE_INFORMATION;
        closure[2] = (uintptr_t)callbacks[index];
        tracker[1 + index] = (uintptr_t)closure;
    }
    return (hf_value)&tracker[1];
}

hf_value hf_tracker_rate(double rate)
{
    static struct {
        uintptr_t header;
        double number;
    } boxed = {STATIC_HEADER(1, DOUBLE_TAG), 0};
    boxed.number = rate;
    return (hf_value)&boxed.number;
}

typedef hf_value (*binary_primitive)(hf_value first, hf_value second);

static binary_primitive lender;

static hf_value call_or_pass_on(hf_value first, hf_value second)
{
    if ((uintptr_t)first - (uintptr_t)closures >= sizeof closures)
        return lender(first, second);
    return ((hf_primitive)hf_value_fields(first)[2])(second);
}

/* The primitive that lends its number is seldom called, and its first argument is a string. */
hf_error *hf_tracker_create_bytecode(hf_symbol_finder symbols, uintptr_t *entry_out)
{
    typedef int fragment_function(char *start, char *end, int digest_kind, unsigned char *digest);
    const char *missing = NULL;
    fragment_function *add_fragment =
        (fragment_function *)hf_ocaml_require(symbols, "caml_register_code_fragment", &missing);
    lender = (binary_primitive)hf_ocaml_require(symbols, "caml_register_named_value", &missing);
    HF_TRY(hf_ocaml_check_required(&hf_host.runtime.layout, missing));

    int32_t number;
    if (!hf_interpreter_borrow((hf_function)lender, (hf_function)call_or_pass_on, &number))
        return hf_ocaml_check_required(&hf_host.runtime.layout, "caml_register_named_value among its primitives");

    static int32_t code[6];
    memcpy(code,
           (int32_t[]){hf_interpreter_thread(HF_OPCODE_ACC0), hf_interpreter_thread(HF_OPCODE_PUSHOFFSETCLOSURE0),
                       hf_interpreter_thread(HF_OPCODE_C_CALL2), number, hf_interpreter_thread(HF_OPCODE_RETURN), 1},
           sizeof code);
    add_fragment((char *)code, (char *)code + sizeof code, HF_FRAGMENT_WITHOUT_DIGEST, NULL);
    *entry_out = (uintptr_t)code;
    return NULL;
}

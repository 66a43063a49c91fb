/* All that holdfast needs of a processor's machine code. Its folder implements this, and describes its registers.
 *
 * Code is read through an address space, where absent bytes are no instruction. Nothing here allocates or locks, so a
 * signal handler may call it. Without HF_ARCH_IS_KNOWN, only the first part exists. */
#ifndef HF_ARCH_ARCH_H
#define HF_ARCH_ARCH_H

#include "arch/processor.h"
#include "base/address_space.h"
#include "os/os.h"

typedef struct {
    uintptr_t start;
    uintptr_t end;
} hf_code_range;

static inline bool hf_code_range_holds(hf_code_range range, uintptr_t address)
{
    return address >= range.start && address < range.end;
}

/* The return address that a stack has at `slot`, without what else the word carries. */
static inline uintptr_t hf_saved_code_address(hf_address_space *space, uintptr_t slot)
{
    return hf_space_word(space, slot) & HF_CODE_ADDRESS_MASK;
}

/* ---- Changing code, on any processor ---- */

/* Stores a jump that works at any address and changes no register, and gives its length: 0 on an unknown processor. */
size_t hf_arch_encode_jump(uint8_t code[HF_JUMP_MAX_BYTES], uintptr_t target);

/* As hf_platform_patch_code, after which the processor runs the new bytes. */
bool hf_arch_patch_code(hf_function function, const void *bytes, size_t length);

/* To be called after writing instructions in any other way. */
void hf_arch_code_has_changed(const void *code, size_t length);

/* ---- Any compiler's code ---- */

/* Whether a call ends at `address`, as one does at every return address. */
bool hf_arch_follows_call(hf_address_space *space, uintptr_t address);

/* Where that call begins, or 0. */
uintptr_t hf_arch_call_start(hf_address_space *space, uintptr_t address);

/* Each is 0 unless the instruction is of that kind: a direct call, or a direct jump without a condition. On Windows
 * a call through a constant pointer counts as direct. */
uintptr_t hf_arch_call_target(hf_address_space *space, uintptr_t return_address);
uintptr_t hf_arch_jump_target(hf_address_space *space, uintptr_t address);

/* Reports, in the order of a function's code, each global variable that it loads, stores or passes on. Some of the
 * addresses may be of no variable. */
typedef void (*hf_variable_visitor)(void *context, uintptr_t address);
void hf_arch_each_variable(hf_address_space *space, hf_code_range code, hf_variable_visitor visit, void *context);

bool hf_arch_pushes_frame_pointer(hf_address_space *space, uintptr_t function);

bool hf_arch_is_return(hf_address_space *space, uintptr_t address);

/* Whether it is the code that a signal handler returns to on Linux. */
bool hf_arch_is_signal_return(hf_address_space *space, uintptr_t address);

/* ---- ocamlopt's code ---- */

bool hf_arch_is_closure_call(hf_address_space *space, uintptr_t return_address);

/* The C function that a call of caml_c_call is for; or 0 if the code before it does not tell. */
uintptr_t hf_arch_called_primitive(hf_address_space *space, uintptr_t return_address);

/* From anywhere in the check of an allocation or a poll, to where the code goes on. The check changes no value. */
uintptr_t hf_arch_skip_heap_check(hf_address_space *space, uintptr_t address);

/* A call of the collector lies after its function's body, with a jump back. From within that pair, to where it jumps;
 * any other address stays. Unless the thread was stopped there, `address` is the last byte of a call. */
uintptr_t hf_arch_skip_collector_call(hf_address_space *space, uintptr_t address, bool is_stopped);

/* A raise cuts the stack and then pops its way to the handler. In between, this many words are left to pop, of which
 * the last is the handler's address. After that, the address may be in HF_DWARF_HANDLER. */
size_t hf_arch_pops_left_in_raise(hf_address_space *space, uintptr_t address, bool *is_handler_in_register_out);

/* Whether only the return address is left of the frame, also where the unwinding tables miss that. */
bool hf_arch_has_left_frame(hf_address_space *space, uintptr_t address);

/* ---- Where ocamlopt's code stores what it makes ---- */

typedef enum {
    HF_ORIGIN_NONE,
    HF_ORIGIN_RESULT,
    HF_ORIGIN_FIELD, /* of a result, at any depth */
    HF_ORIGIN_ALLOCATION,
} hf_origin_kind;

typedef struct {
    hf_origin_kind kind;
    uintptr_t return_address; /* of the call, or of the collector's call for an allocation */
    int32_t offset;           /* of the value, in all that the allocation takes */
    size_t earlier_stores;    /* how many came before the value was made */
} hf_value_origin;

typedef struct hf_store_tracer {
    /* HF_ORIGIN_NONE for a call without a descriptor. */
    hf_origin_kind (*kind_of_call)(struct hf_store_tracer *tracer, uintptr_t return_address);

    /* `origin` is NULL for a value that no call or allocation is known to have made. */
    void (*on_store)(struct hf_store_tracer *tracer, uintptr_t address, const hf_value_origin *origin);

    /* The address of static data or code is stored into a block that is being made. */
    void (*on_reference)(struct hf_store_tracer *tracer, uintptr_t address, const hf_value_origin *block);
    size_t store_count;
    bool is_for_windows; /* the code calls C as Windows does, whatever this system is */
} hf_store_tracer;

/* Reports each store into static data or of its address, from `start` to the first return after `last_call`. Gives 0,
 * or the address at which it met no instruction. */
uintptr_t hf_arch_trace_static_stores(hf_address_space *space, uintptr_t start, uintptr_t last_call,
                                      hf_store_tracer *tracer);

/* ---- From OCaml into C, with HF_ARCH_HAS_TRAMPOLINES ---- */

/* On Linux. The code of a closure that passes its argument to the C function in its third field, as an `external`
 * would. `young_ptr` is that field's offset in the domain's state. */
uintptr_t hf_arch_closure_entry(uintptr_t caml_c_call, uint32_t young_ptr);

/* A call that is redirected to a stub, which counts down and goes on to the callee. At zero the stub puts the arguments
 * aside and enters `handler` as an `external` would, with the call's own return address. When that has returned, the
 * arguments are restored and the call is made after all. */
typedef struct hf_call_trap {
    uint64_t countdown;
    uintptr_t caml_c_call;
    void (*handler)(struct hf_call_trap *trap);
    uintptr_t return_address;
    intptr_t arguments[HF_ARGUMENT_REGISTERS]; /* the handler may change them */

    /* The trampoline's own. */
    double floats[8];
    void (*enter)(void);
    void (*volatile *return_slot)(void);
    void (*resume)(void);
} hf_call_trap;

/* The stub takes HF_TRAP_STUB_BYTES, within HF_CALL_REACH_BYTES of the call. Install it once it can be executed. */
void hf_call_trap_write_stub(hf_call_trap *trap, uint8_t *stub);
bool hf_call_trap_install(const hf_call_trap *trap, const uint8_t *stub);

/* On Linux. What the offsets of thread-local variables count from. */
uintptr_t hf_arch_thread_pointer(void);

#endif

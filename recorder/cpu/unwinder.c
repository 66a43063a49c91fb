#include "cpu/unwinder.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "object/dwarf_lines.h"
#include "recording/code_writer.h"

enum {
    PAGE_BYTES = 4096,
    KNOWN_PAGES = 8,
    LONGEST_CALL = 7,
    CONTINUATION_TAG = 245,
    MAX_CALLBACK_FRAME_BYTES = 512,
};

enum {
    OP_DEREF = 0x06,
    OP_AND = 0x1a,
    OP_PLUS = 0x22,
    OP_PLUS_UCONST = 0x23,
    OP_SHL = 0x24,
    OP_GE = 0x2a,
    OP_LIT0 = 0x30,
    OP_BREG0 = 0x70,
};

typedef struct {
    hf_unwinder *unwinder;
    const hf_objects *objects;
    uintptr_t registers[HF_REGISTER_COUNT];
    uintptr_t pages[KNOWN_PAGES]; /* readable ones, each plus 1 */
    bool faulted;

    /* The stack pointer of the C function that last called back into OCaml, or 0. */
    uintptr_t callback_frame;
} walk;

/* The kernel copies the set in before it looks at `how`, so this changes nothing and tells whether it could. */
static bool probe(uintptr_t address)
{
    return address >= PAGE_BYTES && syscall(SYS_rt_sigprocmask, -1, address, NULL, 8) != 0 && errno == EINVAL;
}

static inline uintptr_t read_word(walk *state, uintptr_t address)
{
    uintptr_t *known = &state->pages[address / PAGE_BYTES % KNOWN_PAGES];
    if (HF_UNLIKELY(*known != address / PAGE_BYTES + 1 || address % 8)) {
        if (address % 8 || !probe(address)) {
            state->faulted = true;
            return 0;
        }
        *known = address / PAGE_BYTES + 1;
    }
    return *(const uintptr_t *)address; /* NOLINT(clang-analyzer-core.NullDereference): the page was probed. */
}

/* Whether the code from `address` on is these bytes, of which '?' matches any. */
static bool code_is(const walk *state, uintptr_t address, hf_slice bytes)
{
    const hf_object *object = hf_objects_find(state->objects, address);
    if (!address || !object || object->code_end - address < bytes.length)
        return false;
    for (size_t index = 0; index < bytes.length; index++) {
        if (bytes.text[index] != '?' && bytes.text[index] != ((const char *)address)[index])
            return false;
    }
    return true;
}

#define CODE(literal) ((hf_slice){literal, sizeof(literal) - 1})

/* A direct call, or an indirect one of any length. */
static bool follows_call(const hf_object *object, uintptr_t address)
{
    const uint8_t *end = (const uint8_t *)address;
    for (int length = 2; length <= LONGEST_CALL && address - object->code_start >= (uintptr_t)length; length++) {
        if (length == 5 ? end[-5] == 0xe8 : end[-length] == 0xff && (end[1 - length] & 0x38) == 0x10)
            return true;
    }
    return false;
}

/* ocamlopt puts `call caml_call_gc; jmp back` after a function's body, where the tables know nothing of open exception
 * handlers. For an address in such a pair, this gives the place that it jumps back to, whose rule is right. */
static uintptr_t described_place(const walk *state, uintptr_t address, bool stopped)
{
    uintptr_t call = stopped ? address : address - 4;
    if (stopped && code_is(state, address - 5, CODE("\xe8????")))
        call = code_is(state, address, CODE("\xe8")) ? address : address - 5;

    const uint8_t *jump = (const uint8_t *)call + 5;
    if (code_is(state, call, CODE("\xe8????\xeb?")) && jump[1] >= 0x80)
        return (uintptr_t)jump + 2 - (0x100 - jump[1]);
    if (code_is(state, call, CODE("\xe8????\xe9???\xff")))
        return (uintptr_t)(jump + 5 + (int32_t)hf_load_u32(jump + 1));
    return address;
}

static const hf_unwind_rule *find_rule(const walk *state, uintptr_t key)
{
    hf_cached_rule *cached = &state->unwinder->cache[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - HF_UNWIND_CACHE_BITS)];
    if (cached->key == key)
        return key ? &cached->rule : NULL;

    bool stopped = key & HF_STOPPED_HERE;
    uintptr_t address = stopped ? key - HF_STOPPED_HERE : key - 1;
    const hf_object *object = hf_objects_find(state->objects, address);
    if (!object || !object->unwind_index || (!stopped && !follows_call(object, key)) ||
        !hf_unwind_rule_find(object->unwind_index, described_place(state, address, stopped), &cached->rule))
        return NULL;
    cached->key = key;
    return &cached->rule;
}

/* For the length of a callback from C, OCaml 5 moves the current fiber's parent into a continuation, which the C
 * function keeps in its frame. */
static uintptr_t detached_parent(walk *state)
{
    uintptr_t parent = 0;
    for (size_t offset = 0; state->callback_frame && !parent && offset < MAX_CALLBACK_FRAME_BYTES; offset += 8) {
        uintptr_t block = read_word(state, state->callback_frame + offset);
        uintptr_t header = read_word(state, block - 8);
        if ((header & 0xff) == CONTINUATION_TAG && header >> 10 <= 2)
            parent = read_word(state, block) - 1;
    }
    state->faulted = false;
    state->callback_frame = 0;
    return parent;
}

static uintptr_t apply_binary(walk *state, uint8_t operation, uintptr_t left, uintptr_t right)
{
    switch (operation) {
    case OP_AND:
        return left & right;
    case OP_PLUS:
        return left + right;
    case OP_SHL:
        return left << (right & 63);
    case OP_GE:
        return left >= right;
    default:
        state->faulted = true;
        return 0;
    }
}

/* The operations that OCaml's runtime, linkers and compilers use. Only the step to a parent fiber loads twice. */
static uintptr_t evaluate(walk *state, const uint8_t *expression, unsigned *loads_out)
{
    hf_cursor program = hf_cursor_over(expression + 1, expression[0], 0);
    uintptr_t stack[4] = {0};
    unsigned top = 0;
    while (hf_cursor_remaining(&program) && !state->faulted) {
        uint8_t operation = hf_cursor_u8(&program);
        uintptr_t *value = &stack[top % HF_COUNT(stack)];
        if (operation >= OP_BREG0 && operation < OP_BREG0 + HF_REGISTER_COUNT) {
            stack[++top % HF_COUNT(stack)] =
                state->registers[operation - OP_BREG0] + (uintptr_t)hf_cursor_sleb128(&program);
        } else if (operation >= OP_LIT0 && operation < OP_LIT0 + 32) {
            stack[++top % HF_COUNT(stack)] = operation - OP_LIT0;
        } else if (operation == OP_PLUS_UCONST) {
            *value += hf_cursor_varint(&program);
        } else if (operation == OP_DEREF) {
            *value = read_word(state, ++*loads_out == 2 && *value == 0 ? detached_parent(state) : *value);
        } else {
            uintptr_t *left = &stack[--top % HF_COUNT(stack)];
            *left = apply_binary(state, operation, *left, *value);
        }
    }
    return stack[top % HF_COUNT(stack)];
}

static bool is_signal_return(const walk *state, uintptr_t address)
{
    return code_is(state, address, CODE("\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"));
}

/* Moves to the caller if the rule leads to a credible one, and gives the caller's rule. */
static const hf_unwind_rule *step(walk *state, const hf_unwind_rule *rule)
{
    static const hf_unwind_rule into_signal_frame = {.base = HF_REGISTER_COUNT};
    uintptr_t *registers = state->registers;
    unsigned loads = 0;
    state->faulted = false;
    uintptr_t frame =
        rule->expression ? evaluate(state, rule->expression, &loads) : registers[rule->base] + (uintptr_t)rule->offset;
    uintptr_t return_address = read_word(state, frame + (uintptr_t)(rule->saved[HF_KEPT_REGISTER_COUNT - 1] * 8));
    bool grows = rule->expression || rule->base != HF_RSP || frame >= registers[HF_RSP];
    if (state->faulted || !grows || return_address >= HF_STOPPED_HERE)
        return NULL;

    /* Finding the next rule may evict this one from the cache. */
    hf_unwind_rule own = *rule;
    const hf_unwind_rule *next = find_rule(state, return_address);
    if (!next && !is_signal_return(state, return_address))
        return NULL;

    for (size_t index = 0; index < HF_KEPT_REGISTER_COUNT - 1; index++) {
        if (own.saved[index] != HF_RULE_UNCHANGED)
            registers[hf_kept_registers[index]] =
                own.saved[index] == HF_RULE_UNKNOWN ? 0 : read_word(state, frame + (uintptr_t)(own.saved[index] * 8));
    }
    /* Of the runtime's two steps that load once, the one out of a callback adds more to what it loaded. */
    if (loads == 1 && own.expression[own.expression[0]] > 16)
        state->callback_frame = frame;
    registers[HF_RSP] = frame;
    registers[HF_RIP] = return_address;
    return next ? next : &into_signal_frame;
}

static void load_registers(walk *state, uintptr_t context)
{
    static const uint8_t by_dwarf_number[HF_REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
    };
    uintptr_t saved = context + offsetof(ucontext_t, uc_mcontext.gregs);
    for (size_t number = 0; number < HF_REGISTER_COUNT; number++)
        state->registers[number] = read_word(state, saved + (uintptr_t)by_dwarf_number[number] * 8);
}

/* A raise cuts the stack and then pops its way to the handler. In between no rule holds, so the thread is moved on to
 * the handler. */
static void finish_raise(walk *state)
{
    uintptr_t *registers = state->registers;
    uintptr_t address = registers[HF_RIP];
    size_t pops = code_is(state, address, CODE("\x41\x5b\x41\xff\xe3")) ? 1 : 0;
    if (code_is(state, address, CODE("\x41\x8f\x46?\x41\x5b\x41\xff\xe3")) ||
        code_is(state, address, CODE("\x41\x8f\x46?\xc3")))
        pops = 2;
    if (code_is(state, address - 4, CODE("\x41\x8f\x46?\xc3")))
        pops = 1;
    if (code_is(state, address - 2, CODE("\x41\x5b\x41\xff\xe3")))
        registers[HF_RIP] = registers[HF_R11];
    if (pops) {
        registers[HF_RSP] += pops * 8;
        registers[HF_RIP] = read_word(state, registers[HF_RSP] - 8);
    }
}

/* With frame pointers, OCaml's tables miss the `pop %rbp` before a return or a tail call. */
static bool has_left_its_frame(const walk *state, uintptr_t address)
{
    return code_is(state, address, CODE("\xc3")) || code_is(state, address - 1, CODE("\x5d\xe9")) ||
           code_is(state, address - 1, CODE("\x5d\xeb")) || code_is(state, address - 1, CODE("\x5d\xff")) ||
           code_is(state, address - 1, CODE("\x5d\x41\xff"));
}

/* Starts from a saved context: stores the key of where it stopped, moves to its caller and gives that one's rule. */
static const hf_unwind_rule *leave_context(walk *state, uintptr_t context, uintptr_t *key_out)
{
    static const hf_unwind_rule frameless = {.base = HF_RSP, .offset = 8, .saved[HF_KEPT_REGISTER_COUNT - 1] = -1};
    load_registers(state, context);
    finish_raise(state);
    uintptr_t address = state->registers[HF_RIP] % HF_STOPPED_HERE;
    *key_out = address | HF_STOPPED_HERE;

    const hf_unwind_rule *next = has_left_its_frame(state, address) ? step(state, &frameless) : NULL;
    if (next)
        return next;
    const hf_unwind_rule *rule = find_rule(state, *key_out);
    return rule && rule->saved[HF_KEPT_REGISTER_COUNT - 1] != HF_RULE_UNKNOWN ? step(state, rule) : NULL;
}

size_t hf_unwind(hf_unwinder *unwinder, const ucontext_t *context, uintptr_t *keys)
{
    walk state = {.unwinder = unwinder, .objects = hf_objects_current()};
    if (unwinder->unloads != state.objects->unloads) {
        memset(unwinder->cache, 0, sizeof unwinder->cache);
        unwinder->unloads = state.objects->unloads;
    }

    size_t count = 1;
    const hf_unwind_rule *rule = leave_context(&state, (uintptr_t)context, keys);
    while (rule && count < HF_UNWIND_MAX_FRAMES - 1) {
        if (rule->base == HF_REGISTER_COUNT) {
            rule = leave_context(&state, state.registers[HF_RSP], &keys[count++]);
            continue;
        }
        keys[count++] = state.registers[HF_RIP];
        if (rule->saved[HF_KEPT_REGISTER_COUNT - 1] == HF_RULE_UNKNOWN)
            return count;
        rule = step(&state, rule);
    }
    keys[count++] = HF_INCOMPLETE_KEY;
    return count;
}

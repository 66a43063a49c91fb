#include "cpu/unwinder.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "arch/linux/threads.h"
#include "object/dwarf_lines.h"
#include "recording/code_writer.h"

enum {
    PAGE_BYTES = 4096, /* the smallest that a system has */
    KNOWN_PAGES = 8,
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
    hf_address_space code;
    uintptr_t registers[HF_DWARF_REGISTER_COUNT];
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

static const void *loaded_code(void *objects, uintptr_t address, size_t length)
{
    const hf_object *object = hf_objects_find(objects, address);
    return object && object->code_end - address >= length ? (const void *)address : NULL;
}

/* Around a call of the collector the tables know nothing of open exception handlers, so the rule is that of the place
 * where the code goes on. */
static const hf_unwind_rule *find_rule(walk *state, uintptr_t key)
{
    hf_cached_rule *cached = &state->unwinder->cache[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - HF_UNWIND_CACHE_BITS)];
    if (cached->key == key)
        return key ? &cached->rule : NULL;

    bool stopped = key & HF_STOPPED_HERE;
    uintptr_t address = stopped ? key - HF_STOPPED_HERE : key - 1;
    const hf_object *object = hf_objects_find(state->objects, address);
    if (!object || (!stopped && !hf_arch_follows_call(&state->code, key)))
        return NULL;
    address = hf_arch_skip_collector_call(&state->code, address, stopped);
    bool has_rule = hf_unwind_rule_find(object->unwind_index, address, &cached->rule);
    if (!hf_arch_mend_rule(&state->code, address, has_rule, &cached->rule))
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
        if (operation >= OP_BREG0 && operation < OP_BREG0 + HF_MIN(HF_DWARF_REGISTER_COUNT, 32)) {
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

/* Moves to the caller if the rule leads to a credible one, and gives the caller's rule. */
static const hf_unwind_rule *step(walk *state, const hf_unwind_rule *rule)
{
    static const hf_unwind_rule into_signal_frame = {.base = HF_DWARF_REGISTER_COUNT};
    uintptr_t *registers = state->registers;
    unsigned loads = 0;
    state->faulted = false;
    uintptr_t frame =
        rule->expression ? evaluate(state, rule->expression, &loads) : registers[rule->base] + (uintptr_t)rule->offset;
    bool is_in_register = HF_HAS_LINK_REGISTER && rule->saved[HF_RULE_RETURN] == HF_RULE_UNCHANGED;
    uintptr_t return_address = is_in_register ? registers[rule->return_register]
                                              : read_word(state, frame + (uintptr_t)(rule->saved[HF_RULE_RETURN] * 8));
    return_address &= HF_CODE_ADDRESS_MASK;
    bool grows = rule->expression || rule->base != HF_DWARF_STACK_POINTER || frame >= registers[HF_DWARF_STACK_POINTER];
    if (state->faulted || !grows || return_address >= HF_STOPPED_HERE)
        return NULL;

    /* Finding the next rule may evict this one from the cache. */
    hf_unwind_rule own = *rule;
    const hf_unwind_rule *next = find_rule(state, return_address);
    if (!next && !hf_arch_is_signal_return(&state->code, return_address))
        return NULL;

    for (size_t index = 0; index < HF_RULE_RETURN; index++) {
        if (own.saved[index] != HF_RULE_UNCHANGED)
            registers[hf_kept_registers[index]] =
                own.saved[index] == HF_RULE_UNKNOWN ? 0 : read_word(state, frame + (uintptr_t)(own.saved[index] * 8));
    }
    /* Of the runtime's two steps that load once, the one out of a callback adds more to what it loaded. */
    if (loads == 1 && own.expression[own.expression[0]] > 16)
        state->callback_frame = frame;
    /* The caller's own return address is never where its callee's was. */
    registers[HF_DWARF_RETURN_ADDRESS] = 0;
    if (is_in_register)
        registers[own.return_register] = 0;
    registers[HF_DWARF_STACK_POINTER] = frame;
    registers[HF_DWARF_ADDRESS] = return_address;
    return next ? next : &into_signal_frame;
}

static void load_registers(walk *state, uintptr_t context)
{
    for (unsigned number = 0; number < HF_DWARF_REGISTER_COUNT; number++)
        state->registers[number] = read_word(state, context + hf_arch_signal_register_offset(number));
}

/* While an exception is being raised no rule holds, so the thread is moved on to the handler. */
static void finish_raise(walk *state)
{
    uintptr_t *registers = state->registers;
    bool is_handler_in_register;
    size_t pops = hf_arch_pops_left_in_raise(&state->code, registers[HF_DWARF_ADDRESS], &is_handler_in_register);
    if (is_handler_in_register)
        registers[HF_DWARF_ADDRESS] = registers[HF_DWARF_HANDLER];
    if (pops) {
        registers[HF_DWARF_STACK_POINTER] += pops * 8;
        registers[HF_DWARF_ADDRESS] = read_word(state, registers[HF_DWARF_STACK_POINTER] - 8);
    }
}

/* Starts from a saved context: stores the key of where it stopped, moves to its caller and gives that one's rule. */
static const hf_unwind_rule *leave_context(walk *state, uintptr_t context, uintptr_t *key_out)
{
    load_registers(state, context);
    finish_raise(state);
    uintptr_t address = state->registers[HF_DWARF_ADDRESS] % HF_STOPPED_HERE;
    *key_out = address | HF_STOPPED_HERE;

    const hf_unwind_rule *next =
        hf_arch_has_left_frame(&state->code, address) ? step(state, &hf_arch_frameless_rule) : NULL;
    if (next)
        return next;
    const hf_unwind_rule *rule = find_rule(state, *key_out);
    return rule && rule->saved[HF_RULE_RETURN] != HF_RULE_UNKNOWN ? step(state, rule) : NULL;
}

size_t hf_unwind(hf_unwinder *unwinder, const ucontext_t *context, uintptr_t *keys)
{
    walk state = {.unwinder = unwinder, .objects = hf_objects_current()};
    state.code = (hf_address_space){loaded_code, (void *)state.objects};
    if (unwinder->unloads != state.objects->unloads) {
        memset(unwinder->cache, 0, sizeof unwinder->cache);
        unwinder->unloads = state.objects->unloads;
    }

    size_t count = 1;
    const hf_unwind_rule *rule = leave_context(&state, (uintptr_t)context, keys);
    while (rule && count < HF_UNWIND_MAX_FRAMES - 1) {
        if (rule->base == HF_DWARF_REGISTER_COUNT) {
            uintptr_t saved = state.registers[HF_DWARF_STACK_POINTER] + hf_arch_signal_context_offset;
            rule = leave_context(&state, saved, &keys[count++]);
            continue;
        }
        keys[count++] = state.registers[HF_DWARF_ADDRESS];
        if (rule->saved[HF_RULE_RETURN] == HF_RULE_UNKNOWN)
            return count;
        rule = step(&state, rule);
    }
    keys[count++] = HF_INCOMPLETE_KEY;
    return count;
}

/* Each call on a wanted line is redirected to a stub of its own, which counts down and goes on to the callee.
 *
 * At zero the stub puts the arguments aside and enters C as an `external` would. The call's own return address is on
 * top of the stack then, so its descriptor describes the frame. The C function returns not there but to code that
 * restores the arguments and makes the call after all. No signal is involved. */
#include "ocaml/line_triggers.h"

#include "recording/notice.h"

#if defined(__linux__) && defined(__x86_64__)

#include <stdatomic.h>
#include <sys/mman.h>

#include "base/bytes.h"
#include "ocaml/call_points.h"
#include "ocaml/host.h"

enum {
    STUB_BYTES = 48,
    NEARBY_STEP_BYTES = 1 << 20,
    NEARBY_BYTES = 1 << 30,
};

typedef struct {
    hf_slice name;
    atomic_bool has_fired;
} trigger;

/* The offsets are those that the assembly uses. */
typedef struct {
    uint64_t countdown;                        /* 0 */
    void (*enter)(void);                       /* 8 */
    uintptr_t c_call;                          /* 16 */
    void (*handler)(void *);                   /* 24 */
    uintptr_t onward;                          /* 32 */
    void (*volatile *return_slot)(void);       /* 40 */
    hf_value registers[HF_ARGUMENT_REGISTERS]; /* 48 */
    double floats[8];                          /* 128 */
    hf_call_point call;                        /* 192, starting with the return address */
    size_t trigger;
} armed_call;

static trigger triggers[HF_MAX_SNAPSHOT_LINES];
static void (*take_snapshot)(hf_slice name);
static HF_THREAD_LOCAL const trigger *firing;

/* A preloaded recorder's snapshots show this name. */
static hf_value arguments_of_the_call[HF_MAX_SNAPSHOT_LINES][HF_ARGUMENT_REGISTERS];

void hf_line_enter(void);
void hf_line_resume(void);

/* r10 holds the armed call; it and r11 are free at any call. r15 is reloaded from the domain's young_ptr. */
__asm__(".pushsection .text\n"
        ".globl hf_line_enter, hf_line_resume\n"
        ".hidden hf_line_enter, hf_line_resume\n"
        "hf_line_enter:\n"
        "    .set .Lhf_offset, 48\n"
        "    .irp register, rax, rbx, rdi, rsi, rdx, rcx, r8, r9, r12, r13\n"
        "    mov %\\register, .Lhf_offset(%r10)\n"
        "    .set .Lhf_offset, .Lhf_offset + 8\n"
        "    .endr\n"
        "    .irp number, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "    movsd %xmm\\number, 128 + 8 * \\number(%r10)\n"
        "    .endr\n"
        "    mov %rsp, 40(%r10)\n"
        "    mov %r10, %rbx\n"
        "    mov %r10, %rdi\n"
        "    mov 24(%r10), %rax\n"
        "    jmp *16(%r10)\n"
        "hf_line_resume:\n"
        "    mov %rbx, %r10\n"
        "    pushq 192(%r10)\n"
        "    mov 8(%r14), %r15\n"
        "    .set .Lhf_offset, 48\n"
        "    .irp register, rax, rbx, rdi, rsi, rdx, rcx, r8, r9, r12, r13\n"
        "    mov .Lhf_offset(%r10), %\\register\n"
        "    .set .Lhf_offset, .Lhf_offset + 8\n"
        "    .endr\n"
        "    .irp number, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "    movsd 128 + 8 * \\number(%r10), %xmm\\number\n"
        "    .endr\n"
        "    jmp *32(%r10)\n"
        ".popsection\n");

_Static_assert(offsetof(armed_call, registers) == 48 && offsetof(armed_call, call) == 192, "as in the assembly");

static void fire(void)
{
    take_snapshot(firing->name);
}

/* While we wait to stop the world, another domain may collect, and move arguments that we don't know of. */
static bool could_lose_arguments(const hf_call_point *call)
{
    const volatile intptr_t *domains = (const volatile intptr_t *)hf_host.runtime.caml_num_domains_running;
    return call->may_have_more && hf_host.runtime.layout.has_domains && *domains > 1;
}

static void on_call(void *context)
{
    armed_call *armed = context;
    trigger *reached = &triggers[armed->trigger];
    if (could_lose_arguments(&armed->call)) {
        if (!reached->has_fired) {
            hf_notice("%s: passing over a call of a C function or a local closure, as several domains are running",
                      reached->name.text);
        }
    } else if (!atomic_exchange(&reached->has_fired, true)) {
        hf_value *arguments = arguments_of_the_call[armed->trigger];
        memcpy(arguments, armed->registers, sizeof armed->registers);
        firing = reached;
        hf_host.keeping_roots(fire, arguments, armed->call.value_count);
        memcpy(armed->registers, arguments, sizeof armed->registers);
    }
    *armed->return_slot = hf_line_resume;
}

/* Memory that a 32-bit offset reaches from the code, or NULL. It lies below, where it is not in the way of the heap. */
static uint8_t *map_near(uintptr_t code, size_t bytes)
{
    for (uintptr_t distance = NEARBY_STEP_BYTES; distance < code && distance < NEARBY_BYTES;
         distance += NEARBY_STEP_BYTES) {
        uint8_t *memory =
            mmap((void *)(code - distance), bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED)
            return NULL;
        if (code - (uintptr_t)memory < NEARBY_BYTES)
            return memory;
        munmap(memory, bytes);
    }
    return NULL;
}

static uint8_t *emit(uint8_t *code, const char *bytes, size_t length)
{
    memcpy(code, bytes, length);
    return code + length;
}

static void write_stub(uint8_t *code, armed_call *armed)
{
    uintptr_t target = hf_call_target(armed->call.return_address);
    if (!target)
        code = emit(code, "\x48\x8b\x3b", 3);                         /* mov (%rbx), %rdi */
    code = hf_store_u64(emit(code, "\x49\xba", 2), (uintptr_t)armed); /* mov $armed, %r10 */
    code = emit(code, "\xf0\x49\xff\x0a", 4);                         /* lock decq (%r10) */
    code = emit(code, "\x75\x04", 2);                                 /* jnz onward */
    code = emit(code, "\x41\xff\x62\x08", 4);                         /* jmp *8(%r10) */
    armed->onward = (uintptr_t)code;
    if (target)
        hf_store_u32(emit(code, "\xe9", 1), (uint32_t)(target - armed->onward - HF_CALL_BYTES)); /* jmp target */
    else
        emit(code, "\xff\xe7", 2); /* jmp *%rdi */
}

static bool redirect(uintptr_t return_address, const uint8_t *stub)
{
    uint8_t call[HF_CALL_BYTES];
    hf_store_u32(emit(call, "\xe8", 1), (uint32_t)((uintptr_t)stub - return_address));
    return hf_platform_patch_code((hf_function)(return_address - sizeof call), call, sizeof call);
}

/* The stubs and their data stay for as long as the program runs. */
static hf_error *arm_calls(size_t index, uint64_t count, const hf_line_calls *calls, uintptr_t c_call)
{
    size_t bytes = calls->points.count * STUB_BYTES;
    uint8_t *stubs = map_near(calls->points.items[0].return_address, bytes);
    armed_call *armed = stubs ? hf_array_new(armed_call, calls->points.count) : NULL;
    if (!armed)
        return &hf_out_of_memory;
    for (size_t point = 0; point < calls->points.count; point++) {
        armed[point] =
            (armed_call){count, hf_line_enter, c_call, on_call, .call = calls->points.items[point], .trigger = index};
        write_stub(stubs + point * STUB_BYTES, &armed[point]);
    }
    bool is_allowed = mprotect(stubs, bytes, PROT_READ | PROT_EXEC) == 0;
    for (size_t point = 0; is_allowed && point < calls->points.count; point++)
        is_allowed = redirect(armed[point].call.return_address, stubs + point * STUB_BYTES);
    return is_allowed ? NULL : hf_error_create(HF_ERROR_SYSTEM, "the system does not let the program change its code");
}

static void explain_absence(const char *name, const hf_line_calls *calls)
{
    /* `holdfast run` speaks for all its processes, of which most may lack the file. */
    if (!calls->has_file) {
        if (!hf_recorder_variable(HF_VARIABLE_SCRATCH))
            hf_notice("%s: the program has no such file, or it was compiled without -g", name);
        return;
    }
    hf_buffer lines = {0};
    for (size_t index = 0; index < 2 * (size_t)HF_NEAREST_LINES; index++) {
        uint32_t line = index < HF_NEAREST_LINES ? calls->before[HF_NEAREST_LINES - 1 - index]
                                                 : calls->after[index - HF_NEAREST_LINES];
        if (line)
            hf_buffer_printf(&lines, "%s%u", lines.length ? ", " : "", (unsigned)line);
    }
    hf_notice("%s: that line has no call to stop at (a tail call or an inlined one is none); %s%s", name,
              lines.length ? "the nearest lines that have one: " : "nor has any other line of the file",
              hf_buffer_text(&lines));
    hf_buffer_deinit(&lines);
}

static hf_error *arm_lines(hf_call_finder *finder, const hf_snapshot_schedule *schedule, hf_line_calls *calls)
{
    HF_TRY(hf_call_finder_init(finder, &hf_host.runtime));

    /* Once redirected, a call would no longer be recognised. */
    for (size_t index = 0; index < schedule->line_count; index++)
        HF_TRY(hf_call_finder_search(finder, &schedule->lines[index], &calls[index]));
    for (size_t index = 0; index < schedule->line_count; index++) {
        const hf_snapshot_line *line = &schedule->lines[index];
        triggers[index].name = (hf_slice){hf_duplicate(line->name.text, line->name.length), line->name.length};
        if (!triggers[index].name.text)
            return &hf_out_of_memory;
        if (calls[index].points.count == 0)
            explain_absence(triggers[index].name.text, &calls[index]);
        else
            HF_TRY(arm_calls(index, line->count, &calls[index], finder->c_call));
    }
    return NULL;
}

void hf_line_triggers_arm(const hf_snapshot_schedule *schedule, void (*take)(hf_slice name))
{
    if (schedule->line_count == 0 || take_snapshot)
        return;
    take_snapshot = take;
    hf_call_finder finder = {0};
    hf_line_calls calls[HF_MAX_SNAPSHOT_LINES] = {0};
    hf_error *error = arm_lines(&finder, schedule, calls);
    if (error)
        hf_notice("cannot take a snapshot at a line: %s", error->message);
    hf_error_destroy(error);
    for (size_t index = 0; index < schedule->line_count; index++)
        hf_vector_deinit(&calls[index].points);
    hf_call_finder_deinit(&finder);
}

#else

void hf_line_triggers_arm(const hf_snapshot_schedule *schedule, void (*take)(hf_slice name))
{
    (void)take;
    if (schedule->line_count > 0)
        hf_notice("a snapshot at a line needs x86-64 Linux; call Holdfast.snapshot there instead");
}

#endif

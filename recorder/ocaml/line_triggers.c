/* Each call on a wanted line gets a trap. Its handler runs with the call's own return address on top of the stack, so
 * that call's descriptor describes the frame. No signal is involved. */
#include "ocaml/line_triggers.h"

#include "arch/arch.h"
#include "recording/notice.h"

#ifdef HF_ARCH_HAS_TRAMPOLINES

#include <stdatomic.h>
#include <sys/mman.h>

#include "ocaml/call_points.h"
#include "ocaml/host.h"

enum {
    NEARBY_STEP_BYTES = 1 << 20
};

typedef struct {
    hf_slice name;
    atomic_bool has_fired;
} trigger;

typedef struct {
    hf_call_trap trap;
    hf_call_point call;
    size_t trigger;
} armed_call;

static trigger triggers[HF_MAX_SNAPSHOT_LINES];
static void (*take_snapshot)(hf_slice name);
static HF_THREAD_LOCAL const trigger *firing;

/* A preloaded recorder's snapshots show this name. */
static hf_value arguments_of_the_call[HF_MAX_SNAPSHOT_LINES][HF_ARGUMENT_REGISTERS];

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

static void on_call(hf_call_trap *trap)
{
    const armed_call *armed = (const armed_call *)trap;
    trigger *reached = &triggers[armed->trigger];
    if (could_lose_arguments(&armed->call)) {
        if (!reached->has_fired) {
            hf_notice("%s: passing over a call of a C function or a local closure, as several domains are running",
                      reached->name.text);
        }
    } else if (!atomic_exchange(&reached->has_fired, true)) {
        hf_value *arguments = arguments_of_the_call[armed->trigger];
        memcpy(arguments, trap->arguments, sizeof trap->arguments);
        firing = reached;
        hf_host.keeping_roots(fire, arguments, armed->call.value_count);
        memcpy(trap->arguments, arguments, sizeof trap->arguments);
    }
    hf_call_trap_resume(trap);
}

/* Memory that a call reaches from the code, or NULL. It lies below, where it is not in the way of the heap. */
static uint8_t *map_near(uintptr_t code, size_t bytes)
{
    for (uintptr_t distance = NEARBY_STEP_BYTES; distance < code && distance < HF_CALL_REACH_BYTES;
         distance += NEARBY_STEP_BYTES) {
        uint8_t *memory =
            mmap((void *)(code - distance), bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED)
            return NULL;
        if (code - (uintptr_t)memory < HF_CALL_REACH_BYTES)
            return memory;
        munmap(memory, bytes);
    }
    return NULL;
}

/* The stubs and their data stay for as long as the program runs. */
static hf_error *arm_calls(size_t index, uint64_t count, const hf_line_calls *calls, uintptr_t c_call)
{
    size_t bytes = calls->points.count * HF_TRAP_STUB_BYTES;
    uint8_t *stubs = map_near(calls->points.items[0].return_address, bytes);
    armed_call *armed = stubs ? hf_array_new(armed_call, calls->points.count) : NULL;
    if (!armed)
        return &hf_out_of_memory;
    for (size_t point = 0; point < calls->points.count; point++) {
        hf_call_point call = calls->points.items[point];
        armed[point] = (armed_call){{count, c_call, on_call, call.return_address}, call, index};
        hf_call_trap_write_stub(&armed[point].trap, stubs + point * HF_TRAP_STUB_BYTES);
    }
    bool is_allowed = mprotect(stubs, bytes, PROT_READ | PROT_EXEC) == 0;
    for (size_t point = 0; is_allowed && point < calls->points.count; point++)
        is_allowed = hf_call_trap_install(&armed[point].trap, stubs + point * HF_TRAP_STUB_BYTES);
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

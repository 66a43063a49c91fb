/* Each call on a wanted line gets a trap. Its handler runs with the call's own return address, so that
 * call's descriptor describes the frame. No signal is involved. */
#include "ocaml/line_triggers.h"
#include "base/shared_word.h"

#include "arch/arch.h"
#include "recording/notice.h"

#ifdef HF_ARCH_HAS_TRAMPOLINES

#include "ocaml/call_points.h"
#include "ocaml/host.h"
#include "ocaml/stripped_symbols.h"
#include "os/code_memory.h"

enum {
    NEARBY_STEP_BYTES = 1 << 20
};

typedef struct {
    hf_slice name;
    hf_shared_word has_fired;
} trigger;

typedef struct {
    hf_call_trap trap;
    hf_call_point call;
    size_t trigger;
} armed_call;

static trigger triggers[HF_MAX_SNAPSHOT_PLACES];
static void (*take_snapshot)(hf_slice name);
static HF_THREAD_LOCAL const trigger *firing;

/* A preloaded recorder's snapshots show this name. */
static hf_value arguments_of_the_call[HF_MAX_SNAPSHOT_PLACES][HF_ARGUMENT_REGISTERS];

static void fire(void)
{
    take_snapshot(firing->name);
}

/* While we wait to stop the world, another domain may collect, and move arguments that we don't know of. */
static bool could_lose_arguments(const hf_call_point *call)
{
    hf_shared_word *domains = (hf_shared_word *)hf_host.runtime.caml_num_domains_running;
    return call->may_have_more && hf_host.runtime.layout.has_domains && hf_shared_load(domains) > 1;
}

static void on_call(hf_call_trap *trap)
{
    const armed_call *armed = (const armed_call *)trap;
    trigger *reached = &triggers[armed->trigger];
    if (could_lose_arguments(&armed->call)) {
        if (!hf_shared_load(&reached->has_fired)) {
            hf_notice("%s: passing over a call of a C function or a local closure, as several domains are running",
                      reached->name.text);
        }
    } else if (hf_shared_replace(&reached->has_fired, false, true)) {
        hf_value *arguments = arguments_of_the_call[armed->trigger];
        memcpy(arguments, trap->arguments, sizeof trap->arguments);
        firing = reached;
        hf_host.keeping_roots(fire, arguments, armed->call.value_count);
        memcpy(trap->arguments, arguments, sizeof trap->arguments);
    }
}

/* Memory that a call reaches from the code, or NULL. It lies below, where it is not in the way of the heap. */
static uint8_t *map_near(uintptr_t code, size_t bytes)
{
    for (uintptr_t distance = NEARBY_STEP_BYTES; distance < code && distance < HF_CALL_REACH_BYTES;
         distance += NEARBY_STEP_BYTES) {
        uint8_t *memory = hf_code_memory_map(code - distance, bytes);
        if (!memory)
            continue;
        if (code - (uintptr_t)memory < HF_CALL_REACH_BYTES)
            return memory;
        hf_code_memory_unmap(memory, bytes);
    }
    return NULL;
}

/* The stubs and their data stay for as long as the program runs. */
static hf_error *arm_calls(size_t index, uint64_t count, const hf_place_calls *calls, uintptr_t c_call)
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
    bool is_allowed = hf_code_memory_seal(stubs, bytes);
    for (size_t point = 0; is_allowed && point < calls->points.count; point++)
        is_allowed = hf_call_trap_install(&armed[point].trap, stubs + point * HF_TRAP_STUB_BYTES);
    return is_allowed ? NULL : hf_error_create(HF_ERROR_SYSTEM, "the system does not let the program change its code");
}

static void explain_absence(const hf_snapshot_place *place, const hf_place_calls *calls)
{
    /* `holdfast run` speaks for all its processes, of which most may lack the file. */
    if (!calls->is_in_program && hf_recorder_variable(HF_VARIABLE_SCRATCH))
        return;
    hf_buffer text = {0};
    hf_place_explain_absence(place, calls, &text);
    hf_notice("%s", hf_buffer_text(&text));
    hf_buffer_deinit(&text);
}

typedef struct {
    hf_address_space space;
    hf_symbols symbols;
    hf_ocaml_frames frames;
    hf_call_finder finder;
    hf_place_calls calls[HF_MAX_SNAPSHOT_PLACES];
} search;

static hf_error *arm_places(search *found, const hf_snapshot_schedule *schedule)
{
    HF_TRY(hf_ocaml_load_own_symbols(&found->symbols));
    HF_TRY(hf_ocaml_frames_init(&found->frames, &hf_host.runtime, &found->space, &found->symbols));
    HF_TRY(hf_call_finder_init(&found->finder, &found->frames, &found->symbols));

    /* Once redirected, a call would no longer be recognised. */
    for (size_t index = 0; index < schedule->place_count; index++)
        HF_TRY(hf_call_finder_search(&found->finder, &schedule->places[index], &found->calls[index]));
    for (size_t index = 0; index < schedule->place_count; index++) {
        const hf_snapshot_place *place = &schedule->places[index];
        triggers[index].name = (hf_slice){hf_duplicate(place->name.text, place->name.length), place->name.length};
        if (!triggers[index].name.text)
            return &hf_out_of_memory;
        if (found->calls[index].points.count == 0)
            explain_absence(place, &found->calls[index]);
        else
            HF_TRY(arm_calls(index, place->count, &found->calls[index], found->finder.c_call));
    }
    return NULL;
}

void hf_line_triggers_arm(const hf_snapshot_schedule *schedule, void (*take)(hf_slice name))
{
    if (schedule->place_count == 0 || take_snapshot)
        return;
    take_snapshot = take;
    search found = {0};
    hf_error *error = arm_places(&found, schedule);
    if (error)
        hf_notice("cannot take a snapshot at a line: %s", error->message);
    hf_error_destroy(error);
    for (size_t index = 0; index < schedule->place_count; index++)
        hf_vector_deinit(&found.calls[index].points);
    hf_call_finder_deinit(&found.finder);
    hf_ocaml_frames_deinit(&found.frames);
    hf_symbols_deinit(&found.symbols);
}

#else

void hf_line_triggers_arm(const hf_snapshot_schedule *schedule, void (*take)(hf_slice name))
{
    (void)take;
    if (schedule->place_count > 0)
        hf_notice("a snapshot at a line needs " HF_KNOWN_SYSTEMS "; call Holdfast.snapshot there instead");
}

#endif

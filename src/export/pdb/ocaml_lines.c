/* A line for each instruction of an OCaml function, though the frame tables have one only for calls and allocations.
 *
 * The straight code that leads to a call has that call's line, so that a breakpoint there is reached only if the call
 * is. Other code goes on with the line before it, which gives it no breakpoint. */
#include "export/pdb/debug_info.h"

typedef struct {
    uintptr_t descriptor; /* whose line the step has, or 0 */
    bool leads_there;     /* and so is inside its inlined calls too */
    bool is_joined;       /* other code jumps here */
    bool is_aside;        /* part of what a failed check leads to, after the function's body */
    size_t aside;         /* for a check, the index of the call that it leads to; else 0 */
} step_line;

static uintptr_t described_source(const hf_ocaml_function *function, size_t index)
{
    const hf_code_step *step = &function->steps[index];
    bool is_call = step->kind == HF_STEP_CALL || step->kind == HF_STEP_RAISE;
    uintptr_t descriptor = is_call ? hf_ocaml_frames_find(function->frames, step->address + step->length) : 0;
    hf_source_frame source;
    return descriptor && hf_ocaml_frames_outermost(function->frames, descriptor, &source) ? descriptor : 0;
}

/* A failed check of the heap, the stack or an index calls the runtime, perhaps between a push and a pop, and may jump
 * back. */
static size_t mark_aside(const hf_ocaml_function *function, hf_address_range assembly, size_t target, step_line *lines)
{
    size_t pushes = target < function->count && function->steps[target].growth > 0;
    size_t call = target + pushes;
    if (call >= function->count || !hf_range_holds(assembly, function->steps[call].target))
        return 0;
    size_t last = function->steps[call].kind == HF_STEP_RAISE ? call : call + pushes + 1;
    for (size_t index = target; index <= last && index < function->count; index++)
        lines[index].is_aside = true;
    return call;
}

static void mark_join(const hf_ocaml_function *function, uintptr_t target, step_line *lines)
{
    size_t index = hf_ocaml_function_step_at(function, target);
    if (index < function->count)
        lines[index].is_joined = true;
}

static void mark_flow(const hf_ocaml_function *function, hf_address_range assembly, step_line *lines)
{
    for (size_t index = 0; index < function->count; index++) {
        const hf_code_step *step = &function->steps[index];
        if (step->is_if_below)
            lines[index].aside =
                mark_aside(function, assembly, hf_ocaml_function_step_at(function, step->target), lines);
        if (step->kind == HF_STEP_BRANCH || (step->kind == HF_STEP_JUMP && !lines[index].is_aside))
            mark_join(function, step->target, lines);
    }
    const hf_address_table *cases = &function->unit->cases;
    size_t end = hf_address_table_rank(cases, function->code.end);
    for (size_t rank = hf_address_table_rank(cases, function->code.start); rank < end; rank++)
        mark_join(function, cases->items[rank].value, lines);
}

static void spread_backwards(const hf_ocaml_function *function, step_line *lines)
{
    uintptr_t ahead = 0;
    for (size_t index = function->count; index-- > 0;) {
        const hf_code_step *step = &function->steps[index];
        if (!hf_step_goes_on(step) || step->kind == HF_STEP_PADDING ||
            (step->kind == HF_STEP_BRANCH && !lines[index].aside))
            ahead = 0;
        uintptr_t own = described_source(function, lines[index].aside ? lines[index].aside : index);
        ahead = own ? own : ahead;
        lines[index].descriptor = ahead;
        lines[index].leads_there = ahead != 0;
        ahead = lines[index].is_joined ? 0 : ahead;
    }
}

/* Some debuggers look for inlined calls at the return address itself, so those last one instruction longer if they can.
 */
static void spread_forwards(const hf_ocaml_function *function, step_line *lines)
{
    for (size_t index = 0; index < function->count; index++) {
        if (!lines[index].descriptor && index > 0) {
            lines[index].descriptor = lines[index - 1].descriptor;
            lines[index].leads_there = function->steps[index - 1].kind == HF_STEP_CALL && !lines[index].is_joined &&
                                       described_source(function, index - 1);
        }
        if (lines[index].aside > index && !lines[lines[index].aside].descriptor)
            lines[lines[index].aside].descriptor = lines[index].descriptor;
    }
}

static hf_error *add_rows(hf_debug_info *info, const hf_ocaml_function *function, const step_line *lines)
{
    const char *own_name = hf_strings_text(&info->texts, info->procedures.items[info->procedures.count - 1].name);
    for (size_t index = 0; index < function->count; index++) {
        const step_line *line = &lines[index];
        if (!line->descriptor ||
            (index > 1 && line->descriptor == line[-1].descriptor && line->leads_there == line[-1].leads_there))
            continue;
        hf_source_frame source[HF_MAX_INLINED_FRAMES];
        size_t count = line->leads_there ? hf_ocaml_frames_source(function->frames, line->descriptor, source) : 1;
        hf_ocaml_frames_outermost(function->frames, line->descriptor, &source[count - 1]);

        /* The first instruction has the function's own name, so that a breakpoint by name is at its entry. */
        if (index == 0 && !described_source(function, 0))
            source[count - 1].function = own_name;
        HF_TRY(hf_debug_info_add_row(info, function->steps[index].address, source, count));
    }
    return NULL;
}

hf_error *hf_debug_info_add_ocaml_lines(hf_debug_info *info, const hf_ocaml_function *function,
                                        hf_address_range assembly)
{
    step_line *lines = hf_array_new(step_line, function->count);
    if (!lines)
        return &hf_out_of_memory;
    mark_flow(function, assembly, lines);
    spread_backwards(function, lines);
    spread_forwards(function, lines);
    hf_error *error = add_rows(info, function, lines);
    hf_free(lines);
    return error;
}

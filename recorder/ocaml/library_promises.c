/* Promises' events, for the package holdfast-lwt. Lwt 5 runs in one thread at a time, so the table of sites needs no
 * lock. */
#define CAML_NAME_SPACE
#include <caml/mlvalues.h>

#include "ocaml/timeline_events.h"

value holdfast_lwt_is_on(value unit);
value holdfast_lwt_event(value kind, value task, value other, value text);
value holdfast_lwt_create(value parent, value task, value kind, value site);

/* Eio numbers its fibers from 0 too, and a program may use both. */
#define FIRST_PROMISE (UINT64_C(1) << 32)

/* Texts and frames stay in place for good, as the timeline needs. */
static hf_strings texts;
static hf_strings frames;

static hf_slice slice_of(value text)
{
    return (hf_slice){String_val(text), caml_string_length(text)};
}

static uint64_t task_of(value number)
{
    return Long_val(number) ? FIRST_PROMISE + (uint64_t)Long_val(number) : HF_NO_TASK;
}

static const char *keep(hf_strings *table, const void *bytes, size_t length)
{
    hf_string_id id;
    hf_error_destroy(hf_strings_intern(table, bytes, length, &id));
    return id ? hf_strings_text(table, id) : NULL;
}

static uintptr_t location_of(value site)
{
    hf_slice function = slice_of(Field(site, 0));
    hf_slice file = slice_of(Field(site, 1));
    if (file.length == 0)
        return 0;

    /* Its padding is compared too. */
    hf_source_frame frame;
    memset(&frame, 0, sizeof frame);
    frame.function = keep(&texts, function.text, function.length);
    frame.file = keep(&texts, file.text, file.length);
    frame.line = (uint32_t)Long_val(Field(site, 2));
    return (uintptr_t)keep(&frames, &frame, sizeof frame);
}

value holdfast_lwt_is_on(value unit)
{
    (void)unit;
    return Val_bool(hf_timeline_is_on());
}

value holdfast_lwt_event(value kind, value task, value other, value text)
{
    static const hf_timeline_kind kinds[] = {
        HF_TIMELINE_SWITCH, HF_TIMELINE_WAIT,   HF_TIMELINE_READ,   HF_TIMELINE_RESOLVE,
        HF_TIMELINE_FAIL,   HF_TIMELINE_CANCEL, HF_TIMELINE_MERGE,  HF_TIMELINE_LABEL,
        HF_TIMELINE_BEGIN,  HF_TIMELINE_END,    HF_TIMELINE_SIGNAL,
    };
    hf_program_event event = {kinds[Long_val(kind)], task_of(task), task_of(other), slice_of(text)};
    if (event.kind == HF_TIMELINE_BEGIN || event.kind == HF_TIMELINE_END)
        event.span = HF_SPAN_SLEEP;
    hf_timeline_emit(&event);
    return Val_unit;
}

value holdfast_lwt_create(value parent, value task, value kind, value site)
{
    hf_timeline_emit(
        &(hf_program_event){HF_TIMELINE_CREATE, task_of(parent), task_of(task), slice_of(kind), location_of(site)});
    return Val_unit;
}

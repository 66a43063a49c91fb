#include "ocaml/timeline_events.h"

#include "core/session.h"
#include "ocaml/event_rings.h"
#include "ocaml/host.h"
#include "recording/notice.h"
#include "recording/timeline_writer.h"

typedef struct {
    const char *name;
    hf_function earlier_begin;
    hf_function earlier_end;
    uint64_t start_time;
} gc_slice;

static bool is_on;
static HF_THREAD_LOCAL uint64_t running_task = HF_NO_TASK;

/* OCaml 4 runs one thread at a time. */
static gc_slice minor_slice = {"minor"};
static gc_slice major_slice = {"major"};

bool hf_timeline_is_on(void)
{
    return is_on;
}

uint64_t hf_timeline_running_task(void)
{
    return running_task;
}

/* An entry of a raw backtrace is an OCaml int, so it is odd. */
static size_t resolve_location(void *context, uintptr_t key, hf_source_frame *frames)
{
    (void)context;
    if (key & 1)
        return hf_host.resolver.resolve(hf_host.resolver.context, key, frames);
    frames[0] = *(const hf_source_frame *)key;
    return 1;
}

static void write_event(hf_event_writer *writer, const hf_program_event *event, uint32_t lane)
{
    hf_timeline_event written = {
        .time = hf_monotonic_ns(),
        .kind = event->kind,
        .lane = lane,
        .task = event->task,
        .other = event->other,
        .name = event->name.length ? hf_code_writer_name(&writer->code, event->name) : 0,
        .location = event->location ? hf_code_writer_number(&writer->code, event->location) : 0,
        .span = event->span,
        .duration = event->duration,
        .value = event->value,
    };
    hf_timeline_write(writer, &written);
}

void hf_timeline_emit(const hf_program_event *event)
{
    if (event->kind == HF_TIMELINE_SWITCH)
        running_task = event->task;
    uint32_t lane = hf_host.domain_slot ? (uint32_t)hf_int_of_value(hf_host.domain_slot(hf_value_of_int(0))) : 0;

    hf_platform_lock();
    hf_event_writer *writer = hf_session_observer(HF_SESSION_TIMELINE, (hf_code_resolver){resolve_location, NULL});
    if (writer)
        write_event(writer, event, lane);
    hf_platform_unlock();
}

static void begin_slice(gc_slice *slice)
{
    if (slice->earlier_begin)
        slice->earlier_begin();
    slice->start_time = is_on ? hf_monotonic_ns() : 0;
}

static void end_slice(const gc_slice *slice)
{
    if (is_on && slice->start_time) {
        hf_timeline_emit(&(hf_program_event){
            .kind = HF_TIMELINE_SPAN,
            .task = HF_NO_TASK,
            .other = HF_NO_TASK,
            .name = hf_slice_of(slice->name),
            .span = HF_SPAN_GC_PAUSE,
            .duration = hf_monotonic_ns() - slice->start_time,
        });
    }
    if (slice->earlier_end)
        slice->earlier_end();
}

static void begin_minor(void)
{
    begin_slice(&minor_slice);
}

static void end_minor(void)
{
    end_slice(&minor_slice);
}

static void begin_major(void)
{
    begin_slice(&major_slice);
}

static void end_major(void)
{
    end_slice(&major_slice);
}

static hf_function exchange(hf_function *hook, hf_function replacement)
{
    hf_function earlier = *hook;
    *hook = replacement;
    return earlier;
}

/* They stay for good, since the program may have chained its own to them. */
static void install_gc_hooks(const hf_host_gc_hooks *hooks)
{
    static bool installed;
    if (installed)
        return;
    installed = true;
    minor_slice.earlier_begin = exchange(hooks->minor_begin, begin_minor);
    minor_slice.earlier_end = exchange(hooks->minor_end, end_minor);
    major_slice.earlier_begin = exchange(hooks->major_begin, begin_major);
    major_slice.earlier_end = exchange(hooks->major_end, end_major);
}

void hf_timeline_start(void)
{
    is_on = true;
    if (hf_host.events.start)
        hf_event_rings_start();
    else if (hf_host.domain_id)
        hf_notice("this holdfast does not know the runtime events of %s, so the timeline lacks the GC", hf_host.name);
    else
        install_gc_hooks(&hf_host.gc_hooks);
}

void hf_timeline_stop(void)
{
    is_on = false;
    hf_event_rings_stop();
}

static void (*own_work_observer)(bool begins);

void hf_timeline_on_own_work(void (*observe)(bool begins))
{
    own_work_observer = observe;
}

void hf_timeline_mark_own_work(hf_timeline_kind kind, const char *name)
{
    if (own_work_observer)
        own_work_observer(kind == HF_TIMELINE_BEGIN);
    if (hf_timeline_is_on())
        hf_timeline_emit(&(hf_program_event){kind, HF_NO_TASK, HF_NO_TASK, hf_slice_of(name)});
}

#include "formats/eio.h"

static const hf_eio_lane idle_lane = {HF_NO_TASK, HF_NO_TASK, HF_NO_TASK};

void hf_eio_deinit(hf_eio *eio)
{
    hf_vector_deinit(&eio->lanes);
    hf_map_deinit(&eio->innermost);
    hf_map_deinit(&eio->outer);
    hf_map_deinit(&eio->reusable);
}

uint64_t hf_eio_running(const hf_eio *eio, uint32_t lane)
{
    return lane < eio->lanes.count ? eio->lanes.items[lane].running : HF_NO_TASK;
}

void hf_eio_forget(hf_eio *eio, uint32_t lane)
{
    if (lane < eio->lanes.count)
        eio->lanes.items[lane] = idle_lane;
}

/* Eio's ids are never negative, so these keys are free for lanes. */
static uint64_t lane_key(const hf_timeline_output *output)
{
    return UINT64_MAX - 1 - output->lane;
}

static hf_error *enter_context(hf_eio *eio, hf_timeline_output *output, uint64_t fiber, const hf_eio_event *event)
{
    uint64_t owner = fiber == HF_NO_TASK || hf_slice_equals(event->text, "root") ? lane_key(output) : fiber;
    const uint64_t *outer = hf_map_find(&eio->innermost, owner);
    if (outer)
        HF_TRY(hf_map_put(&eio->outer, event->id, *outer));
    HF_TRY(hf_map_put(&eio->innermost, owner, event->id));
    return hf_timeline_emit_tasks(output, HF_TIMELINE_CREATE_OBJECT, fiber, event->id, event->text);
}

static hf_error *exit_context(hf_eio *eio, hf_timeline_output *output, uint64_t fiber)
{
    uint64_t owner = hf_map_find(&eio->innermost, fiber) ? fiber : lane_key(output);
    uint64_t context;
    uint64_t outer;
    if (!hf_map_remove(&eio->innermost, owner, &context))
        return hf_timeline_emit_tasks(output, HF_TIMELINE_OTHER, HF_NO_TASK, HF_NO_TASK, HF_NO_NAME);
    if (hf_map_remove(&eio->outer, context, &outer))
        HF_TRY(hf_map_put(&eio->innermost, owner, outer));
    return hf_timeline_emit_tasks(output, HF_TIMELINE_RESOLVE, fiber, context, HF_NO_NAME);
}

static hf_error *stop_running(hf_eio_lane *lane, hf_timeline_output *output)
{
    lane->suspended = lane->running;
    lane->running = HF_NO_TASK;
    return hf_timeline_emit_tasks(output, HF_TIMELINE_SWITCH, HF_NO_TASK, HF_NO_TASK, HF_NO_NAME);
}

static hf_error *start_running(hf_eio_lane *lane, hf_timeline_output *output, uint64_t fiber)
{
    uint64_t spawner = lane->spawner;
    *lane = idle_lane;
    lane->running = fiber;
    HF_TRY(hf_timeline_emit_tasks(output, HF_TIMELINE_SWITCH, fiber, HF_NO_TASK, HF_NO_NAME));
    if (spawner == HF_NO_TASK)
        return NULL;

    /* The record of the spawn, which note_spawner put off. */
    hf_timeline_record(output, output->start + output->time, output->lane);
    return hf_timeline_emit_tasks(output, HF_TIMELINE_SIGNAL, spawner, fiber, HF_NO_NAME);
}

/* A new domain names the fiber that spawned it before it has a fiber of its own. */
static hf_error *note_spawner(hf_eio_lane *lane, hf_timeline_output *output, uint64_t spawner)
{
    if (lane->running != HF_NO_TASK)
        return hf_timeline_emit_tasks(output, HF_TIMELINE_SIGNAL, spawner, lane->running, HF_NO_NAME);
    lane->spawner = spawner;
    hf_timeline_aside(output, output->start + output->time, output->lane);
    return hf_timeline_emit_tasks(output, HF_TIMELINE_OTHER, HF_NO_TASK, HF_NO_TASK, HF_NO_NAME);
}

/* Eio reports every cancellation as an error, also its own: of the loser of a race, and of a switch's daemons. */
static bool is_routine(hf_slice exception)
{
    return hf_slice_ends_with(exception, "Fiber.Not_first") || hf_slice_equals(exception, "Stdlib.Exit");
}

hf_error *hf_eio_emit(hf_eio *eio, hf_timeline_output *output, const hf_eio_event *event)
{
    while (eio->lanes.count <= output->lane)
        HF_TRY(hf_vector_push(&eio->lanes, idle_lane));
    hf_eio_lane *lane = &eio->lanes.items[output->lane];
    uint64_t fiber = lane->running;

    switch (event->kind) {
    case HF_EIO_FIBER:
        return start_running(lane, output, event->id);
    case HF_EIO_CREATE_FIBER:
        return hf_timeline_emit_tasks(output, HF_TIMELINE_CREATE, event->context, event->id, hf_slice_of("fiber"));
    case HF_EIO_CREATE_CONTEXT:
        return enter_context(eio, output, fiber, event);
    case HF_EIO_CREATE_OBJECT:
        if (!hf_slice_equals(event->text, "promise"))
            HF_TRY(hf_map_put(&eio->reusable, event->id, 1));
        return hf_timeline_emit_tasks(output, HF_TIMELINE_CREATE_OBJECT, fiber, event->id, event->text);
    case HF_EIO_EXIT_FIBER:
        HF_TRY(hf_timeline_emit_tasks(output, HF_TIMELINE_RESOLVE, event->id, event->id, HF_NO_NAME));
        return fiber == event->id ? stop_running(lane, output) : NULL;
    case HF_EIO_EXIT_CONTEXT:
        return exit_context(eio, output, fiber == HF_NO_TASK ? lane->suspended : fiber);
    case HF_EIO_SUSPEND_FIBER:
        HF_TRY(hf_timeline_emit_tasks(output, HF_TIMELINE_WAIT, fiber, HF_NO_TASK, event->text));
        return stop_running(lane, output);
    case HF_EIO_TRY_GET:
        /* A fiber says what it waits for after it has suspended. */
        return hf_timeline_emit_tasks(output, HF_TIMELINE_WAIT, fiber == HF_NO_TASK ? lane->suspended : fiber,
                                      event->id, HF_NO_NAME);
    case HF_EIO_GET:
        return hf_timeline_emit_tasks(output, HF_TIMELINE_READ, fiber, event->id, HF_NO_NAME);
    case HF_EIO_PUT:
        return hf_timeline_emit_tasks(output,
                                      hf_map_find(&eio->reusable, event->id) ? HF_TIMELINE_SIGNAL : HF_TIMELINE_RESOLVE,
                                      fiber, event->id, HF_NO_NAME);
    case HF_EIO_NAME:
        return hf_timeline_emit_tasks(output, HF_TIMELINE_LABEL, event->id, HF_NO_TASK, event->text);
    case HF_EIO_ERROR:
        return hf_timeline_emit_tasks(output, is_routine(event->text) ? HF_TIMELINE_CANCEL : HF_TIMELINE_FAIL, fiber,
                                      event->id, event->text);
    case HF_EIO_LOG:
        return hf_timeline_emit_tasks(output, HF_TIMELINE_NOTE, fiber, HF_NO_TASK, event->text);
    case HF_EIO_ENTER_SPAN:
    case HF_EIO_EXIT_SPAN:
        return hf_timeline_emit_span(output, event->kind == HF_EIO_ENTER_SPAN, HF_SPAN_USER, fiber, event->text);
    case HF_EIO_DOMAIN_SPAWN:
        return note_spawner(lane, output, event->id);
    case HF_EIO_SLEEP:
    case HF_EIO_WAKE:
        return hf_timeline_emit_span(output, event->kind == HF_EIO_SLEEP, HF_SPAN_SLEEP, HF_NO_TASK,
                                     hf_slice_of("sleep"));
    }
    return NULL;
}

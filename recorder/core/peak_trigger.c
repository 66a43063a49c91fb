#include "core/peak_trigger.h"

#include "base/compiler.h"

static const double smallest_heap = 1e6;

/* The kept snapshot has at least three quarters of a growing heap's peak, and all tries together walk under eight. */
static const double idle_growth = 1.15;
static const double urgent_growth = 4.0 / 3;
static const double close_growth = 1.02;
static const double close_measured_growth = 1.01;

/* Live data cannot have grown by more than was added. */
static bool has_grown(const hf_peak_trigger *trigger, double tried, double factor)
{
    return trigger->size >= tried * factor && trigger->added >= trigger->size * (1 - 1 / factor);
}

hf_peak_urgency hf_peak_trigger_check(hf_peak_trigger *trigger)
{
    if (trigger->is_measured)
        return trigger->size > trigger->tried_high * idle_growth ? HF_PEAK_DUE : HF_PEAK_NOT_DUE;

    double tried = trigger->after_collection ? trigger->tried_low : trigger->tried_high;
    bool is_due = trigger->size >= smallest_heap && has_grown(trigger, tried, idle_growth);
    if (is_due)
        return has_grown(trigger, tried, urgent_growth) ? HF_PEAK_DUE : HF_PEAK_DUE_IF_IDLE;
    trigger->after_collection = false;
    return HF_PEAK_NOT_DUE;
}

bool hf_peak_trigger_check_closely(const hf_peak_trigger *trigger)
{
    if (trigger->is_measured)
        return trigger->size > trigger->tried_high * close_measured_growth;

    /* A buffer can outlive the block that was sampled for it, as when a slice of a Bigarray is kept. */
    bool may_hide_growth = trigger->added_outside > trigger->tried_high * (close_growth - 1);
    return !trigger->has_tried || may_hide_growth ||
           (trigger->added > 0 && has_grown(trigger, trigger->tried_low, close_growth));
}

void hf_peak_trigger_tried(hf_peak_trigger *trigger)
{
    trigger->tried_high = HF_MAX(trigger->tried_high, trigger->size);
    if (trigger->after_collection)
        trigger->tried_low = HF_MAX(trigger->tried_low, trigger->size);
    trigger->added = 0;
    trigger->added_outside = 0;
    trigger->after_collection = false;
    trigger->has_tried = true;
}

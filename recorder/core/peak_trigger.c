#include "core/peak_trigger.h"

#include "base/compiler.h"

static const double smallest_heap = 1e6;

static const double fine_step = 1.1;
static const double coarse_step = 4.0 / 3;
static const double widest_step = 2;
static const double close_step = 1.02;
static const double close_measured_step = 1.01;

static const double grace_seconds = 0.35;
static const double share_of_cpu_time = 0.04;

/* Below this size, and for a try that takes more of what is left, only the widest step will do. */
static const double small_heap = 8e6;
static const double share_of_what_is_left = 0.5;

/* A heap that outgrows the budget is still followed from afar, for the program that is killed for its size. */
static const double distant_step = 2.5;
static const double share_for_distant_steps = 0.2;

/* A level lasts once it has risen by less than this share for this long. It fits into a second twice, as one late minor
 * collection may promote the last of a peak. */
static const double notable_rise = 0.015;
static const double lasting_seconds = 0.45;
static const double share_for_lasting_levels = 0.25;

/* A guess is a try that the likely size does not call for. These bound what the wrong ones cost. */
static const double seconds_for_guesses = 0.1;
static const double share_for_guesses = 0.02;

/* For a heap of small blocks. A try at a small heap is mostly fixed costs, and would suggest much more. */
static const double most_seconds_a_byte = 3e-9;

static void keep_within_ceiling(hf_peak_trigger *trigger)
{
    trigger->ceiling = HF_MIN(trigger->ceiling, trigger->size + trigger->unseen);
    trigger->likely = HF_MIN(trigger->likely, trigger->ceiling);
}

void hf_peak_trigger_add(hf_peak_trigger *trigger, double bytes)
{
    trigger->size += bytes;
    trigger->ceiling += bytes;
    trigger->likely += bytes * (1 - trigger->mortality);
    trigger->added_in_cycle += bytes;
    trigger->added_in_all += bytes;
    trigger->latest.added_since += bytes;
}

void hf_peak_trigger_remove(hf_peak_trigger *trigger, double bytes)
{
    trigger->size -= bytes;
    trigger->freed_in_cycle += bytes;
    keep_within_ceiling(trigger);
}

/* A cycle finds what had died before it began. As much again has probably died since. */
void hf_peak_trigger_count_cycles(hf_peak_trigger *trigger, uint64_t cycles)
{
    if (cycles <= trigger->cycles)
        return;
    double replaced = HF_MIN(trigger->freed_in_cycle, trigger->added_in_cycle);
    trigger->mortality = replaced > 0 ? replaced / trigger->added_in_cycle : 0;
    trigger->likely = trigger->size + trigger->unseen - replaced / (double)(cycles - trigger->cycles);
    keep_within_ceiling(trigger);
    trigger->cycles = cycles;
    trigger->added_in_cycle = 0;
    trigger->freed_in_cycle = 0;
}

void hf_peak_trigger_measure(hf_peak_trigger *trigger, double bytes, bool is_live)
{
    trigger->is_measured = true;
    trigger->added_in_all += HF_MAX(bytes - trigger->size, 0);
    trigger->size = bytes;
    trigger->ceiling = bytes;
    if (is_live)
        trigger->likely = bytes;
}

static double level_to_beat(const hf_peak_trigger *trigger)
{
    return HF_MAX(trigger->best, trigger->latest.is_pending ? trigger->latest.likely : 0);
}

bool hf_peak_trigger_is_near(const hf_peak_trigger *trigger)
{
    return trigger->ceiling > level_to_beat(trigger) * fine_step &&
           (trigger->is_measured || trigger->ceiling >= smallest_heap);
}

/* Whether the figure has gone without a notable rise for long enough. */
static bool has_lasted(hf_rise *rise, double figure, double size, double now)
{
    if (figure > rise->level + size * notable_rise)
        *rise = (hf_rise){figure, now};
    return now - rise->time >= lasting_seconds;
}

static double expected_cost(const hf_peak_trigger *trigger)
{
    double live = trigger->latest.live;
    double seconds_a_byte = live > 0 ? HF_MIN(trigger->latest.cost / live, most_seconds_a_byte) : most_seconds_a_byte;
    return trigger->latest.cost + HF_MAX(trigger->likely - live, 0) * seconds_a_byte;
}

bool hf_peak_trigger_is_due(hf_peak_trigger *trigger, double now)
{
    bool is_level = has_lasted(&trigger->likely_rise, trigger->likely, trigger->likely, now);
    bool is_quiet = has_lasted(&trigger->added_rise, trigger->added_in_all, trigger->likely, now);
    if (!hf_peak_trigger_is_near(trigger))
        return false;

    double bar = level_to_beat(trigger);
    double growth = trigger->likely / HF_MAX(HF_MAX(bar, trigger->false_alarm), 1);
    bool may_guess = !trigger->latest.is_pending && trigger->wasted <= seconds_for_guesses + now * share_for_guesses;
    bool may_be_lasting_peak = is_quiet || (is_level && trigger->likely > bar * fine_step);
    bool has_time = trigger->spent <= grace_seconds + now * share_for_lasting_levels;
    if (has_time && ((is_level && growth > fine_step) || (may_guess && may_be_lasting_peak)))
        return true;

    if (growth > distant_step && trigger->spent + expected_cost(trigger) <= trigger->cpu_time * share_for_distant_steps)
        return true;

    double left_of_share = trigger->cpu_time * share_of_cpu_time - trigger->spent - expected_cost(trigger);
    if (left_of_share >= 0 && growth > fine_step && !trigger->latest.is_pending)
        return true;

    /* What a collector has measured is no false alarm. */
    if (trigger->is_measured && bar >= small_heap && growth > coarse_step && trigger->spent <= grace_seconds)
        return true;

    double left = left_of_share + grace_seconds;
    bool is_cheap = bar >= small_heap && expected_cost(trigger) <= left * share_of_what_is_left;
    double step = is_cheap ? coarse_step : widest_step;
    bool may_have_leapt = !trigger->is_measured && trigger->ceiling > HF_MAX(bar, trigger->highest_ceiling) * step;
    return left >= 0 && (growth > step || (may_guess && may_have_leapt));
}

bool hf_peak_trigger_is_due_closely(const hf_peak_trigger *trigger)
{
    double bar = level_to_beat(trigger);
    if (trigger->is_measured)
        return trigger->ceiling > bar * close_measured_step;

    /* A buffer can outlive the block that was sampled for it, as when a slice of a Bigarray is kept. */
    bool may_hide_growth = trigger->latest.added_outside_since > bar * (close_step - 1);
    bool could_win = trigger->ceiling * close_step >= bar && trigger->ceiling > trigger->best_chosen * close_step;
    return !trigger->has_tried || may_hide_growth || could_win;
}

void hf_peak_trigger_begin_try(hf_peak_trigger *trigger, bool is_chosen)
{
    trigger->has_tried = true;
    trigger->highest_ceiling = HF_MAX(trigger->highest_ceiling, trigger->ceiling);
    trigger->latest.is_pending = true;
    trigger->latest.is_chosen = is_chosen;
    trigger->latest.size = trigger->size;
    trigger->latest.likely = trigger->likely;
    trigger->latest.added_since = 0;
    trigger->latest.added_outside_since = 0;
}

static void correct_by_walk(hf_peak_trigger *trigger, double live)
{
    trigger->unseen = HF_MAX(live - trigger->latest.size, 0);
    trigger->ceiling = live + trigger->latest.added_since;
    trigger->likely = live + trigger->latest.added_since * (1 - trigger->mortality);
    keep_within_ceiling(trigger);
}

void hf_peak_trigger_end_try(hf_peak_trigger *trigger, double live, double cost)
{
    bool is_informative = live > 0 && !trigger->is_measured;
    if (!is_informative)
        live = trigger->latest.size;
    if (live < trigger->best * close_step && !trigger->latest.is_chosen) {
        trigger->wasted += cost;
        trigger->false_alarm = HF_MAX(trigger->false_alarm, trigger->latest.likely);
        trigger->mortality = 1;
    }
    if (is_informative)
        correct_by_walk(trigger, live);

    trigger->best = HF_MAX(trigger->best, live);
    if (trigger->latest.is_chosen)
        trigger->best_chosen = HF_MAX(trigger->best_chosen, live);
    trigger->likely_rise.level = trigger->likely;
    trigger->latest.is_pending = false;
    trigger->latest.live = live;
    trigger->latest.cost = cost;
    trigger->spent += cost;
}

void hf_peak_trigger_fork(hf_peak_trigger *trigger)
{
    trigger->best = level_to_beat(trigger);
    trigger->best_chosen = trigger->ceiling;
    trigger->latest.is_pending = false;
    trigger->likely_rise.time = 0;
    trigger->added_rise.time = 0;
    trigger->cpu_time = 0;
    trigger->spent = 0;
    trigger->wasted = 0;
}

/* Turns a filter's moments into bounds on when a block starts and ends. */
#include "analysis/select/filter.h"

#define LAST_TIME (UINT64_MAX - 1)

static hf_instant earlier(hf_instant first, hf_instant second)
{
    return hf_instant_after(first, second) ? second : first;
}

static hf_instant later(hf_instant first, hf_instant second)
{
    return hf_instant_after(first, second) ? first : second;
}

/* The last place whose events have happened at the moment. An open end is the end of the profile. */
static hf_instant up_to(hf_moment moment, hf_instant peak)
{
    if (moment.kind == HF_MOMENT_PEAK)
        return peak;
    return (hf_instant){moment.kind >= HF_MOMENT_TIME ? HF_MIN(moment.time, LAST_TIME) : LAST_TIME, UINT64_MAX};
}

static hf_instant successor(hf_instant instant)
{
    if (instant.order == UINT64_MAX)
        return (hf_instant){instant.time + 1, 0};
    return (hf_instant){instant.time, instant.order + 1};
}

/* The first place in a range that starts at the moment. */
static hf_instant starting_at(hf_moment moment, hf_instant peak)
{
    if (moment.kind == HF_MOMENT_PEAK || moment.kind == HF_MOMENT_END)
        return successor(up_to(moment, peak));
    return (hf_instant){moment.time, 0};
}

static void require_flags(hf_bounds *bounds, unsigned mask, unsigned values)
{
    bool contradicts = (bounds->flag_values ^ values) & bounds->flag_mask & mask;
    if (contradicts)
        bounds->earliest_start = HF_INSTANT_NEVER;
    bounds->flag_mask |= mask;
    bounds->flag_values |= values;
}

static void require_started_by(hf_bounds *bounds, hf_moment moment, hf_instant peak)
{
    bounds->latest_start = earlier(bounds->latest_start, up_to(moment, peak));
}

/* Each process has its own end. */
static void require_outliving(hf_bounds *bounds, hf_moment moment, hf_instant peak)
{
    if (moment.kind == HF_MOMENT_END) {
        require_flags(bounds, HF_SAMPLE_COLLECTED, 0);
        bounds->held_at_end = true;
    } else {
        bounds->earliest_end = later(bounds->earliest_end, successor(up_to(moment, peak)));
    }
}

static void require_live(hf_bounds *bounds, hf_instant peak)
{
    const hf_filter *filter = bounds->filter;
    if (filter->at.kind != HF_MOMENT_NONE) {
        require_started_by(bounds, filter->at, peak);
        require_outliving(bounds, filter->at, peak);
    }

    require_started_by(bounds, filter->live.to, peak);
    if (filter->live.from.kind != HF_MOMENT_NONE)
        require_outliving(bounds, filter->live.from, peak);

    const hf_moment_range *all = &filter->live_throughout;
    if (all->given) {
        require_started_by(bounds, all->from.kind != HF_MOMENT_NONE ? all->from : (hf_moment){HF_MOMENT_TIME}, peak);
        require_outliving(bounds, all->to.kind != HF_MOMENT_NONE ? all->to : (hf_moment){HF_MOMENT_END}, peak);
    }
}

hf_bounds hf_filter_bind(const hf_filter *filter, hf_instant peak)
{
    hf_bounds bounds = {.filter = filter,
                        .at = up_to(filter->at, peak),
                        .peak = peak,
                        .earliest_start = starting_at(filter->started.from, peak),
                        .latest_start = up_to(filter->started.to, peak),
                        .latest_end = HF_INSTANT_NEVER};
    if (filter->collected.given) {
        bounds.earliest_end = starting_at(filter->collected.from, peak);
        bounds.latest_end = up_to(filter->collected.to, peak);
        require_flags(&bounds, HF_SAMPLE_COLLECTED, HF_SAMPLE_COLLECTED);
    }
    if (filter->never_collected)
        require_flags(&bounds, HF_SAMPLE_COLLECTED, 0);
    require_live(&bounds, peak);

    bounds.needs_end = bounds.flag_mask || hf_instant_after(bounds.earliest_end, (hf_instant){0, 0}) || filter->heaps ||
                       filter->lifetime.least > 0 || filter->lifetime.most < UINT64_MAX;
    bool counts_live = filter->at.kind != HF_MOMENT_NONE || filter->live.given || filter->live_throughout.given;
    bounds.without_carried = filter->profile->is_continued && (!counts_live || filter->started.given);
    bounds.needs_start = filter->narrows || filter->at.kind != HF_MOMENT_NONE || bounds.without_carried;
    return bounds;
}

hf_bounds hf_bounds_intersect(const hf_bounds *first, const hf_bounds *second)
{
    hf_bounds both = *first;
    both.needs_end |= second->needs_end;
    both.needs_start |= second->needs_start;
    both.without_carried |= second->without_carried;
    both.held_at_end |= second->held_at_end;
    both.earliest_start = later(first->earliest_start, second->earliest_start);
    both.latest_start = earlier(first->latest_start, second->latest_start);
    both.earliest_end = later(first->earliest_end, second->earliest_end);
    both.latest_end = earlier(first->latest_end, second->latest_end);
    require_flags(&both, second->flag_mask, second->flag_values);
    return both;
}

hf_bounds hf_bounds_widen_start(const hf_bounds *first, const hf_bounds *second)
{
    hf_bounds either = *first;
    either.needs_start &= second->needs_start;
    either.without_carried &= second->without_carried;
    either.earliest_start = earlier(first->earliest_start, second->earliest_start);
    either.latest_start = later(first->latest_start, second->latest_start);
    return either;
}

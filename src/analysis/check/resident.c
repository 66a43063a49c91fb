/* The check of the resident size. */
#include "analysis/check/check.h"
#include "base/units.h"

static const char *doubt_about(const hf_resident_peak *peak)
{
    if (!peak->is_high_water_mark)
        return "the file has only some sizes of the process, not its highest; record it with today's holdfast run";
    if (!peak->is_final)
        return "the process was killed, still runs or goes on in another file, so it may have become larger";
    return NULL;
}

static hf_verdict verdict_on(const hf_resident_peak *peak, uint64_t budget)
{
    hf_verdict verdict = {"max-rss", "the largest resident size", (double)HF_MAX(peak->parts.resident, peak->earlier),
                          .budget = (double)budget, .doubt = doubt_about(peak)};
    verdict.exact = !verdict.doubt;
    return verdict;
}

/* A broken budget comes before a doubt, and that before a pass. */
static bool is_worse(const hf_verdict *verdict, const hf_verdict *other)
{
    if (hf_verdict_is_broken(verdict) || hf_verdict_is_broken(other) || !verdict->doubt == !other->doubt)
        return verdict->bytes > other->bytes;
    return verdict->doubt != NULL;
}

static hf_error *judge(hf_checks *checks, const hf_process_history *history, const hf_process_set *processes)
{
    const hf_profile *profile = &history->source->profile;
    hf_resident_peak worst = {0};
    hf_verdict verdict = {0};
    for (uint32_t process = 0; process < profile->processes.count; process++) {
        if (!hf_process_set_has(processes, process))
            continue;
        hf_resident_peak peak = hf_resident_peak_of(history, process, NULL);
        hf_verdict next = verdict_on(&peak, checks->resident);
        if (next.bytes > 0 && (!verdict.name || is_worse(&next, &verdict))) {
            worst = peak;
            verdict = next;
        }
    }
    if (!verdict.name)
        return hf_error_create(HF_ERROR_ABSENT,
                               "%s does not say how large the process became; --max-rss needs a recording from "
                               "`holdfast run` or the library, on Linux or Windows",
                               history->source->name);
    if (profile->processes.count > 1)
        verdict.subject = hf_arena_printf(&checks->texts, "%s, of pid %llu", verdict.subject,
                                          (unsigned long long)hf_profile_process(profile, worst.parts.process)->pid);
    verdict.parts = &worst.parts;
    return verdict.subject ? checks->report(checks->context, &verdict) : &hf_out_of_memory;
}

typedef hf_error *history_check(hf_checks *checks, const hf_process_history *history, const hf_process_set *processes);

static hf_error *with_history(hf_checks *checks, hf_source *source, history_check *check)
{
    hf_process_history history = {0};
    hf_process_set processes = {0};
    hf_error *error = hf_process_set_parse(checks->settings, source, &processes);
    if (!error)
        error = hf_process_history_load(source, false, &history);
    if (!error)
        error = check(checks, &history, &processes);
    hf_process_set_deinit(&processes);
    hf_process_history_deinit(&history);
    return error;
}

hf_error *hf_check_resident(hf_checks *checks, hf_source *source)
{
    return with_history(checks, source, judge);
}

static hf_error *warn_of_c(hf_checks *checks, const hf_process_history *history, const hf_process_set *processes)
{
    enum {
        USUAL_BYTES = 4000000 /* what the runtime and the C library take for themselves */
    };
    uint32_t process;
    if (hf_settings_get(checks->settings, "max-rss") || !hf_largest_process(history, processes, &process))
        return NULL;
    hf_process_parts parts = hf_resident_peak_of(history, process, NULL).parts;
    uint64_t bytes = parts.bytes[HF_PART_C] + parts.bytes[HF_PART_ANY_OUTSIDE];
    bytes += parts.is_surveyed && !parts.knows_c ? parts.bytes[HF_PART_OTHER] : 0;
    if (bytes > HF_MAX(checks->peak, (uint64_t)USUAL_BYTES))
        hf_warn(history->source->warnings,
                "%s: the process reached %s, with %s outside the heap; --max-peak counts only what live values are "
                "known to hold, and --max-rss counts all",
                history->source->name, hf_format_size((double)parts.resident).text, hf_format_size((double)bytes).text);
    return NULL;
}

hf_error *hf_check_beyond_peak(hf_checks *checks, hf_source *source)
{
    return with_history(checks, source, warn_of_c);
}

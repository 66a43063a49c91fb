#include "query/question.h"
#include "render/check/verdicts.h"

static const hf_option options[] = {
    {"max-peak", "SIZE", "the most that may be live at once"},
    {"max-rss", "SIZE", "the most that any one process may have resident, with C's memory and all else"},
    {"max-allocated", "SIZE", "the most that may be allocated in all"},
    {"max-retained", "PATTERN=SIZE", "the most that matching roots and blocks may keep alive; may be repeated",
     .repeatable = true},
    {"max-owned", "PATTERN=SIZE", "the most that matching owners may own, shared or not; may be repeated",
     .repeatable = true},
    {"unreachable", "PATTERN", "no matching block may be reachable; may be repeated", .repeatable = true},
    {"from", "PATTERN", "with --unreachable: from matching roots and blocks, rather than from anywhere"},
    {"baseline", "FILE", "nothing may have grown since this recording, beyond the sampling error", HF_TYPE_FILE},
    {"max-growth", "SIZE|P%", "with --baseline: the growth that is allowed as well"},
    {"heap", "native", "hold C's memory to --max-peak, --max-allocated and --baseline, instead of the heap",
     HF_TYPE_CHOICE, HF_CHOICES("native")},
    {"at", "MOMENT", "the snapshot to look at, and the moment to compare; by default the peak"},
    {0},
};

static hf_error *check_file(hf_request *request, hf_session_file *file, void *context)
{
    (void)request;
    hf_checks *checks = context;
    ((hf_verdicts *)checks->context)->file = file->source->name;
    return hf_checks_run(checks, file->source);
}

static hf_error *check_all(hf_request *request, hf_checks *checks)
{
    hf_session_file *baseline;
    HF_TRY(hf_checks_parse(checks));
    HF_TRY(hf_request_named_file(request, "baseline", &baseline));
    checks->baseline = baseline ? baseline->source : NULL;
    return hf_request_each_file(request, check_file, checks);
}

/* A verdict's evidence borrows from its file, so each is rendered as it is reached. */
static hf_error *answer(hf_request *request, hf_reply *reply)
{
    hf_verdicts verdicts = {reply->text, reply->text ? NULL : json_array()};
    hf_checks checks = {request->settings, hf_verdicts_add, &verdicts};
    hf_error *error = check_all(request, &checks);
    if (!error)
        error = hf_verdicts_finish(&verdicts, &reply->object);
    request->has_failed = verdicts.failures > 0;
    json_decref(verdicts.list);
    hf_checks_deinit(&checks);
    return error;
}

const hf_question hf_question_check = {
    .name = "check",
    .rank = 90,
    .summary = "fail if a recording is over a memory budget",
    .description =
        "Holds each file to every budget given. If one is broken, shows the stacks or the paths that are to\n"
        "blame, and exits with 1.\n",
    .examples = "holdfast check test.holdfast --max-peak 200MB --max-allocated 2GB\n"
                "holdfast check test.holdfast --max-rss 500MB\n"
                "holdfast check test.holdfast --max-owned Cache.table=10MB\n"
                "holdfast check test.holdfast --baseline main.holdfast --max-growth 5%\n"
                "holdfast check test.holdfast --at logged-out --unreachable Session.t --from Router\n",
    .files = HF_EVERY_FILE,
    .options = {options, hf_owner_options, hf_frame_options, hf_process_options},
    .answer = answer,
    .shape = "Check",
    .types = "interface Verdict { file: string; name: string; subject: string; passed: boolean; bytes: number;"
             "  error_bytes: number; budget_bytes: number; exact: boolean; explanation?: unknown; undecided?: string }"
             "interface Check { passed: boolean; checks: Verdict[] }",
};

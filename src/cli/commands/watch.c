#include "cli/command.h"
#include "cli/watch/watcher.h"
#include "os/command/terminal.h"

#define MILLISECOND UINT64_C(1000000)
#define SHORTEST_INTERVAL (10 * MILLISECOND)
#define LONGEST_INTERVAL (MILLISECOND * 1000 * 3600 * 24)
#define MESSAGE_TIME (10000 * MILLISECOND)

enum {
    POLL_MS = 200, /* whatever the interval, so that no part of a rotated recording is missed */
    BUSY_POLL_MS = 20,
    REDRAW_KEY = 'L' - '@',
};

static const hf_option watch_options[] = {
    {"interval", "TIME", "how often to draw or print; 1s by default", .letter = 'i'},
    {"count", "N", "end after so many intervals", HF_TYPE_COUNT, .letter = 'n'},
    {"json", NULL, "print one JSON object a line"},
    {"color", "WHEN", "auto, always or never", .choices = hf_colour_choices},
    {0},
};

typedef struct {
    hf_invocation *invocation;
    hf_watcher watcher;
    uint64_t interval;
    size_t reports_left;
    uint64_t next_report_at;

    bool has_screen;
    bool has_keys;
    bool wants_to_quit;
    bool needs_drawing;
    hf_buffer status; /* as it was last drawn */
    size_t warnings_shown;
    uint64_t message_since;
} watch;

static hf_error *parse_options(watch *state)
{
    const hf_settings *options = &state->invocation->options;
    const char *interval = hf_settings_get(options, "interval");
    if (!hf_parse_duration(hf_slice_of(interval ? interval : "1s"), &state->interval) ||
        state->interval < SHORTEST_INTERVAL || state->interval > LONGEST_INTERVAL)
        return hf_error_create(HF_ERROR_USAGE, "--interval takes a time from 10ms to 24h, such as 5s, not \"%s\"",
                               interval);
    state->reports_left = SIZE_MAX;
    HF_TRY(hf_settings_count(options, "count", &state->reports_left));
    return state->reports_left ? NULL : hf_error_create(HF_ERROR_USAGE, "--count must be 1 or more");
}

static hf_error *print_line(watch *state)
{
    hf_invocation *invocation = state->invocation;
    hf_text text = hf_invocation_text(invocation, HF_STDOUT);
    hf_watch_view view;
    hf_error *error = NULL;
    hf_watcher_view(&state->watcher, &view);
    hf_invocation_print_warnings(invocation);
    if (hf_invocation_wants_json(invocation))
        error = hf_json_finish(hf_watch_json(&view), &invocation->warnings, &text.buffer);
    else
        hf_watch_line(&view, &text);
    if (error)
        hf_buffer_deinit(&text.buffer);
    return error ? error : hf_invocation_print_text(invocation, HF_STDOUT, &text);
}

/* The warnings take turns, and are all printed at the end. */
static const char *choose_status(watch *state, bool *is_bad_out)
{
    const hf_watcher *watcher = &state->watcher;
    const hf_warnings *warnings = &state->invocation->warnings;
    uint64_t now = hf_monotonic_ns();
    if (state->warnings_shown < hf_warnings_count(warnings) && now - state->message_since >= MESSAGE_TIME) {
        state->warnings_shown++;
        state->message_since = now;
    }
    *is_bad_out = false;
    if (watcher->taking)
        return "Taking a snapshot...";
    if (!watcher->has_all)
        return "Reading the recording...";
    if (watcher->analysing && !watcher->refusal)
        return "Finding the owners...";
    *is_bad_out = watcher->refusal || (state->warnings_shown > 0 && now - state->message_since < MESSAGE_TIME);
    if (watcher->refusal)
        return watcher->refusal->message;
    return *is_bad_out ? hf_warnings_text(warnings, state->warnings_shown - 1) : "";
}

/* A line that reached the last column would lose its end to the erasing that follows it. */
static hf_text screen_text(const watch *state)
{
    hf_text text = hf_invocation_text(state->invocation, HF_STDOUT);
    text.columns = HF_MAX(text.columns, 2) - 1;
    return text;
}

/* Lines are written over the old ones, so that nothing flickers. */
static hf_error *draw(watch *state, const char *status, bool is_status_bad)
{
    hf_watch_view view;
    hf_text screen = screen_text(state);
    hf_watcher_view(&state->watcher, &view);
    view.status = status;
    view.is_status_bad = is_status_bad;
    view.has_keys = state->has_keys;
    hf_watch_screen(&view, hf_terminal_rows(), &screen);

    hf_text frame = {.buffer.failed = screen.buffer.failed};
    hf_buffer_append_text(&frame.buffer, "\033[H");
    for (size_t position = 0; position < screen.buffer.length; position++) {
        if (screen.buffer.bytes[position] == '\n')
            hf_buffer_append_text(&frame.buffer, "\033[K\r");
        hf_buffer_u8(&frame.buffer, screen.buffer.bytes[position]);
    }
    hf_buffer_append_text(&frame.buffer, "\033[J");
    hf_buffer_deinit(&screen.buffer);
    return hf_invocation_print_text(state->invocation, HF_STDOUT, &frame);
}

static hf_error *draw_if_needed(watch *state, bool is_due)
{
    bool is_bad;
    const char *status = choose_status(state, &is_bad);
    if (!is_due && !state->needs_drawing && strcmp(status, hf_buffer_text(&state->status)) == 0)
        return NULL;
    state->needs_drawing = false;
    state->status.length = 0;
    hf_buffer_append_text(&state->status, status);
    return draw(state, status, is_bad);
}

static hf_error *wait_for_key(watch *state, unsigned milliseconds)
{
    int key = hf_terminal_wait_for_key(milliseconds);
    state->wants_to_quit = key == 'q' || key == HF_KEY_HANG_UP;
    state->needs_drawing |= key == HF_KEY_REDRAW || key == REDRAW_KEY;
    if (key >= 0 && state->watcher.refusal) {
        hf_error_destroy(state->watcher.refusal);
        state->watcher.refusal = NULL;
    }
    return key == 's' ? hf_watcher_ask_for_snapshot(&state->watcher) : NULL;
}

static unsigned time_to_wait(const watch *state)
{
    const hf_watcher *watcher = &state->watcher;
    if (!watcher->has_all)
        return watcher->growing.source ? 0 : BUSY_POLL_MS;
    if (watcher->taking || watcher->analysing)
        return BUSY_POLL_MS;
    uint64_t left = state->next_report_at - HF_MIN(state->next_report_at, hf_monotonic_ns());
    return (unsigned)HF_MIN(left / MILLISECOND + 1, POLL_MS);
}

/* The first line waits for the owners, as it may be the only one. */
static bool is_report_due(watch *state)
{
    const hf_watcher *watcher = &state->watcher;
    uint64_t now = hf_monotonic_ns();
    bool is_first = state->next_report_at == 0;
    if (!watcher->has_all || now < state->next_report_at || (is_first && !state->has_screen && watcher->analysing))
        return false;
    state->next_report_at += state->interval;
    if (state->next_report_at <= now)
        state->next_report_at = now + state->interval;
    state->reports_left--;
    return true;
}

static bool can_have_screen(const hf_invocation *invocation)
{
    const char *terminal = hf_environment("TERM");
    return !hf_invocation_wants_json(invocation) && hf_terminal_columns(HF_STDOUT) > 0 &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

static hf_error *take_turn(watch *state)
{
    bool is_due = is_report_due(state);
    if (state->watcher.growing.source && state->has_screen)
        HF_TRY(draw_if_needed(state, is_due));
    else if (is_due)
        HF_TRY(print_line(state));
    if (state->reports_left == 0)
        return NULL;
    if (state->has_screen)
        return wait_for_key(state, time_to_wait(state));
    hf_sleep_ms(time_to_wait(state));
    return NULL;
}

/* The terminal is taken only once there is something to show, so that a mistake is simply an error. */
static hf_error *follow(watch *state)
{
    hf_watcher *watcher = &state->watcher;
    bool wants_screen = can_have_screen(state->invocation);
    while (state->reports_left > 0 && !state->wants_to_quit) {
        HF_TRY(hf_watcher_poll(watcher));
        if (hf_watcher_is_over(watcher))
            return wants_screen ? NULL : print_line(state);
        if (wants_screen && !state->has_screen && watcher->growing.source) {
            state->has_keys = hf_terminal_take();
            state->has_screen = true;
        }
        HF_TRY(take_turn(state));
    }
    return NULL;
}

/* It stays in the terminal, with room for what comes after it. */
static hf_error *print_last_screen(watch *state)
{
    hf_watch_view view;
    hf_text text = screen_text(state);
    hf_watcher_view(&state->watcher, &view);
    hf_watch_screen(&view, HF_MAX(hf_terminal_rows(), 24) - 3, &text);
    hf_text_printf(&text, "\n\nNext: holdfast explain");
    hf_text_argument(&text, view.path);
    hf_text_printf(&text, "\n");
    return hf_invocation_print_text(state->invocation, HF_STDOUT, &text);
}

static hf_error *run_watch(hf_invocation *invocation)
{
    watch state = {invocation, {&invocation->warnings, invocation->session.ask_names}};
    hf_error *error = parse_options(&state);
    if (!error)
        error = hf_watcher_aim(&state.watcher, invocation->operands[0]);
    if (!error)
        error = follow(&state);
    if (state.has_screen)
        hf_terminal_give_back();
    if (!error && !state.wants_to_quit && can_have_screen(invocation))
        error = print_last_screen(&state);
    hf_watcher_deinit(&state.watcher);
    hf_buffer_deinit(&state.status);
    return error;
}

const hf_command hf_command_watch = {
    .name = "watch",
    .rank = 15,
    .operands = "PID|FILE",
    .summary = "show a running program's memory as it changes",
    .description =
        "Follows a recording while it is written: memory over time, the rate of allocation, the GC's share,\n"
        "the sites that grow, and the owners of the latest snapshot. PID is that of a recorded program or of\n"
        "its `holdfast run`. The key s takes a snapshot, and q quits. It ends when the program does. Without\n"
        "a terminal it prints a line for each interval.\n",
    .examples = "holdfast watch 4242\n"
                "holdfast watch server.holdfast --interval 10s --json >> memory.jsonl\n",
    .options = {watch_options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run_watch,
};

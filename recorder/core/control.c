#include "core/control.h"

#include <stdio.h>

#include "base/shared_word.h"
#include "core/confinement.h"
#include "core/session.h"
#include "os/channel.h"
#include "recording/notice.h"
#include "recording/options.h"
#include "recording/output.h"

enum {
    MAX_CLIENTS = 8,
    STEP_MS = 5, /* between the steps of a job, and at least between two rounds, whatever clients do */
    REQUEST_PATIENCE_MS = 10000,
    REOPENING_MS = 1000,
    RETRY_MS = 10000,
    SWEEP_INTERVAL_MS = 60000,
};

/* A zeroed one is free. */
typedef struct {
    hf_handle channel;
    uint64_t arrival;
    bool has_asked;
    size_t length;
    uint8_t bytes[HF_CONTROL_REQUEST_BYTES];
} client;

typedef enum {
    USUAL,
    CHOSEN,
    LISTENER_COUNT,
} listener_kind;

typedef hf_job_state advance_function(hf_control_job *job);
static hf_shared_word verbs[HF_CONTROL_VERB_COUNT]; /* of advance_function */

/* Guarded by the platform's lock. */
static struct {
    bool is_open;
    hf_control_status status;
    hf_buffer recording;
    hf_buffer executable;
    hf_channel_path paths[LISTENER_COUNT]; /* empty where none is wanted */
    hf_listener listeners[LISTENER_COUNT];
    hf_channel_path announced;
    uint64_t next_opening;
    uint64_t next_sweep;
    uint64_t swept_forks;
    client clients[MAX_CLIENTS];
} control;

/* The session's thread alone uses it. It outlasts a client that leaves. */
static struct {
    bool is_active;
    hf_control_job job;
    char name[HF_CONTROL_NAME_BYTES];
    uint64_t deadline;
    client *asker;
    uint64_t arrival; /* of the asker, which tells it from a later client in its place */
} current;

static uint64_t after_ms(uint64_t time, uint64_t milliseconds)
{
    return time + milliseconds * HF_NS_PER_MS;
}

void hf_control_on(hf_control_verb verb, hf_job_state (*advance)(hf_control_job *job))
{
    hf_shared_store(&verbs[verb], (intptr_t)advance);
}

/* ---- Opening and closing ---- */

static bool may_use_sockets(void)
{
#ifdef HF_USES_LINUX
    static hf_call_verdict verdict;
    return hf_system_call_is_safe(&verdict, hf_channel_rehearse);
#else
    return true;
#endif
}

/* A fork that has given up its rights may still hold the file open. Its new user must not get to write there. */
static bool may_write_recording(void)
{
    const char *path = control.status.recording.text;
    if (hf_output_state_of(path) == HF_OUTPUT_NOT_A_FILE)
        return true;
    hf_handle file = {0};
    bool may_write = !hf_handle_open(path, HF_ACCESS_WRITE, &file);
    hf_handle_close(&file);
    hf_output_show_presence(hf_session_output());
    return may_write;
}

static const char *reopen(listener_kind kind)
{
    hf_listener *listener = &control.listeners[kind];
    if (!control.paths[kind].text[0] || hf_listener_is_reachable(listener))
        return NULL;
    hf_listener_close(listener, true);
    if (!may_use_sockets())
        return "a seccomp filter may forbid sockets";
    if (!may_write_recording())
        return "this user cannot write to the recording";
    return hf_listener_open(listener, &control.paths[kind]);
}

static hf_slice keep(hf_buffer *copy, hf_slice text)
{
    copy->length = 0;
    hf_buffer_append(copy, text.text, text.length);
    return hf_slice_of(hf_buffer_text(copy));
}

/* The processes of a recording all want the chosen path. One gets it, and another when that one has gone. */
static void open_chosen(const char *chosen)
{
    const char *cause = hf_channel_chosen_path(chosen, &control.paths[CHOSEN]);
    if (cause)
        control.paths[CHOSEN].text[0] = '\0';
    else
        cause = reopen(CHOSEN);
    bool may_have_relatives = hf_recorder_switch(HF_VARIABLE_APPEND) || hf_platform_fork_count() > 0;
    if (cause && !(may_have_relatives && hf_channel_is_taken(control.paths[CHOSEN].text)))
        hf_notice("no control channel at %s: %s; choose another path", chosen, cause);
}

void hf_control_open(const hf_control_status *status)
{
    const char *chosen = hf_recorder_variable(HF_VARIABLE_CONTROL);
    if (chosen && strcmp(chosen, "none") == 0)
        return;
    const char *run = hf_recorder_variable(HF_VARIABLE_RUN);
    control.status = *status;
    control.status.recording = keep(&control.recording, status->recording);
    control.status.executable = keep(&control.executable, status->executable);
    if (!run || !hf_slice_to_count(hf_slice_of(run), &control.status.run_pid))
        control.status.run_pid = 0;

    control.is_open = true;
    control.announced.text[0] = '\0';
    control.next_opening = 0;
    control.swept_forks = hf_platform_fork_count();
    control.paths[USUAL] = hf_channel_usual_path(control.status.run_pid, control.status.recording.text);
    const char *cause = reopen(USUAL);
    if (chosen)
        open_chosen(chosen);
    else if (cause && hf_recorder_switch(HF_VARIABLE_STANDBY))
        hf_notice("no control channel in /tmp, so sampling cannot be started: %s; choose a path with --control "
                  "or " HF_VARIABLE_CONTROL,
                  cause);
}

void hf_control_set_sampling(bool is_sampling)
{
    control.status.is_sampling = is_sampling;
}

const char *hf_control_new_path(void)
{
    const hf_listener *best = &control.listeners[control.listeners[CHOSEN].handle.is_ours ? CHOSEN : USUAL];
    if (!best->handle.is_ours || strcmp(best->path.text, control.announced.text) == 0)
        return NULL;
    control.announced = best->path;
    return control.announced.text;
}

static void drop(client *leaving)
{
    hf_handle_close(&leaving->channel);
    leaving->arrival = 0;
    leaving->has_asked = false;
    leaving->length = 0;
}

void hf_control_close(hf_control_closing occasion)
{
    for (size_t kind = 0; kind < LISTENER_COUNT; kind++)
        hf_listener_close(&control.listeners[kind], occasion != HF_CONTROL_IN_FORK);
    for (size_t index = 0; index < MAX_CLIENTS; index++)
        drop(&control.clients[index]);
    control.next_opening = after_ms(hf_monotonic_ns(), REOPENING_MS);
    control.is_open &= occasion == HF_CONTROL_BEFORE_EXEC;
    if (occasion == HF_CONTROL_IN_FORK)
        current.is_active = false;
}

void hf_control_sweep(void)
{
    if (control.is_open && may_use_sockets())
        hf_channel_sweep(control.status.recording.text);
}

/* It also sweeps up after forks that were killed. */
static void keep_open(uint64_t now)
{
    if (!control.is_open || now < control.next_opening)
        return;
    bool has_failed = reopen(USUAL) != NULL;
    if (control.listeners[CHOSEN].handle.is_ours || !hf_channel_is_taken(control.paths[CHOSEN].text))
        has_failed |= reopen(CHOSEN) != NULL;
    if (has_failed)
        control.next_opening = after_ms(now, RETRY_MS);
    if (now < control.next_sweep || control.swept_forks == hf_platform_fork_count())
        return;
    control.next_sweep = after_ms(now, SWEEP_INTERVAL_MS);
    control.swept_forks = hf_platform_fork_count();
    hf_control_sweep();
}

/* ---- Clients ---- */

/* It frees the message. */
static bool send_to(const client *listener, hf_buffer *message)
{
    bool is_sent = !message->failed && hf_channel_send(&listener->channel, message->bytes, message->length);
    hf_buffer_deinit(message);
    return is_sent;
}

static void reply_to(client *asker, const hf_control_reply *reply)
{
    hf_buffer message = {0};
    hf_control_write_reply(&message, reply);
    send_to(asker, &message);
    drop(asker);
}

/* The one that came first of those that have asked, or of the others, among which a free place is first. */
static client *earliest(bool has_asked)
{
    client *found = NULL;
    for (client *each = control.clients; each < control.clients + MAX_CLIENTS; each++) {
        if (each->has_asked == has_asked && (!found || each->arrival < found->arrival))
            found = each;
    }
    return found;
}

static void admit(hf_listener *listener, uint64_t now)
{
    client *place = earliest(false);
    hf_handle channel;
    bool is_same_user;
    if (!place || !hf_listener_accept(listener, &channel, &is_same_user))
        return;
    if (!is_same_user) {
        hf_handle_close(&channel);
        return;
    }
    drop(place);
    place->channel = channel;
    place->arrival = now;
    hf_buffer message = {0};
    hf_control_write_status(&message, &control.status);
    if (!send_to(place, &message))
        drop(place);
}

static void listen_to(client *speaker, uint64_t now)
{
    if (!hf_channel_receive(&speaker->channel, speaker->bytes, sizeof speaker->bytes, &speaker->length) ||
        speaker->length == sizeof speaker->bytes) {
        drop(speaker);
        return;
    }
    hf_control_request request;
    if (hf_control_read_request(speaker->bytes, speaker->length, &request))
        speaker->has_asked = true;
    else if (!hf_control_is_partial(speaker->bytes, speaker->length))
        reply_to(speaker, &(hf_control_reply){HF_CONTROL_FAILED, 0, "its recorder does not know this request"});
    else if (now > after_ms(speaker->arrival, REQUEST_PATIENCE_MS))
        drop(speaker);
}

/* ---- Jobs ---- */

static void begin_job(client *asker, uint64_t now)
{
    hf_control_request request;
    hf_control_read_request(asker->bytes, asker->length, &request);
    memcpy(current.name, request.name.text, request.name.length);
    request.name.text = current.name;
    current.is_active = true;
    current.job = (hf_control_job){.request = request, .is_new = true};
    current.deadline = after_ms(now, request.patience_ms);
    current.asker = asker;
    current.arrival = asker->arrival;
}

static bool is_asker_there(void)
{
    return current.asker->arrival == current.arrival;
}

static void advance_job(void)
{
    hf_control_job *job = &current.job;
    advance_function *advance = (advance_function *)hf_shared_load(&verbs[job->request.verb]);
    hf_job_state state = advance ? advance(job) : HF_JOB_FAILED;
    job->is_new = false;
    if (state == HF_JOB_WORKING || (state == HF_JOB_WAITING && !job->gives_up))
        return;

    hf_control_reply reply = {.outcome = HF_CONTROL_FAILED, .time = job->time};
    if (state != HF_JOB_FAILED)
        reply.outcome = state == HF_JOB_DONE ? HF_CONTROL_DONE : HF_CONTROL_IDLE;
    snprintf(reply.cause, sizeof reply.cause, "%s", advance ? job->cause : "its recorder cannot do that");
    hf_platform_lock();
    if (is_asker_there())
        reply_to(current.asker, &reply);
    current.is_active = false;
    hf_platform_unlock();
}

/* ---- The loop ---- */

static void attend(uint64_t now)
{
    for (client *each = control.clients; each < control.clients + MAX_CLIENTS; each++) {
        if (each->channel.is_ours)
            listen_to(each, now);
    }
    for (size_t kind = 0; kind < LISTENER_COUNT; kind++)
        admit(&control.listeners[kind], now);
    client *next = earliest(true);
    if (current.is_active)
        current.job.gives_up = now >= current.deadline || !is_asker_there();
    else if (next)
        begin_job(next, now);
}

static size_t list_awaited(hf_handle awaited[HF_MAX_AWAITED_CHANNELS])
{
    size_t count = 0;
    for (size_t kind = 0; kind < LISTENER_COUNT; kind++) {
        if (hf_handle_still_open(&control.listeners[kind].handle))
            awaited[count++] = control.listeners[kind].handle;
    }
    for (size_t index = 0; index < MAX_CLIENTS; index++) {
        if (control.clients[index].channel.is_ours)
            awaited[count++] = control.clients[index].channel;
    }
    return count;
}

void hf_control_serve(unsigned milliseconds)
{
    uint64_t now = hf_monotonic_ns();
    uint64_t end = after_ms(now, milliseconds);
    hf_platform_lock();
    keep_open(now);
    hf_platform_unlock();
    while (now < end) {
        hf_handle awaited[HF_MAX_AWAITED_CHANNELS];
        hf_platform_lock();
        size_t count = list_awaited(awaited);
        bool has_work = current.is_active || earliest(true);
        hf_platform_unlock();

        hf_channel_wait(awaited, count, has_work ? 0 : (unsigned)((end - now) / HF_NS_PER_MS) + 1);
        hf_platform_lock();
        attend(hf_monotonic_ns());
        hf_platform_unlock();
        if (current.is_active)
            advance_job();
        if (hf_monotonic_ns() < end)
            hf_sleep_ms(STEP_MS);
        now = hf_monotonic_ns();
    }
}

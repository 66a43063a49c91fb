#include "capture/control.h"

#include <inttypes.h>
#include <stdio.h>

#include "os/os.h"

enum {
    POLL_MS = 10,
    GREETING_PATIENCE_MS = 10000,
    WORK_PATIENCE_MS = 600000,
    MAX_LISTED = 10,
};

typedef struct {
    hf_handle channel;
    uint64_t deadline;
    const char *name; /* for messages */
    size_t length;
    uint8_t bytes[HF_CONTROL_MESSAGE_BYTES];
} exchange;

static uint64_t deadline_after(uint64_t milliseconds)
{
    return hf_monotonic_ns() + HF_MIN(milliseconds, (uint64_t)UINT32_MAX) * HF_NS_PER_MS;
}

static hf_error *is_silent(const exchange *talk)
{
    return hf_error_create(HF_ERROR_LIMIT, "%s does not answer; is it stopped?", talk->name);
}

static hf_error *is_absent(const exchange *talk)
{
    return hf_error_create(HF_ERROR_ABSENT, "%s has ended, or is not being recorded", talk->name);
}

static hf_error *connect_to(exchange *talk, const char *path)
{
    hf_channel_outcome outcome;
    while ((outcome = hf_channel_connect(path, &talk->channel)) == HF_CHANNEL_BUSY) {
        if (hf_monotonic_ns() >= talk->deadline)
            return is_silent(talk);
        hf_sleep_ms(POLL_MS);
    }
    if (outcome == HF_CHANNEL_OF_OTHER_USER)
        return hf_error_create(HF_ERROR_SYSTEM, "%s belongs to another user, and answers to that user alone",
                               talk->name);
    return outcome == HF_CHANNEL_ABSENT ? is_absent(talk) : NULL;
}

static hf_error *receive_message(exchange *talk)
{
    talk->length = 0;
    while (hf_control_is_partial(talk->bytes, talk->length) && talk->length < sizeof talk->bytes) {
        if (hf_monotonic_ns() >= talk->deadline)
            return is_silent(talk);
        hf_channel_wait(&talk->channel, 1, POLL_MS);
        if (!hf_channel_receive(&talk->channel, talk->bytes, sizeof talk->bytes, &talk->length))
            return is_absent(talk);
    }
    return NULL;
}

/* With a `key`, no other process will do. */
static hf_error *greet(exchange *talk, const char *path, const uint64_t *key, hf_control_target *target_out)
{
    HF_TRY(connect_to(talk, path));
    HF_TRY(receive_message(talk));
    hf_control_status status;
    if (!hf_control_read_status(talk->bytes, talk->length, &status) || (key && status.key != *key))
        return is_absent(talk);
    *target_out = (hf_control_target){.pid = status.pid,
                                      .run_pid = status.run_pid,
                                      .key = status.key,
                                      .start_time = status.start_time,
                                      .is_sampling = status.is_sampling};
    snprintf(target_out->path.text, sizeof target_out->path.text, "%s", path);
    snprintf(target_out->recording, sizeof target_out->recording, "%.*s", (int)status.recording.length,
             status.recording.text);
    snprintf(target_out->executable, sizeof target_out->executable, "%.*s", (int)status.executable.length,
             status.executable.text);
    return NULL;
}

static hf_error *describe(const char *name, const char *path, const uint64_t *key, hf_control_target *target_out)
{
    exchange talk = {.deadline = deadline_after(GREETING_PATIENCE_MS), .name = name};
    hf_error *error = greet(&talk, path, key, target_out);
    hf_handle_close(&talk.channel);
    return error;
}

typedef struct {
    char text[32];
} process_name;

static process_name name_of(uint64_t pid)
{
    process_name name;
    snprintf(name.text, sizeof name.text, "process %" PRIu64, pid);
    return name;
}

/* ---- Finding ---- */

typedef struct {
    uint64_t pid;
    hf_control_targets *found;
    hf_error *obstacle; /* the first */
} search;

static void consider(void *context, const char *path)
{
    search *state = context;
    hf_control_target target = {0};
    process_name name = name_of(state->pid);
    hf_error *error = describe(name.text, path, NULL, &target);
    if (!error && (target.pid == state->pid || target.run_pid == state->pid))
        error = hf_vector_push(state->found, target);
    if (error && error->kind != HF_ERROR_ABSENT && !state->obstacle)
        state->obstacle = error;
    else
        hf_error_destroy(error);
}

static int compare_starts(const void *left, const void *right)
{
    return HF_COMPARE(((const hf_control_target *)left)->start_time, ((const hf_control_target *)right)->start_time);
}

/* Anybody can put a name among the channels, so an obstacle counts only where nothing is found. */
hf_error *hf_control_find(uint64_t pid, hf_control_targets *found)
{
    search state = {pid, found, NULL};
    if (pid > 0)
        hf_channel_list(pid, consider, &state);
    hf_vector_sort(found, compare_starts);
    if (found->count == 0)
        return state.obstacle;
    hf_error_destroy(state.obstacle);
    return NULL;
}

static hf_error *choose_one(uint64_t pid, const hf_control_targets *found, hf_control_target *target_out)
{
    if (found->count == 0)
        return is_absent(&(exchange){.name = name_of(pid).text});
    *target_out = found->items[0];
    if (found->count == 1)
        return NULL;
    hf_buffer list = {0};
    for (size_t index = 0; index < HF_MIN(found->count, (size_t)MAX_LISTED); index++) {
        const hf_control_target *each = &found->items[index];
        hf_buffer_printf(&list, "%s%" PRIu64 " (%s)", index ? ", " : "", each->pid, hf_base_name(each->executable));
    }
    hf_error *error = hf_error_create(HF_ERROR_USAGE, "process %" PRIu64 " records several; give one of %s%s", pid,
                                      hf_buffer_text(&list), found->count > MAX_LISTED ? " and more" : "");
    hf_buffer_deinit(&list);
    return error;
}

hf_error *hf_control_find_one(uint64_t pid, hf_control_target *target_out)
{
    hf_control_targets found = {0};
    hf_error *error = hf_control_find(pid, &found);
    if (!error)
        error = choose_one(pid, &found, target_out);
    hf_vector_deinit(&found);
    return error;
}

hf_error *hf_control_at(const char *path, hf_control_target *target_out)
{
    hf_channel_path whole;
    HF_TRY(hf_system_error(path, "it is no control channel", hf_channel_chosen_path(path, &whole)));
    char name[HF_CHANNEL_PATH_BYTES + sizeof(process_name)];
    snprintf(name, sizeof name, "the process at %s", path);
    return describe(name, whole.text, NULL, target_out);
}

hf_error *hf_control_of_process(const hf_profile *profile, uint32_t process, hf_control_target *target_out)
{
    const hf_process *recorded = hf_profile_process(profile, process);
    process_name name = name_of(recorded->pid);
    return describe(name.text, hf_code_name(&profile->code, recorded->channel), &recorded->key, target_out);
}

/* ---- Asking ---- */

static hf_error *converse(exchange *talk, const hf_control_target *target, const hf_buffer *request, uint64_t deadline,
                          hf_control_reply *reply_out)
{
    hf_control_target present;
    HF_TRY(hf_buffer_error(request));
    HF_TRY(greet(talk, target->path.text, &target->key, &present));
    if (!hf_channel_send(&talk->channel, request->bytes, request->length))
        return is_absent(talk);
    talk->deadline = deadline;
    HF_TRY(receive_message(talk));
    if (!hf_control_read_reply(talk->bytes, talk->length, reply_out))
        return hf_error_create(HF_ERROR_DAMAGED, "%s gave a reply that this holdfast cannot read", talk->name);
    if (reply_out->outcome == HF_CONTROL_FAILED)
        return hf_error_create(HF_ERROR_SYSTEM, "%s: %s", talk->name, reply_out->cause);
    return NULL;
}

hf_error *hf_control_ask_within(const hf_control_target *target, const hf_control_request *request,
                                uint64_t milliseconds, hf_control_reply *reply_out)
{
    if (request->name.length > HF_CONTROL_NAME_BYTES)
        return hf_error_create(HF_ERROR_USAGE, "a name can have at most %d bytes", HF_CONTROL_NAME_BYTES);
    process_name name = name_of(target->pid);
    exchange talk = {.deadline = deadline_after(HF_MIN(milliseconds, (uint64_t)GREETING_PATIENCE_MS)),
                     .name = name.text};
    hf_buffer message = {0};
    hf_control_write_request(&message, request);
    hf_error *error = converse(&talk, target, &message, deadline_after(milliseconds), reply_out);
    hf_buffer_deinit(&message);
    hf_handle_close(&talk.channel);
    return error;
}

hf_error *hf_control_ask(const hf_control_target *target, const hf_control_request *request,
                         hf_control_reply *reply_out)
{
    return hf_control_ask_within(target, request, request->patience_ms + WORK_PATIENCE_MS, reply_out);
}

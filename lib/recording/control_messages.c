#include "recording/control_messages.h"

#include <stdio.h>

#define MAGIC UINT32_C(0x43464889) /* 0x89, then "HFC" */

enum {
    HEAD_BYTES = 8,
    MAX_PATIENCE_MS = 1 << 30,

    KEEPS_CONTENTS = 1 << 0,
    IS_FOR_EXIT = 1 << 1,
};

static void begin(hf_buffer *message)
{
    hf_buffer_u32(message, MAGIC);
    hf_buffer_u32(message, 0);
}

static void finish(hf_buffer *message)
{
    if (!message->failed)
        hf_store_u32(message->bytes + sizeof(uint32_t), (uint32_t)(message->length - HEAD_BYTES));
}

void hf_control_write_status(hf_buffer *message, const hf_control_status *status)
{
    begin(message);
    hf_buffer_varint(message, status->pid);
    hf_buffer_varint(message, status->run_pid);
    hf_buffer_u64(message, status->key);
    hf_buffer_varint(message, status->start_time);
    hf_buffer_varint(message, status->is_sampling);
    hf_buffer_string(message, status->recording.text, status->recording.length);
    hf_buffer_string(message, status->executable.text, status->executable.length);
    finish(message);
}

void hf_control_write_request(hf_buffer *message, const hf_control_request *request)
{
    begin(message);
    hf_buffer_varint(message, request->verb);
    hf_buffer_string(message, request->name.text, request->name.length);
    hf_buffer_varint(message, HF_MIN(request->patience_ms, (uint64_t)MAX_PATIENCE_MS - 1));
    hf_buffer_varint(message,
                     (request->keeps_contents ? KEEPS_CONTENTS : 0) | (request->is_for_exit ? IS_FOR_EXIT : 0));
    finish(message);
}

void hf_control_write_reply(hf_buffer *message, const hf_control_reply *reply)
{
    begin(message);
    hf_buffer_varint(message, reply->outcome);
    hf_buffer_varint(message, reply->time);
    hf_buffer_string(message, reply->cause, strlen(reply->cause));
    finish(message);
}

bool hf_control_is_partial(const uint8_t *bytes, size_t length)
{
    hf_cursor message = hf_cursor_over(bytes, length, 0);
    uint32_t magic = hf_cursor_u32(&message);
    uint32_t body_length = hf_cursor_u32(&message);
    return message.problem || (magic == MAGIC && body_length > hf_cursor_remaining(&message));
}

static hf_cursor body_of(const uint8_t *bytes, size_t length)
{
    hf_cursor message = hf_cursor_over(bytes, length, 0);
    bool is_ours = hf_cursor_u32(&message) == MAGIC;
    hf_cursor body = hf_cursor_part(&message, hf_cursor_u32(&message));
    if (!is_ours)
        hf_cursor_fail(&body, "it is no message");
    return body;
}

bool hf_control_read_status(const uint8_t *bytes, size_t length, hf_control_status *status_out)
{
    hf_cursor body = body_of(bytes, length);
    status_out->pid = hf_cursor_varint_below(&body, INT64_MAX);
    status_out->run_pid = hf_cursor_varint_below(&body, INT64_MAX);
    status_out->key = hf_cursor_u64(&body);
    status_out->start_time = hf_cursor_varint(&body);
    status_out->is_sampling = hf_cursor_varint_below(&body, 2);
    status_out->recording = hf_cursor_string(&body);
    status_out->executable = hf_cursor_string(&body);
    return !body.problem;
}

bool hf_control_read_request(const uint8_t *bytes, size_t length, hf_control_request *request_out)
{
    hf_cursor body = body_of(bytes, length);
    request_out->verb = (hf_control_verb)hf_cursor_varint_below(&body, HF_CONTROL_VERB_COUNT);
    request_out->name = hf_cursor_string(&body);
    request_out->patience_ms = hf_cursor_varint_below(&body, MAX_PATIENCE_MS);
    uint64_t flags = hf_cursor_varint(&body);
    request_out->keeps_contents = flags & KEEPS_CONTENTS;
    request_out->is_for_exit = flags & IS_FOR_EXIT;
    return !body.problem && request_out->name.length <= HF_CONTROL_NAME_BYTES;
}

bool hf_control_read_reply(const uint8_t *bytes, size_t length, hf_control_reply *reply_out)
{
    hf_cursor body = body_of(bytes, length);
    reply_out->outcome = (hf_control_outcome)hf_cursor_varint_below(&body, HF_CONTROL_OUTCOME_COUNT);
    reply_out->time = hf_cursor_varint(&body);
    hf_slice cause = hf_cursor_string(&body);
    if (body.problem)
        return false;
    snprintf(reply_out->cause, sizeof reply_out->cause, "%.*s", (int)cause.length, cause.text);
    return true;
}

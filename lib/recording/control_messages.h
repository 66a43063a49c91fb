/* What passes through a control channel. docs/file-format.md has the layouts.
 *
 * The process speaks first, with its status, so a client sends nothing to a listener that it did not mean. The client
 * may then send one request, and gets one reply. No request names a path. */
#ifndef HF_RECORDING_CONTROL_MESSAGES_H
#define HF_RECORDING_CONTROL_MESSAGES_H

#include "base/buffer.h"
#include "base/cursor.h"

enum {
    HF_CONTROL_NAME_BYTES = 256,
    HF_CONTROL_CAUSE_BYTES = 200,
    HF_CONTROL_REQUEST_BYTES = 512,
    HF_CONTROL_MESSAGE_BYTES = 8192, /* what any system takes without waiting */
};

typedef struct {
    uint64_t pid;
    uint64_t run_pid; /* or 0 */
    uint64_t key;     /* what tags its chunks */
    uint64_t start_time;
    bool is_sampling;
    hf_slice recording;
    hf_slice executable;
} hf_control_status;

typedef enum {
    HF_CONTROL_START,
    HF_CONTROL_STOP,
    HF_CONTROL_MARK,
    HF_CONTROL_SNAPSHOT,
    HF_CONTROL_VERB_COUNT,
} hf_control_verb;

typedef struct {
    hf_control_verb verb;
    hf_slice name;        /* of a mark or a snapshot */
    uint64_t patience_ms; /* for the program to come to a point where it can be done */
    bool keeps_contents;
    bool is_for_exit; /* the program is about to get a signal that may end it */
} hf_control_request;

typedef enum {
    HF_CONTROL_DONE,
    HF_CONTROL_IDLE, /* nothing was done, since the program came to no such point */
    HF_CONTROL_FAILED,
    HF_CONTROL_OUTCOME_COUNT,
} hf_control_outcome;

typedef struct {
    hf_control_outcome outcome;
    uint64_t time;                      /* of what was done, by the monotonic clock */
    char cause[HF_CONTROL_CAUSE_BYTES]; /* of a failure; after a success, a remark or nothing */
} hf_control_reply;

/* Each fills an empty buffer. */
void hf_control_write_status(hf_buffer *message, const hf_control_status *status);
void hf_control_write_request(hf_buffer *message, const hf_control_request *request);
void hf_control_write_reply(hf_buffer *message, const hf_control_reply *reply);

/* Whether more must arrive before these bytes can be read, or refused. */
bool hf_control_is_partial(const uint8_t *bytes, size_t length);

/* False unless the bytes begin with such a message. Slices borrow them. */
bool hf_control_read_status(const uint8_t *bytes, size_t length, hf_control_status *status_out);
bool hf_control_read_request(const uint8_t *bytes, size_t length, hf_control_request *request_out);
bool hf_control_read_reply(const uint8_t *bytes, size_t length, hf_control_reply *reply_out);

#endif

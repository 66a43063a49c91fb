/* An input is read as each message of the control channel. A request that is accepted must survive being written. */
#include "fuzz.h"

#include "recording/control_messages.h"

static void check_round_trip(const hf_control_request *request)
{
    hf_buffer message = {0};
    hf_control_request again;
    hf_control_write_request(&message, request);
    fuzz_require(message.length < HF_CONTROL_REQUEST_BYTES && hf_control_is_partial(message.bytes, message.length - 1));
    fuzz_require(hf_control_read_request(message.bytes, message.length, &again));
    fuzz_require(again.verb == request->verb && again.patience_ms == request->patience_ms);
    fuzz_require(again.name.length == request->name.length);
    fuzz_require(memcmp(again.name.text, request->name.text, again.name.length) == 0);
    hf_buffer_deinit(&message);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is that of every target. */
void fuzz_control(uint8_t *bytes, size_t length)
{
    hf_control_status status;
    hf_control_request request;
    hf_control_reply reply;
    bool is_whole = !hf_control_is_partial(bytes, length);
    if (hf_control_read_status(bytes, length, &status))
        fuzz_require(is_whole && status.recording.length + status.executable.length < length);
    if (hf_control_read_reply(bytes, length, &reply))
        fuzz_require(is_whole && strlen(reply.cause) < sizeof reply.cause);
    if (hf_control_read_request(bytes, length, &request)) {
        fuzz_require(is_whole);
        check_round_trip(&request);
    }
}

/* The routes that change something. Unlike questions, they are asked for with POST and are in no exported page. */
#ifndef HF_SERVER_ACTIONS_H
#define HF_SERVER_ACTIONS_H

#include "base/settings.h"
#include "query/session.h"

/* Asks a running process of the file `file` for a snapshot, and waits until that is in the recording. `process` chooses
 * among several. It leaves the JSON text of the answer in `output`. */
hf_error *hf_action_snapshot(hf_session *session, const hf_settings *query, hf_buffer *output) HF_MUST_USE;

#endif

/* Keeps a session's open files up to date with the programs that write them. */
#ifndef HF_QUERY_FOLLOWING_H
#define HF_QUERY_FOLLOWING_H

#include "query/session.h"

/* What somebody is looking at, and must not be taken away. */
typedef struct {
    bool part; /* of a rotated recording */
    bool peak; /* the tries that lie beside it */
} hf_keeping;

/* Between questions: reads what is new in each file that was running when it was opened. */
hf_error *hf_session_follow(hf_session *session, hf_keeping keeping) HF_MUST_USE;

#endif

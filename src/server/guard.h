/* Who may ask the server.
 *
 * The token in the path keeps out the machine's other users and other sites' pages. The Host check keeps out a site
 * whose name was made to resolve to this machine, and the Origin check any other page that learned the token. */
#ifndef HF_SERVER_GUARD_H
#define HF_SERVER_GUARD_H

#include <stdbool.h>

#include "base/error.h"

enum {
    HF_TOKEN_LENGTH = 32
};

typedef struct {
    char token[HF_TOKEN_LENGTH + 1];
    bool any_address; /* Host may be any numeric address, as the server listens beyond loopback */
} hf_guard;

/* A header that is absent is NULL. */
typedef struct {
    const char *path;
    const char *host;
    const char *origin;
} hf_credentials;

hf_error *hf_guard_init(hf_guard *guard, bool any_address) HF_MUST_USE;

/* Why the request is refused; or NULL, and then its path starts with a slash and the token. */
const char *hf_guard_refusal(const hf_guard *guard, const hf_credentials *credentials);

/* The same for a request that changes something, and has passed the above. */
const char *hf_guard_refusal_of_change(const hf_credentials *credentials);

#endif

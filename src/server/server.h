/* The viewer's HTTP server. It runs on the calling thread and answers one request at a time, so nothing is locked. */
#ifndef HF_SERVER_SERVER_H
#define HF_SERVER_SERVER_H

#include "query/session.h"

typedef struct hf_server hf_server;

/* Listens on a numeric address; port 0 is any free one. The session must have a file, and outlive the server. */
hf_error *hf_server_create(hf_session *session, const char *address, uint16_t port, hf_server **server_out) HF_MUST_USE;
void hf_server_destroy(hf_server *server);

/* The page's address, token included. */
const char *hf_server_url(const hf_server *server);
bool hf_server_is_loopback(const hf_server *server);

/* Returns only on failure. */
hf_error *hf_server_run(hf_server *server) HF_MUST_USE;

#endif

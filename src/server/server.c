#include "server/server.h"

#include "server/address.h"

#include <microhttpd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "export/page/assets.h"
#include "export/page/html.h"
#include "query/following.h"
#include "query/route.h"
#include "server/actions.h"
#include "server/guard.h"

#define SNAPSHOT_ROUTE "snapshot"

enum {
    MAX_CONNECTIONS = 60,
    MAX_REQUEST_BYTES = 32 * 1024, /* the request line and headers; cookies of other local servers count too */
    MAX_PARAMETERS = 64,
    MAX_PARAMETER_BYTES = 4096,
    IDLE_SECONDS = 60,
    STATUS_UNPROCESSABLE = 422, /* libmicrohttpd's name for it differs by version */
};

struct hf_server {
    hf_session *session;
    hf_address address;
    hf_guard guard;
    struct MHD_Daemon *daemon;
    char url[160];
    char first_problem[200]; /* as libmicrohttpd logged it */
};

static const char *const common_headers[][2] = {
    {"Content-Security-Policy",
     HF_PAGE_POLICY "; script-src 'self'; style-src 'self'; connect-src 'self'; frame-ancestors 'none'"},
    {"Cache-Control", "no-store"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
};

typedef struct {
    unsigned status;
    const char *type;
    const void *bytes;
    size_t length;
    const char *location; /* may be NULL */
    const char *allowed;  /* the methods; NULL for those that only read */
} reply;

static bool add_headers(struct MHD_Response *response, const reply *content)
{
    for (size_t i = 0; i < HF_COUNT(common_headers); i++) {
        if (MHD_add_response_header(response, common_headers[i][0], common_headers[i][1]) != MHD_YES)
            return false;
    }
    if (content->location && MHD_add_response_header(response, "Location", content->location) != MHD_YES)
        return false;
    if (MHD_add_response_header(response, "Allow", content->allowed ? content->allowed : "GET, HEAD") != MHD_YES)
        return false;
    return MHD_add_response_header(response, "Content-Type", content->type) == MHD_YES;
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, reply content)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(content.length, (void *)content.bytes, MHD_RESPMEM_MUST_COPY);
    if (!response)
        return MHD_NO;

    enum MHD_Result result = MHD_NO;
    if (add_headers(response, &content))
        result = MHD_queue_response(connection, content.status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result send_json(struct MHD_Connection *connection, unsigned status, const hf_buffer *text,
                                 const char *allowed)
{
    return send_reply(connection, (reply){status, "application/json", text->bytes, text->length, NULL, allowed});
}

static enum MHD_Result send_failure(struct MHD_Connection *connection, unsigned status, const char *message,
                                    const char *allowed)
{
    /* A message can list names from the recording, of any length. */
    char start[2 * MAX_PARAMETER_BYTES];
    snprintf(start, sizeof start, "%s", message);

    hf_buffer text = {0};
    json_t *object = json_pack("{s:o}", "error", hf_json_name(start));
    hf_error *error = object ? hf_json_finish(object, &(hf_warnings){0}, &text) : &hf_out_of_memory;
    enum MHD_Result result = error ? MHD_NO : send_json(connection, status, &text, allowed);
    hf_error_destroy(error);
    hf_buffer_deinit(&text);
    return result;
}

static unsigned status_of(const hf_error *error)
{
    switch (error->kind) {
    case HF_ERROR_USAGE:
        return MHD_HTTP_BAD_REQUEST;
    case HF_ERROR_ABSENT:
        return MHD_HTTP_NOT_FOUND;
    case HF_ERROR_UNRECOGNISED:
    case HF_ERROR_DAMAGED:
    case HF_ERROR_LIMIT:
        return STATUS_UNPROCESSABLE;
    default:
        return MHD_HTTP_INTERNAL_SERVER_ERROR;
    }
}

typedef struct {
    hf_settings settings;
    hf_error *error;
} query_reader;

static enum MHD_Result read_parameter(void *context, enum MHD_ValueKind kind, const char *name, size_t name_length,
                                      const char *value, size_t value_length)
{
    (void)kind;
    query_reader *query = context;
    hf_setting setting = {name, value ? value : ""};
    if (query->settings.count == MAX_PARAMETERS)
        query->error = hf_error_create(HF_ERROR_USAGE, "a request has at most %d parameters", MAX_PARAMETERS);
    else if (name_length + value_length > MAX_PARAMETER_BYTES)
        query->error = hf_error_create(HF_ERROR_USAGE, "a parameter has at most %d bytes", MAX_PARAMETER_BYTES);
    else if (strlen(setting.name) != name_length || strlen(setting.value) != value_length)
        query->error = hf_error_create(HF_ERROR_USAGE, "a parameter cannot hold a NUL");
    else
        query->error = hf_vector_push(&query->settings, setting);
    return query->error ? MHD_NO : MHD_YES;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* The page says what must stay as it is. Any other client gets what a command would. */
static hf_error *answer_afresh(hf_server *server, const char *kept, const char *route, const hf_settings *query,
                               hf_buffer *text)
{
    if (!kept || !hf_is_listed("all", kept)) {
        hf_keeping keeping = {kept && hf_is_listed("part", kept), kept && hf_is_listed("peak", kept)};
        HF_TRY(hf_session_follow(server->session, keeping));
    }
    return hf_route_answer(server->session, route, query, text);
}

static enum MHD_Result send_answer(hf_server *server, struct MHD_Connection *connection, const char *route)
{
    query_reader query = {0};
    MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, read_parameter, &query);

    hf_buffer text = {0};
    bool changes = strcmp(route, SNAPSHOT_ROUTE) == 0;
    hf_error *error = query.error;
    if (!error && changes)
        error = hf_action_snapshot(server->session, &query.settings, &text);
    else if (!error)
        error = answer_afresh(server, header(connection, "Holdfast-Keep"), route, &query.settings, &text);

    const char *allowed = changes ? "POST" : NULL;
    enum MHD_Result result = error ? send_failure(connection, status_of(error), error->message, allowed)
                                   : send_json(connection, MHD_HTTP_OK, &text, allowed);
    hf_error_destroy(error);
    hf_buffer_deinit(&text);
    hf_vector_deinit(&query.settings);
    return result;
}

static enum MHD_Result send_asset(struct MHD_Connection *connection, const char *type, const hf_asset *asset)
{
    return send_reply(connection, (reply){MHD_HTTP_OK, type, asset->bytes, asset->length});
}

/* `path` is what follows the token. */
static enum MHD_Result send_resource(hf_server *server, struct MHD_Connection *connection, const char *path)
{
    static const char api[] = "/api/";
    static const char html[] = "text/html; charset=utf-8";
    if (strncmp(path, api, strlen(api)) == 0)
        return send_answer(server, connection, path + strlen(api));
    if (strcmp(path, "") == 0)
        return send_reply(connection,
                          (reply){MHD_HTTP_FOUND, html, "", 0, strrchr(server->url, '/') - HF_TOKEN_LENGTH});
    if (strcmp(path, "/") == 0)
        return send_reply(connection, (reply){MHD_HTTP_OK, html, hf_served_page, strlen(hf_served_page)});
    if (strcmp(path, "/viewer.js") == 0)
        return send_asset(connection, "text/javascript; charset=utf-8", &hf_viewer_script);
    if (strcmp(path, "/viewer.css") == 0)
        return send_asset(connection, "text/css; charset=utf-8", &hf_viewer_style);
    return send_failure(connection, MHD_HTTP_NOT_FOUND, "there is no such page", NULL);
}

static bool has_body(struct MHD_Connection *connection)
{
    const char *length = header(connection, "Content-Length");
    return header(connection, "Transfer-Encoding") || (length && strcmp(length, "0") != 0);
}

/* Called when the headers are in, and again when the request is whole. A reply to the first call closes the
 * connection, which suits a refusal. */
/* NOLINTNEXTLINE(readability-non-const-parameter): libmicrohttpd sets the signature. */
static enum MHD_Result handle_request(void *context, struct MHD_Connection *connection, const char *path,
                                      const char *method, const char *version, const char *body, size_t *body_length,
                                      void **admitted)
{
    (void)version;
    (void)body;
    (void)body_length;
    hf_server *server = context;
    if (*admitted)
        return send_resource(server, connection, path + 1 + HF_TOKEN_LENGTH);

    hf_credentials credentials = {path, header(connection, "Host"), header(connection, "Origin")};
    const char *refusal = hf_guard_refusal(&server->guard, &credentials);
    if (refusal)
        return send_failure(connection, MHD_HTTP_FORBIDDEN, refusal, NULL);

    bool changes = strcmp(path + 1 + HF_TOKEN_LENGTH, "/api/" SNAPSHOT_ROUTE) == 0;
    if (changes && strcmp(method, "POST") != 0)
        return send_failure(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "a snapshot is asked for with POST", "POST");
    if (!changes && strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return send_failure(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "only GET and HEAD are answered", NULL);
    if (changes && (refusal = hf_guard_refusal_of_change(&credentials)))
        return send_failure(connection, MHD_HTTP_FORBIDDEN, refusal, "POST");
    if (has_body(connection))
        return send_failure(connection, MHD_HTTP_BAD_REQUEST, "a request cannot have a body", NULL);
    *admitted = server;
    return MHD_YES;
}

static void note_problem(void *context, const char *format, va_list values) HF_PRINTF(2, 0);
static void note_problem(void *context, const char *format, va_list values)
{
    hf_server *server = context;
    if (server->first_problem[0])
        return;
    vsnprintf(server->first_problem, sizeof server->first_problem, format, values);
    server->first_problem[strcspn(server->first_problem, "\r\n")] = '\0';
}

static struct MHD_Daemon *start_daemon(hf_server *server, uint16_t port)
{
    unsigned flags = MHD_USE_AUTO | MHD_USE_ERROR_LOG | (server->address.any.sa_family == AF_INET6 ? MHD_USE_IPv6 : 0);
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_SOCK_ADDR, 0, &server->address},
        {MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, MAX_REQUEST_BYTES, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
#ifdef _WIN32
        /* Otherwise another program could bind the same port, and be sent the token. */
        {MHD_OPTION_LISTENING_ADDRESS_REUSE, 0, NULL},
#endif
        {MHD_OPTION_END, 0, NULL},
    };
    return MHD_start_daemon(flags, port, NULL, NULL, handle_request, server, MHD_OPTION_EXTERNAL_LOGGER, note_problem,
                            server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
}

static hf_error *start_listening(hf_server *server, const char *address, uint16_t port)
{
    if (!hf_address_parse(address, port, &server->address))
        return hf_error_create(HF_ERROR_USAGE, "--listen %s: expected a numeric address, such as 127.0.0.1", address);
    HF_TRY(hf_guard_init(&server->guard, !hf_server_is_loopback(server)));

    server->daemon = start_daemon(server, port);
    const union MHD_DaemonInfo *bound =
        server->daemon ? MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT) : NULL;
    if (!bound)
        return hf_error_create(HF_ERROR_SYSTEM, "cannot listen on %s (%s)%s", address, server->first_problem,
                               port ? "; choose another --port, or leave it out for a free one" : "");

    char host[HF_ADDRESS_TEXT_BYTES];
    hf_address_format_host(&server->address, host);
    snprintf(server->url, sizeof server->url, "http://%s:%u/%s/", host, (unsigned)bound->port, server->guard.token);
    return NULL;
}

hf_error *hf_server_create(hf_session *session, const char *address, uint16_t port, hf_server **server_out)
{
    hf_server *server = hf_new(hf_server);
    if (!server)
        return &hf_out_of_memory;

    server->session = session;
    hf_error *error = start_listening(server, address, port);
    if (error) {
        hf_server_destroy(server);
        return error;
    }
    *server_out = server;
    return NULL;
}

void hf_server_destroy(hf_server *server)
{
    if (server && server->daemon)
        MHD_stop_daemon(server->daemon);
    hf_free(server);
}

const char *hf_server_url(const hf_server *server)
{
    return server->url;
}

bool hf_server_is_loopback(const hf_server *server)
{
    return hf_address_is_loopback(&server->address);
}

/* Answers take and free the same large arrays again and again; faulting them in anew can be a third of the time. */
static void keep_freed_memory(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
}

hf_error *hf_server_run(hf_server *server)
{
    keep_freed_memory();
    do
        server->first_problem[0] = '\0';
    while (MHD_run_wait(server->daemon, -1) == MHD_YES);
    return hf_error_create(HF_ERROR_SYSTEM, "the server stopped: %s", server->first_problem);
}

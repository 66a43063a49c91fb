#include "capture/launch/launch.h"
#include "cli/command.h"
#include "server/server.h"

enum {
    MAX_FILES = 32
};

static hf_error *parse_port(const hf_settings *options, uint16_t *port_out)
{
    size_t port = 0;
    hf_error *error = hf_settings_count(options, "port", &port);
    *port_out = (uint16_t)port;
    if (!error && port <= UINT16_MAX)
        return NULL;
    hf_error_destroy(error);
    return hf_error_create(HF_ERROR_USAGE, "--port %s: expected a number from 0 to 65535",
                           hf_settings_get(options, "port"));
}

/* Each file has its own warnings, which the page shows beside it. */
static hf_error *open_inputs(hf_invocation *invocation, hf_warnings *warnings)
{
    hf_session *session = &invocation->session;
    session->keeps = true;
    size_t position = 0;
    for (const char *path; (path = hf_settings_next(&invocation->options, "source", &position));)
        HF_TRY(hf_session_add_source_directory(session, path));

    for (size_t i = 0; i < invocation->operand_count; i++) {
        HF_TRY(hf_session_add_path(session, invocation->operands[i], &warnings[i]));
        HF_TRY(hf_session_open(session, &session->files.items[i]));
        hf_warn_of_contents(session->files.items[i].source, &invocation->warnings);
    }
    hf_invocation_print_warnings(invocation);
    return NULL;
}

static hf_error *announce(const hf_server *server, hf_invocation *invocation)
{
    hf_text url = hf_invocation_text(invocation, HF_STDOUT);
    hf_text_printf(&url, "%s\n", hf_server_url(server));
    HF_TRY(hf_invocation_print_text(invocation, HF_STDOUT, &url));

    hf_text notes = hf_invocation_text(invocation, HF_STDERR);
    if (!hf_server_is_loopback(server))
        hf_text_printf(&notes, "holdfast: other machines can reach this port, and its traffic is not encrypted\n");
    hf_error *error = hf_settings_get(&invocation->options, "no-open") ? NULL : hf_open_browser(hf_server_url(server));
    if (error)
        hf_text_printf(&notes, "holdfast: %s\n", error->message);
    hf_error_destroy(error);
    hf_text_printf(&notes, "The viewer is at the address above. Ctrl-C stops it.\n");
    return hf_invocation_print_text(invocation, HF_STDERR, &notes);
}

static hf_error *serve(hf_invocation *invocation, hf_warnings *warnings, hf_server **server_out)
{
    uint16_t port;
    HF_TRY(parse_port(&invocation->options, &port));
    HF_TRY(open_inputs(invocation, warnings));

    const char *address = hf_settings_get(&invocation->options, "listen");
    HF_TRY(hf_server_create(&invocation->session, address ? address : "127.0.0.1", port, server_out));
    HF_TRY(announce(*server_out, invocation));
    return hf_server_run(*server_out);
}

static hf_error *run_view(hf_invocation *invocation)
{
    hf_warnings warnings[MAX_FILES] = {0};
    hf_server *server = NULL;
    hf_error *error = serve(invocation, warnings, &server);
    hf_server_destroy(server);
    for (size_t i = 0; i < invocation->session.files.count; i++) {
        hf_session_close(&invocation->session.files.items[i]);
        hf_warnings_deinit(&warnings[i]);
    }
    return error;
}

static const hf_option view_options[] = {
    {"port", "N", "listen on this port (default: any free one)"},
    {"no-open", NULL, "print the address, but do not open a browser"},
    {"source", "DIR", "show source lines from the files under this directory", .repeatable = true},
    {"listen", "ADDRESS", "listen on this address, such as 0.0.0.0 in a container (default: 127.0.0.1)"},
    {0},
};

const hf_command hf_command_view = {
    .name = "view",
    .rank = 100,
    .operands = "FILE...",
    .summary = "explore files in a browser",
    .description = "Serves the viewer until Ctrl-C, and opens it in your browser. Its address is the first line on\n"
                   "standard output, and holds a random token without which nothing is answered. To keep bookmarks\n"
                   "working, give --port and put an earlier token in HOLDFAST_VIEW_TOKEN.\n",
    .examples = "holdfast view server.holdfast --source .\n"
                "holdfast view before.holdfast after.holdfast\n"
                "holdfast view app.ctf --no-open --port 8080\n",
    .options = {view_options},
    .min_operands = 1,
    .max_operands = MAX_FILES,
    .run = run_view,
};

#include "server/guard.h"

#include <stdio.h>
#include <string.h>

#include "os/os.h"
#include "server/address.h"

hf_error *hf_guard_init(hf_guard *guard, bool any_address)
{
    guard->any_address = any_address;
    const char *chosen = hf_environment("HOLDFAST_VIEW_TOKEN");
    if (chosen && *chosen) {
        if (strlen(chosen) != HF_TOKEN_LENGTH || strspn(chosen, "0123456789abcdef") != HF_TOKEN_LENGTH)
            return hf_error_create(HF_ERROR_USAGE,
                                   "HOLDFAST_VIEW_TOKEN must be %d hexadecimal digits in lower case, "
                                   "such as those in an address that holdfast view has printed",
                                   HF_TOKEN_LENGTH);
        memcpy(guard->token, chosen, HF_TOKEN_LENGTH);
        return NULL;
    }

    uint8_t bytes[HF_TOKEN_LENGTH / 2];
    HF_TRY(hf_random_bytes(bytes, sizeof bytes));
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(&guard->token[2 * i], 3, "%02x", bytes[i]);
    return NULL;
}

/* The port is not compared, so that the viewer can be reached through a forwarded one. */
static bool host_is_ours(const hf_guard *guard, const char *host)
{
    bool bracketed = host[0] == '[';
    const char *start = host + bracketed;
    size_t length = strcspn(start, bracketed ? "]" : ":");
    if (bracketed && start[length] != ']')
        return false;

    const char *port = start + length + bracketed;
    if (*port && (*port != ':' || port[1 + strspn(port + 1, "0123456789")]))
        return false;

    char name[HF_ADDRESS_TEXT_BYTES];
    if (length >= sizeof name)
        return false;
    memcpy(name, start, length);
    name[length] = '\0';

    hf_address address;
    return hf_address_parse(name, 0, &address) && (guard->any_address || hf_address_is_loopback(&address));
}

static bool origin_is_ours(const char *origin, const char *host)
{
    static const char scheme[] = "http://";
    return strncmp(origin, scheme, strlen(scheme)) == 0 && strcmp(origin + strlen(scheme), host) == 0;
}

/* Takes the same time wherever the first difference is. */
static bool has_token(const hf_guard *guard, const char *path)
{
    if (path[0] != '/' || strcspn(path + 1, "/") != HF_TOKEN_LENGTH)
        return false;

    volatile unsigned difference = 0;
    for (size_t i = 0; i < HF_TOKEN_LENGTH; i++)
        difference |= (unsigned)(path[1 + i] ^ guard->token[i]);
    return difference == 0;
}

const char *hf_guard_refusal(const hf_guard *guard, const hf_credentials *credentials)
{
    if (!credentials->host || !host_is_ours(guard, credentials->host))
        return "the Host header does not name this server; use the address that holdfast view printed";
    if (credentials->origin && !origin_is_ours(credentials->origin, credentials->host))
        return "requests from other pages are refused";
    if (!has_token(guard, credentials->path))
        return "the token is missing or belongs to an earlier run; use the address that holdfast view printed";
    return NULL;
}

/* A browser names the origin of every POST, so one without it has not been shown to come from our page. */
const char *hf_guard_refusal_of_change(const hf_credentials *credentials)
{
    return credentials->origin ? NULL : "a request that changes something must have the page's own Origin header";
}

#include "server/address.h"

#include <stdio.h>
#include <string.h>

enum {
    LOOPBACK_NETWORK = 127
};

bool hf_address_parse(const char *text, uint16_t port, hf_address *address_out)
{
    memset(address_out, 0, sizeof *address_out);
    if (strchr(text, ':')) {
        address_out->v6.sin6_family = AF_INET6;
        address_out->v6.sin6_port = htons(port);
        return inet_pton(AF_INET6, text, &address_out->v6.sin6_addr) == 1;
    }
    address_out->v4.sin_family = AF_INET;
    address_out->v4.sin_port = htons(port);
    return inet_pton(AF_INET, strcmp(text, "localhost") == 0 ? "127.0.0.1" : text, &address_out->v4.sin_addr) == 1;
}

bool hf_address_is_loopback(const hf_address *address)
{
    if (address->any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
    return ntohl(address->v4.sin_addr.s_addr) >> 24 == LOOPBACK_NETWORK;
}

void hf_address_format_host(const hf_address *address, char text[HF_ADDRESS_TEXT_BYTES])
{
    if (address->any.sa_family == AF_INET6) {
        char bare[HF_ADDRESS_TEXT_BYTES - 2] = "::1";
        if (!IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr))
            inet_ntop(AF_INET6, &address->v6.sin6_addr, bare, sizeof bare);
        snprintf(text, HF_ADDRESS_TEXT_BYTES, "[%s]", bare);
        return;
    }
    struct in_addr host = address->v4.sin_addr;
    if (host.s_addr == htonl(INADDR_ANY))
        host.s_addr = htonl(INADDR_LOOPBACK);
    inet_ntop(AF_INET, &host, text, HF_ADDRESS_TEXT_BYTES);
}

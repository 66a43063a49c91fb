/* Numeric IPv4 and IPv6 addresses. No name is ever looked up. */
#ifndef HF_SERVER_ADDRESS_H
#define HF_SERVER_ADDRESS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>
#endif

enum {
    HF_ADDRESS_TEXT_BYTES = 64
};

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} hf_address;

/* "localhost" is 127.0.0.1. */
bool hf_address_parse(const char *text, uint16_t port, hf_address *address_out);
bool hf_address_is_loopback(const hf_address *address);

/* What stands for the address in a URL. One that means every interface is reached through loopback. */
void hf_address_format_host(const hf_address *address, char text[HF_ADDRESS_TEXT_BYTES]);

#endif

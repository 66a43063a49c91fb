/* The memory of the program that is being inspected. A zeroed space is this process, read by plain loads.
 *
 * Any other space checks each read. Failure sticks: a read of absent memory gives zeros and sets `faulted`, which the
 * caller tests before it trusts what it computed. Words have this machine's size and byte order. */
#ifndef HF_BASE_ADDRESS_SPACE_H
#define HF_BASE_ADDRESS_SPACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

enum {
    HF_WORD_BYTES = sizeof(uintptr_t)
};

typedef struct {
    uintptr_t start;
    uintptr_t end; /* after the last byte */
} hf_address_range;

static inline bool hf_range_holds(hf_address_range range, uintptr_t address)
{
    return address >= range.start && address < range.end;
}

typedef struct {
    /* Where those bytes can be read for as long as the space lasts, or NULL. */
    const void *(*translate)(void *context, uintptr_t address, size_t length);
    void *context;
    bool faulted;
    uintptr_t fault_address; /* the first */
} hf_address_space;

static inline void hf_space_fault(hf_address_space *space, uintptr_t address)
{
    if (!space->faulted)
        space->fault_address = address;
    space->faulted = true;
}

static inline const void *hf_space_bytes(hf_address_space *space, uintptr_t address, size_t length)
{
    if (!HF_UNLIKELY(space->translate))
        return (const void *)address;

    const void *bytes = space->translate(space->context, address, length);
    if (!bytes)
        hf_space_fault(space, address);
    return bytes;
}

static inline void hf_space_read(hf_address_space *space, uintptr_t address, void *value, size_t length)
{
    const void *bytes = hf_space_bytes(space, address, length);
    if (HF_UNLIKELY(!bytes))
        memset(value, 0, length);
    else
        memcpy(value, bytes, length);
}

static inline uintptr_t hf_space_word(hf_address_space *space, uintptr_t address)
{
    uintptr_t word;
    hf_space_read(space, address, &word, sizeof word);
    return word;
}

/* Word number `index` of the array at `address`. */
static inline uintptr_t hf_space_field(hf_address_space *space, uintptr_t address, size_t index)
{
    return hf_space_word(space, address + index * HF_WORD_BYTES);
}

static inline uint32_t hf_space_u32(hf_address_space *space, uintptr_t address)
{
    uint32_t number;
    hf_space_read(space, address, &number, sizeof number);
    return number;
}

static inline uint16_t hf_space_u16(hf_address_space *space, uintptr_t address)
{
    uint16_t number;
    hf_space_read(space, address, &number, sizeof number);
    return number;
}

static inline uint8_t hf_space_u8(hf_address_space *space, uintptr_t address)
{
    uint8_t number;
    hf_space_read(space, address, &number, sizeof number);
    return number;
}

/* The text that ends in a NUL, or "" if it is absent. */
static inline const char *hf_space_text(hf_address_space *space, uintptr_t address)
{
    size_t length = 0;
    while (hf_space_u8(space, address + length))
        length++;
    const char *text = hf_space_bytes(space, address, length + 1);
    return text ? text : "";
}

/* A place in a linked list. One that runs in a circle ends, with a fault. */
typedef struct {
    uintptr_t at; /* 0 after the last */
    uintptr_t landmark;
    size_t steps;
} hf_link;

static inline hf_link hf_link_first(uintptr_t address)
{
    return (hf_link){address, address, 0};
}

static inline void hf_link_advance(hf_address_space *space, hf_link *link, uintptr_t next)
{
    if (next == link->landmark)
        hf_space_fault(space, next);
    link->at = space->faulted ? 0 : next;
    link->steps++;
    if ((link->steps & (link->steps - 1)) == 0)
        link->landmark = next;
}

/* Moves on by the pointer that lies `offset` bytes from the current place. */
static inline void hf_link_follow(hf_address_space *space, hf_link *link, intptr_t offset)
{
    hf_link_advance(space, link, hf_space_word(space, link->at + (uintptr_t)offset));
}

#endif

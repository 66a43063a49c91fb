/* The structures are the beginnings of those that are private to 5.3's memprof.c. */
#include "ocaml/young_entries.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    void *items;
    size_t min_capacity;
    size_t capacity;
    size_t count;
    size_t first_young;
    size_t first_evictable;
    size_t first_with_callback;
    intptr_t settings;
} entry_table;

typedef struct orphaned_table {
    entry_table entries;
    struct orphaned_table *next;
} orphaned_table;

typedef struct thread_samples {
    bool is_suspended;
    size_t running_index;
    entry_table *running_table;
    entry_table entries;
    void *domain;
    struct thread_samples *next;
} thread_samples;

typedef struct {
    void *state;
    entry_table entries;
    orphaned_table *orphans;
    bool has_orphan_callbacks;
    bool has_callbacks;
    thread_samples *threads;
    thread_samples *current;
} domain_tables;

static void widen(entry_table *table)
{
    if (table->first_young > table->first_with_callback)
        table->first_young = table->first_with_callback;
}

void hf_young_entries_widen(void *domain_samples)
{
    domain_tables *domain = domain_samples;
    if (!domain)
        return;
    widen(&domain->entries);
    for (thread_samples *thread = domain->threads; thread; thread = thread->next)
        widen(&thread->entries);
    for (orphaned_table *orphan = domain->orphans; orphan; orphan = orphan->next)
        widen(&orphan->entries);
}

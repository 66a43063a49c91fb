#include "analysis/sql/budget.h"

#include <sqlite3.h>

/* Lies before each allocation. SQLite asks for no more alignment than this has. */
typedef int64_t size_header;

enum {
    LARGE_BYTES = 4096
};

static struct {
    hf_sql_scope *scope;
    bool is_installed;
    bool is_spent;
    int64_t room;
} budget;

bool hf_sql_budget_take(uint64_t bytes)
{
    if (bytes > (uint64_t)budget.room) {
        budget.is_spent = true;
        return false;
    }
    budget.room -= (int64_t)bytes;
    return true;
}

bool hf_sql_budget_is_spent(void)
{
    return budget.is_spent;
}

static int size_of(void *memory)
{
    return memory ? (int)((size_header *)memory)[-1] : 0;
}

static void *reallocate(void *memory, int size)
{
    if (size >= LARGE_BYTES && budget.scope &&
        hf_sql_status(budget.scope, hf_sql_check_time(budget.scope)) != SQLITE_OK)
        return NULL;
    int64_t growth = (int64_t)size - size_of(memory) + (memory ? 0 : (int64_t)sizeof(size_header));
    if (growth > 0 && !hf_sql_budget_take((uint64_t)growth))
        return NULL;

    size_header *header = hf_reallocate(memory ? (size_header *)memory - 1 : NULL, 1, sizeof *header + (size_t)size);
    if (!header) {
        budget.room += HF_MAX(growth, 0);
        return NULL;
    }
    budget.room -= HF_MIN(growth, 0);
    *header = size;
    return header + 1;
}

static void *allocate(int size)
{
    return reallocate(NULL, size);
}

static void release(void *memory)
{
    if (!memory)
        return;
    budget.room += size_of(memory) + (int64_t)sizeof(size_header);
    hf_free((size_header *)memory - 1);
}

static int round_up(int size)
{
    return (size + 7) & ~7;
}

static int set_up(void *context)
{
    (void)context;
    return SQLITE_OK;
}

static void shut_down(void *context)
{
    (void)context;
}

static bool install(void)
{
    sqlite3_mem_methods methods = {allocate, release, reallocate, size_of, round_up, set_up, shut_down};
    /* SQLite's own count would take a lock for each allocation. */
    return sqlite3_config(SQLITE_CONFIG_MALLOC, &methods) == SQLITE_OK &&
           sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0) == SQLITE_OK;
}

void hf_sql_budget_watch_time(hf_sql_scope *scope)
{
    budget.scope = scope;
}

hf_error *hf_sql_budget_start(uint64_t bytes)
{
    budget.scope = NULL;
    budget.room = (int64_t)HF_MIN(bytes, (uint64_t)INT64_MAX / 2);
    budget.is_spent = false;
    budget.is_installed = budget.is_installed || install();
    return budget.is_installed ? NULL : hf_error_create(HF_ERROR_SYSTEM, "SQLite refuses to have its memory counted");
}

/* What holdfast-types learnt from a program's build files: its units' slots, its allocation sites and its types.
 * docs/file-format.md describes the bytes. */
#ifndef HF_FORMATS_RECORDING_NAMES_TABLE_H
#define HF_FORMATS_RECORDING_NAMES_TABLE_H

#include "base/cursor.h"
#include "base/interned.h"

/* From 1; 0 stands for a type of which nothing is known. */
typedef uint32_t hf_type_number;

/* Some consecutive items of one of the table's vectors. */
typedef struct {
    uint32_t first;
    uint32_t count;
} hf_item_range;

typedef struct {
    hf_slice label;
    hf_type_number type;
} hf_type_field;

typedef struct {
    uint32_t tag;
    uint32_t words; /* 0 for any size: the one field, if there is one, then stands for all */
    hf_item_range fields;
} hf_type_case;

typedef struct {
    hf_slice name; /* empty if the block keeps the runtime's name */
    hf_slice cell;
    bool is_partial;
    bool has_otherwise;
    hf_type_number otherwise; /* of a block that fits no case */
    hf_item_range cases;
} hf_type_layout;

typedef struct {
    hf_slice name;
    hf_type_number type;
    bool is_spread_module; /* its members have slots of their own */
} hf_unit_slot;

typedef struct {
    uint32_t line;
    uint32_t start_column;
    uint32_t end_column;
    hf_type_number type;
} hf_typed_site;

/* Also a group of values that flambda may lift under one name, such as "Store.(value)": its slots are those values. */
typedef struct {
    hf_item_range slots;
    hf_item_range sites;
} hf_named_unit;

/* A zeroed table is empty. */
typedef struct {
    hf_strings unit_names; /* name N is that of unit N - 1 */
    hf_vector(hf_named_unit) units;
    hf_vector(hf_unit_slot) slots;
    hf_vector(hf_typed_site) sites;
    hf_vector(hf_type_layout) types; /* type N is item N - 1 */
    hf_vector(hf_type_case) cases;
    hf_vector(hf_type_field) fields;
} hf_names_table;

/* Fills in a zeroed table, which borrows the cursor's bytes. Bad bytes fail the cursor; only a lack of memory is an
 * error. */
hf_error *hf_names_table_read(hf_cursor *bytes, hf_names_table *table) HF_MUST_USE;
void hf_names_table_deinit(hf_names_table *table);

/* NULL if it has no such unit. */
const hf_named_unit *hf_names_table_unit(const hf_names_table *table, hf_slice name);

#endif

/* What holdfast-types learnt from a program's build files: its units' slots, its allocation sites, its types, and
 * the variables at some places. docs/file-format.md describes the bytes. */
#ifndef HF_MODEL_NAMES_TABLE_H
#define HF_MODEL_NAMES_TABLE_H

#include "base/buffer.h"
#include "base/interned.h"
#include "base/slice.h"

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

/* The numbers are stored in recordings. */
typedef enum {
    HF_TYPE_PLAIN,
    HF_TYPE_EXTENSIBLE,  /* a block's first field is its constructor */
    HF_TYPE_CONSTRUCTOR, /* of an extensible type; the related type is that of the blocks that it makes */
    HF_TYPE_ONE_OF,      /* whichever of the related types alone fits the block */
    HF_TYPE_ROLE_COUNT,
} hf_type_role;

/* What a type's values are when they are no blocks. The numbers are stored in recordings. */
typedef enum {
    HF_IMMEDIATES_UNKNOWN,
    HF_IMMEDIATES_INTEGERS,
    HF_IMMEDIATES_CHARACTERS,
    HF_IMMEDIATES_CONSTRUCTORS,
    HF_IMMEDIATES_TAGS, /* of polymorphic variants; the first field of a block is one too */
    HF_IMMEDIATES_COUNT,
} hf_immediates;

typedef struct {
    int64_t number;
    hf_slice name;
} hf_type_constant;

typedef struct {
    hf_slice name; /* empty if the block keeps the runtime's name */
    hf_slice cell;
    bool is_partial;
    bool has_otherwise;
    hf_type_number otherwise; /* of a block that fits no case */
    hf_item_range cases;
    uint32_t family; /* unless one is 0, types whose families differ have no value in common */
    hf_type_role role;
    hf_item_range related;
    hf_immediates immediates;
    hf_item_range constants;
} hf_type_layout;

typedef struct {
    hf_slice name;
    hf_type_number type;
    bool is_spread_module; /* its members have slots of their own */
    bool is_module;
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

/* A value that a closure, an object or a frame may hold. */
typedef struct {
    hf_slice name; /* may be empty */
    hf_type_number type;
    bool is_argument; /* only a partial application holds it */
} hf_place_variable;

typedef struct {
    hf_type_number own_type; /* of the closure or the object */
    hf_item_range variables;
} hf_named_place;

/* A zeroed table is empty. */
typedef struct {
    hf_buffer bytes;       /* that its slices point into */
    hf_strings unit_names; /* name N is that of unit N - 1 */
    hf_vector(hf_named_unit) units;
    hf_vector(hf_unit_slot) slots;
    hf_vector(hf_typed_site) sites;
    hf_vector(hf_type_layout) types; /* type N is item N - 1 */
    hf_vector(hf_type_case) cases;
    hf_vector(hf_type_field) fields;
    hf_vector(hf_type_number) related;
    hf_strings place_keys; /* key N is that of place N - 1 */
    hf_vector(hf_named_place) places;
    hf_vector(hf_place_variable) variables;
    hf_vector(hf_type_constant) constants;
} hf_names_table;

void hf_names_table_deinit(hf_names_table *table);

/* NULL if it has no such unit or place. */
const hf_named_unit *hf_names_table_unit(const hf_names_table *table, hf_slice name);
const hf_named_place *hf_names_table_place(const hf_names_table *table, hf_slice key);

/* The type's first case that has this tag and size, or NULL. */
const hf_type_case *hf_names_table_case(const hf_names_table *table, const hf_type_layout *type, uint32_t tag,
                                        uint64_t words);

/* `type` is not 0. */
static inline const hf_type_layout *hf_names_table_type(const hf_names_table *table, hf_type_number type)
{
    return &table->types.items[type - 1];
}

#endif

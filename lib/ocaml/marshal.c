#include "ocaml/marshal.h"

#include "base/map.h"
#include "ocaml/layout.h"

#define MAGIC UINT32_C(0x8495a6be)

/* The first byte of each item. The codes for sizes of 64 bits are left out, as their data has another header. */
enum {
    INT8,
    INT16,
    INT32,
    INT64,
    SHARED8,
    SHARED16,
    SHARED32,
    LONG_FLOATS_LITTLE,
    BLOCK32,
    STRING8,
    STRING32,
    FLOAT_BIG,
    FLOAT_LITTLE,
    FLOATS_BIG,
    FLOATS_LITTLE,
    LONG_FLOATS_BIG,
    FIXED_CUSTOM = 0x19,
    SHORT_STRING = 0x20,
    SMALL_INT = 0x40,
    SMALL_BLOCK = 0x80,
};

enum {
    FLOAT_BYTES = 8,
    MAX_DATA_BYTES = 1 << 30,
};

typedef struct {
    hf_marshal *data;
    hf_cursor *cursor;
    size_t length;
} reader;

void hf_marshal_deinit(hf_marshal *data)
{
    hf_vector_deinit(&data->objects);
    hf_vector_deinit(&data->fields);
    hf_vector_deinit(&data->unfinished);
}

uint32_t hf_cursor_big_endian(hf_cursor *cursor, unsigned bytes)
{
    uint32_t number = 0;
    while (bytes-- > 0)
        number = number << 8 | hf_cursor_u8(cursor);
    return number;
}

uint32_t hf_marshal_read_header(hf_cursor *cursor)
{
    if (hf_cursor_big_endian(cursor, 4) != MAGIC)
        hf_cursor_fail(cursor, "a marshalled value is missing, or is compressed");
    uint32_t length = hf_cursor_big_endian(cursor, 4);
    hf_cursor_bytes(cursor, HF_MARSHAL_HEADER_BYTES - 8);
    if (length > MAX_DATA_BYTES)
        hf_cursor_fail(cursor, "a marshalled value is too long");
    return cursor->problem ? 0 : length;
}

static hf_marshalled read_integer(hf_cursor *cursor, unsigned bytes)
{
    int64_t sign = INT64_C(1) << (8 * bytes - 1);
    int64_t number = (hf_cursor_big_endian(cursor, bytes) ^ sign) - sign;
    return number >= INT32_MIN / 2 && number <= INT32_MAX / 2 ? (uint32_t)number << 1 | 1 : 0;
}

static hf_marshalled read_shared(const reader *state, unsigned bytes)
{
    size_t count = state->data->objects.count;
    uint32_t distance = hf_cursor_big_endian(state->cursor, bytes);
    if (distance == 0 || distance > count)
        hf_cursor_fail(state->cursor, "a marshalled value shares what it does not have");
    return state->cursor->problem ? 0 : (hf_marshalled)(count - distance + 1) * 2;
}

static hf_error *add_object(hf_marshal *data, hf_marshal_object object, hf_marshalled *value_out)
{
    *value_out = (hf_marshalled)(data->objects.count + 1) * 2;
    return hf_vector_push(&data->objects, object);
}

static hf_error *read_data(const reader *state, uint32_t tag, uint64_t length, hf_marshalled *value_out)
{
    const uint8_t *bytes = hf_cursor_bytes(state->cursor, length);
    if (!bytes)
        return NULL;
    hf_marshal_object object = {tag, (uint32_t)length, (uint32_t)(bytes - state->data->bytes)};
    return add_object(state->data, object, value_out);
}

/* Each field takes a byte at least, which bounds the memory. */
static hf_error *begin_block(const reader *state, uint32_t tag, uint32_t size, hf_marshalled *value_out)
{
    hf_marshal *data = state->data;
    uint32_t first = (uint32_t)data->fields.count;
    if (tag >= HF_TAG_ABSTRACT || (uint64_t)first + size > state->length)
        hf_cursor_fail(state->cursor, "a marshalled block has a wrong tag or size");
    if (size == 0 || state->cursor->problem)
        return NULL;
    HF_TRY(hf_vector_reserve(&data->fields, (size_t)first + size));
    data->fields.count += size;
    HF_TRY(hf_vector_push(&data->unfinished, hf_pair(first, first + size)));
    return add_object(data, (hf_marshal_object){tag, size, first}, value_out);
}

static hf_error *read_boxed_integer(const reader *state, hf_marshalled *value_out)
{
    hf_slice identifier = hf_cursor_c_string(state->cursor);
    bool is_wide = hf_slice_equals(identifier, "_j");
    if (hf_slice_equals(identifier, "_n"))
        is_wide = hf_cursor_u8(state->cursor) == 2;
    else if (!is_wide && !hf_slice_equals(identifier, "_i"))
        hf_cursor_fail(state->cursor, "a marshalled value has an unknown custom block");
    return read_data(state, HF_TAG_CUSTOM, is_wide ? sizeof(int64_t) : sizeof(int32_t), value_out);
}

static hf_error *read_item(const reader *state, hf_marshalled *value_out)
{
    hf_cursor *cursor = state->cursor;
    uint32_t code = hf_cursor_u8(cursor);
    *value_out = 0;
    if (code >= SMALL_BLOCK)
        return begin_block(state, code & 0xf, code >> 4 & 7, value_out);
    if (code >= SMALL_INT) {
        *value_out = (code - SMALL_INT) << 1 | 1;
        return NULL;
    }
    if (code >= SHORT_STRING)
        return read_data(state, HF_TAG_STRING, code - SHORT_STRING, value_out);

    switch (code) {
    case INT8:
    case INT16:
    case INT32:
        *value_out = read_integer(cursor, 1U << code);
        return NULL;
    case INT64:
        hf_cursor_u64(cursor);
        return NULL;
    case SHARED8:
    case SHARED16:
    case SHARED32:
        *value_out = read_shared(state, 1U << (code - SHARED8));
        return NULL;
    case BLOCK32: {
        uint32_t header = hf_cursor_big_endian(cursor, 4);
        return begin_block(state, header & 0xff, header >> HF_HEADER_SIZE_SHIFT, value_out);
    }
    case STRING8:
    case STRING32:
        return read_data(state, HF_TAG_STRING, hf_cursor_big_endian(cursor, code == STRING8 ? 1 : 4), value_out);
    case FLOAT_BIG:
    case FLOAT_LITTLE:
        return read_data(state, HF_TAG_FLOAT, FLOAT_BYTES, value_out);
    case FLOATS_BIG:
    case FLOATS_LITTLE:
        return read_data(state, HF_TAG_FLOAT_ARRAY, (uint64_t)hf_cursor_u8(cursor) * FLOAT_BYTES, value_out);
    case LONG_FLOATS_BIG:
    case LONG_FLOATS_LITTLE:
        return read_data(state, HF_TAG_FLOAT_ARRAY, (uint64_t)hf_cursor_big_endian(cursor, 4) * FLOAT_BYTES, value_out);
    case FIXED_CUSTOM:
        return read_boxed_integer(state, value_out);
    default:
        hf_cursor_fail(cursor, "a marshalled value has an unknown code");
        return NULL;
    }
}

hf_error *hf_marshal_read(hf_marshal *data, hf_cursor *cursor, hf_marshalled *value_out)
{
    reader state = {data, cursor, HF_MIN(hf_cursor_remaining(cursor), (size_t)MAX_DATA_BYTES)};
    data->bytes = cursor->next;
    data->objects.count = data->fields.count = data->unfinished.count = 0;
    HF_TRY(read_item(&state, value_out));
    while (data->unfinished.count > 0 && !cursor->problem) {
        uint64_t *block = &data->unfinished.items[data->unfinished.count - 1];
        uint32_t field = (uint32_t)(*block >> 32);
        *block += hf_pair(1, 0);
        data->unfinished.count -= field + 1 == (uint32_t)*block;

        hf_marshalled value;
        HF_TRY(read_item(&state, &value));
        data->fields.items[field] = value;
    }
    if (hf_cursor_remaining(cursor) > 0)
        hf_cursor_fail(cursor, "a marshalled value ends before its data");
    return hf_cursor_error(cursor);
}

hf_marshalled hf_marshal_field(const hf_marshal *data, hf_marshalled block, uint32_t index)
{
    const hf_marshal_object *object = hf_marshal_object_of(data, block);
    return object && object->tag < HF_TAG_ABSTRACT && index < object->size ? data->fields.items[object->first + index]
                                                                           : 0;
}

hf_slice hf_marshal_string(const hf_marshal *data, hf_marshalled value)
{
    const hf_marshal_object *object = hf_marshal_object_of(data, value);
    if (!object || object->tag != HF_TAG_STRING)
        return hf_slice_of("");
    return (hf_slice){(const char *)data->bytes + object->first, object->size};
}

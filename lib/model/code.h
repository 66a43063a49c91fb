/* Names of the profiled program's code, shared by allocations, CPU samples, snapshots and timelines.
 *
 * A location is one return address: zero or more frames, outermost first. It has several when calls were inlined,
 * and none without debug information. Everything is interned and only grows, so equal contents mean equal numbers,
 * also across processes and across readings of a file. A zeroed table is empty. */
#ifndef HF_MODEL_CODE_H
#define HF_MODEL_CODE_H

#include "base/cursor.h"
#include "base/interned.h"

/* Location 0 has no frames. */
typedef uint32_t hf_location_id;

/* Stand-in function names. */
#define HF_NAME_NONE "<none>"                   /* a stack without any named frame */
#define HF_NAME_ELIDED "<frames left out>"      /* the middle of a stack that was too deep */
#define HF_NAME_INCOMPLETE "<incomplete stack>" /* the outer end of a stack that could not be finished */

/* An unknown name is string 0, an unknown line is 0. */
typedef struct {
    hf_string_id function; /* as the compiler spells it, such as Stdlib__List.map */
    hf_string_id file;
    uint32_t line;
    uint32_t start_column;
    uint32_t end_column;
} hf_frame;

typedef struct {
    const hf_frame *items;
    size_t count;
} hf_frames;

typedef struct {
    hf_strings names;       /* raw bytes from the input: escape them for the place where they are shown */
    hf_strings locations;   /* each is the bytes of an array of hf_frame */
    hf_map installed_files; /* its keys are the names of source files that belong to installed libraries */
    bool dotted_modules;    /* module names hold dots, as in Haskell: Data.Map.insert is in Data.Map */
} hf_code;

void hf_code_deinit(hf_code *code);

static inline hf_error *hf_code_intern_name(hf_code *code, hf_slice name, hf_string_id *id_out)
{
    return hf_strings_intern(&code->names, name.text, name.length, id_out);
}

static inline const char *hf_code_name(const hf_code *code, hf_string_id id)
{
    return hf_strings_text(&code->names, id);
}

/* Changes `*id` from a name of `from` to the same name of `to`. */
static inline hf_error *hf_code_copy_name(hf_code *to, const hf_code *from, hf_string_id *id)
{
    return hf_strings_intern(&to->names, hf_code_name(from, *id), hf_strings_length(&from->names, *id), id);
}

static inline hf_error *hf_code_intern_location(hf_code *code, const hf_frame *frames, size_t count,
                                                hf_location_id *id_out)
{
    return hf_strings_intern(&code->locations, frames, count * sizeof *frames, id_out);
}

/* The location of one frame that has a function's name and nothing else. */
hf_error *hf_code_intern_function(hf_code *code, hf_slice name, hf_location_id *id_out) HF_MUST_USE;

/* The location of `to` that has the same frames as one of `from`. */
hf_error *hf_code_copy_location(hf_code *to, const hf_code *from, hf_location_id location,
                                hf_location_id *copy_out) HF_MUST_USE;

/* One more than the greatest location. */
static inline size_t hf_code_location_count(const hf_code *code)
{
    return hf_strings_count(&code->locations);
}

/* Valid as long as the table. */
static inline hf_frames hf_code_frames(const hf_code *code, hf_location_id id)
{
    if (id == 0)
        return (hf_frames){NULL, 0};
    const hf_string *bytes = &code->locations.strings.items[id - 1];
    return (hf_frames){(const hf_frame *)(const void *)bytes->text, bytes->length / sizeof(hf_frame)};
}

#endif

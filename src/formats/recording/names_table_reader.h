/* The bytes of a table of names, which docs/file-format.md describes. */
#ifndef HF_FORMATS_RECORDING_NAMES_TABLE_READER_H
#define HF_FORMATS_RECORDING_NAMES_TABLE_READER_H

#include "base/cursor.h"
#include "model/names_table.h"

/* Fills in a table that has only its bytes, over which the cursor is. Bad bytes fail the cursor; only a lack of memory
 * is an error. */
hf_error *hf_names_table_read(hf_cursor *bytes, hf_names_table *table) HF_MUST_USE;

#endif

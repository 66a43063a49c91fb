#include "ocaml/layout.h"

#include <stddef.h>

#include "base/compiler.h"

#define WORDS(count) ((count) * (int)sizeof(void *))

static const hf_ocaml_private_layout private_4 = {
    .thread_top_of_stack = WORDS(3),
    .thread_bottom_of_stack = WORDS(4),
    .thread_return_address = WORDS(5),
    .thread_gc_regs = WORDS(6),
    .thread_local_roots = WORDS(8),
    .thread_last_exn = WORDS(12),
    .sample_block = WORDS(-3),
    .sample_words = WORDS(-1),
    .sample_flags = WORDS(2),
};

static const hf_ocaml_private_layout private_5_3 = {
    .thread_current_stack = WORDS(4),
    .thread_local_roots = WORDS(6),
    .thread_last_exn = WORDS(9),
    .thread_gc_regs = WORDS(10),
    .sample_block = WORDS(-1),
    .sample_words = WORDS(2),
    .sample_flags = WORDS(4),
    .sample_born_young = 1U << 3,
    .sample_promoted = 1U << 4,
    .sample_deallocated = 1U << 5,
    .sample_allocation_reported = 1U << 9,
};

#define PUBLIC_4                                                                                                       \
    .young_ptr = 8, .young_start = 32, .young_end = 40, .local_roots = 288, .gc_regs = 224, .backtrace_last_exn = 256, \
    .top_of_stack = 200, .bottom_of_stack = 208, .last_return_address = 216, .return_address = -8,                     \
    .callback_link = 16, .location_file = 8, .location_function = 16, .location_line = 24,                             \
    .location_start_column = 28, .location_end_column = 32, .size_bits = 54, .channel_bytes = 65616

#define PUBLIC_5_3                                                                                                     \
    .young_ptr = 8, .young_start = 16, .young_end = 24, .local_roots = 160, .gc_regs = 88, .backtrace_last_exn = 208,  \
    .current_stack = 40, .ephe_info = 168, .final_info = 176, .shared_heap = 280, .unique_id = 296, .dls_root = 304,   \
    .return_address = -8, .saved_gc_regs = 24, .stack_header_bytes = 32, .fiber_handler = 16, .handler_parent = 24,    \
    .final_first = 0, .final_last = 40, .final_todo = 80, .location_file = 8, .location_function = 16,                 \
    .location_line = 24, .location_start_column = 28, .location_end_column = 36, .size_bits = 54,                      \
    .channel_bytes = 65664, .memprof = 464

static const hf_ocaml_layout layouts[] = {
    {4, 13, false, {PUBLIC_4, .chunk_size = -32, .chunk_next = -24}, &private_4},
    {4, 14, false, {PUBLIC_4, .chunk_size = -40, .chunk_next = -32}, &private_4},
    {5, 3, false, {PUBLIC_5_3, .first_frame = 8}, &private_5_3},
    {5, 3, true, {PUBLIC_5_3, .first_frame = 16}, &private_5_3},
};

const hf_ocaml_layout *hf_ocaml_known_layout(unsigned major, unsigned minor, bool frame_pointers)
{
    for (size_t index = 0; index < HF_COUNT(layouts); index++) {
        const hf_ocaml_layout *layout = &layouts[index];
        if (layout->major == major && layout->minor == minor && (major < 5 || layout->frame_pointers == frame_pointers))
            return layout;
    }
    return NULL;
}

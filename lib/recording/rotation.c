#include "recording/rotation.h"

#include "base/units.h"
#include "recording/notice.h"

/* What a process may write after its snapshot at exit: one full chunk, and a few small ones. */
#define CLOSING_BYTES (UINT64_C(96) << 10)

void hf_rotation_older_path(const char *path, hf_buffer *older)
{
    size_t stem = hf_path_stem_length(path);
    hf_buffer_printf(older, "%.*s.older%s", (int)stem, path, path + stem);
    hf_buffer_text(older);
}

hf_error *hf_rotation_set_aside(const char *path, uint64_t max_bytes)
{
    HF_TRY(hf_output_set_aside(path));
    if (max_bytes == 0)
        return NULL;

    hf_buffer older = {0};
    hf_rotation_older_path(path, &older);
    hf_error *error = older.failed ? &hf_out_of_memory : hf_output_set_aside(hf_buffer_text(&older));
    hf_buffer_deinit(&older);
    return error;
}

void hf_rotation_init(hf_rotation *rotation, hf_output *output, uint64_t max_bytes, bool is_observer)
{
    *rotation = (hf_rotation){.output = output, .is_observer = is_observer};
    if (max_bytes == 0 || hf_output_state_of(hf_output_path(output)) == HF_OUTPUT_NOT_A_FILE)
        return;
    hf_rotation_older_path(hf_output_path(output), &rotation->older_path);
    rotation->part_bytes = max_bytes / 2;
}

void hf_rotation_deinit(hf_rotation *rotation)
{
    hf_buffer_deinit(&rotation->older_path);
    hf_carry_over_deinit(&rotation->carry);
    *rotation = (hf_rotation){0};
}

void hf_rotation_forked(hf_rotation *rotation)
{
    hf_carry_over_deinit(&rotation->carry);
}

static bool is_first_warning(hf_rotation *rotation)
{
    bool is_first = !rotation->has_warned;
    rotation->has_warned = true;
    return is_first;
}

static uint64_t allowed_overrun(const hf_rotation *rotation)
{
    if (rotation->has_snapshot)
        return HF_MAX(rotation->part_bytes / 8, CLOSING_BYTES);
    return rotation->is_observer ? rotation->part_bytes / 8 : 0;
}

static void retire_if_full(hf_rotation *rotation, uint32_t next_length)
{
    /* A file that is mostly what was carried into it is worth keeping longer. */
    const hf_handle *file = &rotation->output->file;
    uint64_t size = 0;
    if (!hf_handle_size(file, &size) || size < HF_MAX(rotation->part_bytes, 2 * rotation->carry.carried_bytes))
        return;
    rotation->overrun += next_length;
    if (rotation->overrun < allowed_overrun(rotation))
        return;

    const char *path = hf_output_path(rotation->output);
    const char *cause = rotation->older_path.failed
                            ? "out of memory"
                            : hf_handle_rename_if_named(file, path, hf_buffer_text(&rotation->older_path));
    hf_output_show_presence(rotation->output);

    /* On Windows it can fail for a while, until the others have let go of the older part. */
    if (cause && size > 2 * rotation->part_bytes && is_first_warning(rotation))
        hf_notice("cannot rotate %s: %s; it grows past its cap until that works", path, cause);
}

static void rotate_if_due(hf_rotation *rotation, uint32_t next_length)
{
    hf_output *output = rotation->output;
    if (rotation->holds > 0 || !hf_output_is_usable(output))
        return;
    retire_if_full(rotation, next_length);
    if (hf_handle_is_named(&output->file, hf_output_path(output)))
        return;

    hf_carry_over_leave(&rotation->carry, hf_output_for_chunks(output, 0), hf_monotonic_ns());
    hf_handle_close(&output->file);
    rotation->part++;
    rotation->has_snapshot = false;
    rotation->overrun = 0;
}

static void warn_if_cramped(hf_rotation *rotation)
{
    uint64_t carried = rotation->carry.carried_bytes;
    if (2 * carried > rotation->part_bytes && is_first_warning(rotation))
        hf_notice("%s will exceed its cap, since the live blocks and the code's names take %s of each file; lower the "
                  "rate or raise the cap",
                  hf_output_path(rotation->output), hf_format_size((double)carried).text);
}

static bool append_chunk(void *context, const uint8_t *chunk, uint32_t length)
{
    hf_rotation *rotation = context;
    rotate_if_due(rotation, length);
    bool is_written = hf_carry_over_append(&rotation->carry, hf_output_for_chunks(rotation->output, 0), chunk, length);
    warn_if_cramped(rotation);
    return is_written;
}

hf_chunk_output hf_rotation_for_chunks(hf_rotation *rotation, uint64_t process)
{
    if (rotation->part_bytes == 0)
        return hf_output_for_chunks(rotation->output, process);
    return (hf_chunk_output){append_chunk, rotation, process};
}

void hf_rotation_hold(hf_rotation *rotation, uint64_t process, uint64_t time)
{
    if (rotation->part_bytes > 0) {
        rotation->has_snapshot = false;
        rotate_if_due(rotation, 0);
        rotation->has_snapshot = true;
        hf_carry_over_introduce(&rotation->carry, hf_output_for_chunks(rotation->output, 0), process, time);
    }
    rotation->holds++;
}

void hf_rotation_release(hf_rotation *rotation)
{
    rotation->holds -= rotation->holds > 0;
}

#include "recording/peak_file.h"

#include <stdio.h>

#include "base/slice.h"
#include "os/privacy.h"
#include "recording/notice.h"
#include "recording/options.h"

#define BEST_SUFFIX ".peak"
#define TRY_SUFFIX ".part"
#define TAG_FORMAT "%08x%08x"

void hf_peak_file_path(const char *recording, uint64_t process, hf_buffer *path)
{
    hf_buffer_printf(path, "%s." TAG_FORMAT BEST_SUFFIX, recording, (unsigned)(process >> 32), (unsigned)process);
}

static void forget(hf_peak_file *peak)
{
    hf_buffer_deinit(&peak->try_path);
    hf_buffer_deinit(&peak->best_path);
    hf_platform_free_shared_memory(peak->best_bytes, sizeof *peak->best_bytes);
    *peak = (hf_peak_file){0};
}

static bool name_files(hf_peak_file *peak, const hf_output *recording, hf_slice tag)
{
    hf_buffer_printf(&peak->try_path, "%s.%.*s" TRY_SUFFIX, hf_output_path(recording), (int)tag.length, tag.text);
    hf_buffer_printf(&peak->best_path, "%s.%.*s" BEST_SUFFIX, hf_output_path(recording), (int)tag.length, tag.text);
    return hf_buffer_text(&peak->try_path)[0] && hf_buffer_text(&peak->best_path)[0];
}

static void leave_note(const char *tag)
{
    const char *scratch = hf_recorder_variable(HF_VARIABLE_SCRATCH);
    if (!scratch)
        return;
    hf_buffer path = {0};
    hf_buffer_printf(&path, "%s/%s" BEST_SUFFIX, scratch, tag);
    hf_path_claim(hf_buffer_text(&path));
    hf_buffer_deinit(&path);
}

static bool prepare(hf_peak_file *peak, const hf_output *recording, uint64_t process)
{
    char tag[17];
    snprintf(tag, sizeof tag, TAG_FORMAT, (unsigned)(process >> 32), (unsigned)process);
    forget(peak);
    peak->best_bytes = hf_platform_shared_memory(sizeof *peak->best_bytes);
    if (!peak->best_bytes || !name_files(peak, recording, hf_slice_of(tag)))
        return false;
    peak->process = process;
    leave_note(tag);
    return true;
}

bool hf_peak_file_begin_try(hf_peak_file *peak, const hf_output *recording, uint64_t process, hf_handle *file_out)
{
    const char *cause = "out of memory";
    if (peak->process == process || prepare(peak, recording, process)) {
        const char *path = hf_buffer_text(&peak->try_path);
        hf_path_remove(path);
        cause = recording->is_private ? hf_handle_open_private(path, file_out)
                                      : hf_handle_open(path, HF_ACCESS_APPEND, file_out);
    }
    if (cause)
        hf_notice("cannot keep a snapshot of the peak beside %s: %s; record to another place, or use --snapshot exit",
                  hf_output_path(recording), cause);
    return !cause;
}

void hf_peak_file_end_try(hf_peak_file *peak, bool whole, uint64_t live_bytes)
{
    const char *try_path = (const char *)peak->try_path.bytes;
    bool is_best = whole && live_bytes >= *peak->best_bytes;
    if (is_best && !hf_path_rename(try_path, (const char *)peak->best_path.bytes))
        *peak->best_bytes = live_bytes;
    else
        hf_path_remove(try_path);
}

static void move_into(hf_peak_file *peak, hf_output *recording)
{
    hf_path_remove(hf_buffer_text(&peak->try_path));
    if (recording)
        hf_output_absorb(recording, hf_buffer_text(&peak->best_path));
    else
        hf_path_remove(hf_buffer_text(&peak->best_path));
}

void hf_peak_file_finish(hf_peak_file *peak, hf_output *recording, uint64_t process)
{
    if (process && peak->process == process)
        move_into(peak, recording);
    forget(peak);
}

void hf_peak_file_recover(hf_output *recording, const char *scratch_name)
{
    hf_slice tag = hf_slice_of(scratch_name);
    if (!hf_slice_ends_with(tag, BEST_SUFFIX))
        return;

    hf_peak_file peak = {0};
    tag.length -= strlen(BEST_SUFFIX);
    if (name_files(&peak, recording, tag))
        move_into(&peak, recording);
    forget(&peak);
}

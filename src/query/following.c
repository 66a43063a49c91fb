#include "query/following.h"

#include "formats/recording/index.h"

/* Takes over the source and its warnings. */
static hf_error *replace_source(const hf_session *session, hf_session_file *file, hf_source *source,
                                hf_warnings *warnings)
{
    file->live.revision++;
    file->live.has_newer_part = false;
    file->live.has_newer_peak = false;
    hf_session_close(file);
    hf_warnings_deinit(file->warnings);
    *file->warnings = *warnings;
    *warnings = (hf_warnings){0};
    source->warnings = file->warnings;
    return hf_session_adopt(session, file, source);
}

/* What has a finished recording's name is its next part, or else another run. One that cannot be opened may be just
 * beginning, and is tried again the next time. */
static hf_error *move_on(const hf_session *session, hf_session_file *file, hf_keeping keeping)
{
    hf_warnings warnings = {0};
    hf_source *source = NULL;
    hf_error_destroy(hf_source_open(file->path, NULL, &warnings, &source));
    bool is_wanted =
        source && source->resume && (source->profile.is_continued || hf_profile_running(&file->source->profile));
    hf_error *error = NULL;
    file->live.has_newer_part = is_wanted;
    if (is_wanted && !keeping.part)
        error = replace_source(session, file, source, &warnings);
    else
        hf_source_close(source);
    hf_warnings_deinit(&warnings);
    return error;
}

/* The next question opens it, and tells of what is wrong with it. */
static void start_again(hf_session_file *file)
{
    file->live.revision++;
    hf_session_close(file);
    hf_warnings_deinit(file->warnings);
    *file->warnings = (hf_warnings){0};
}

static hf_error *read_on(const hf_session *session, hf_session_file *file, hf_keeping keeping)
{
    hf_source *source = file->source;
    hf_recording *recording = source->state;
    size_t known_names = hf_strings_count(&source->profile.code.names);
    hf_source_change change;
    recording->keeps_peaks = keeping.peak;
    hf_strings_deinit(&file->warnings->running);
    file->warnings->running = (hf_strings){0};
    HF_TRY(hf_source_refresh(source, &change));
    if (change == HF_SOURCE_STALE) {
        start_again(file);
        return NULL;
    }

    bool has_changed = change == HF_SOURCE_GREW;
    HF_TRY(hf_session_refresh_parts(file, &has_changed));
    file->live.revision += has_changed;
    file->live.has_newer_peak = recording->has_newer_peak;
    bool has_new_code = hf_strings_count(&source->profile.code.names) > known_names;
    return has_new_code ? hf_session_find_installed(session, file) : NULL;
}

static hf_error *follow_file(const hf_session *session, hf_session_file *file, hf_keeping keeping)
{
    if (hf_source_is_displaced(file->source))
        return file->live.has_newer_part && keeping.part ? NULL : move_on(session, file, keeping);
    hf_error *error = read_on(session, file, keeping);
    if (error)
        start_again(file);
    return error;
}

hf_error *hf_session_follow(hf_session *session, hf_keeping keeping)
{
    for (size_t i = 0; i < session->files.count; i++) {
        hf_session_file *file = &session->files.items[i];
        if (file->live.is_followed && file->source && file->source->resume)
            HF_TRY(follow_file(session, file, keeping));
    }
    return NULL;
}

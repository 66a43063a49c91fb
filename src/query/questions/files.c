#include "query/parts.h"
#include "query/question.h"
#include "render/info.h"

typedef struct {
    const hf_session *session;
    hf_vector(hf_info) infos;
} file_list;

static hf_error *compute(hf_request *request, file_list *list)
{
    hf_session *session = request->session;
    list->session = session;
    HF_TRY(hf_vector_extend(&list->infos, session->files.count));
    for (size_t i = 0; i < session->files.count; i++) {
        HF_TRY(hf_session_open(session, &session->files.items[i]));
        HF_TRY(hf_session_add_info(&session->files.items[i], request->settings, &list->infos.items[i]));
        list->infos.items[i].source = session->files.items[i].source;
    }
    return NULL;
}

static void deinit(file_list *list)
{
    for (size_t i = 0; i < list->infos.count; i++)
        hf_info_deinit(&list->infos.items[i]);
    hf_vector_deinit(&list->infos);
}

static json_t *liveness_json(const hf_liveness *live)
{
    return json_pack("{s:I, s:b, s:b}", "revision", (json_int_t)live->revision, "has_newer_part", live->has_newer_part,
                     "has_newer_peak", live->has_newer_peak);
}

static json_t *as_json(const file_list *list)
{
    json_t *files = json_array();
    for (size_t i = 0; i < list->infos.count; i++) {
        const hf_session_file *file = &list->session->files.items[i];
        json_t *info = hf_json_set_warnings(hf_info_json(&list->infos.items[i]), file->warnings);
        json_t *entry = json_pack("{s:o, s:o}", "name", hf_json_name(file->source->name), "info", info);
        if (file->live.is_followed)
            entry = hf_json_set(entry, "live", liveness_json(&file->live));
        files = hf_json_append(files, entry);
    }
    return json_pack("{s:s, s:b, s:o}", "version", HF_VERSION, "has_source",
                     list->session->source_directories.count > 0, "files", files);
}

HF_DEFINE_ANSWER(file_list, compute, deinit, as_json, NULL)

const hf_question hf_question_files = {
    .name = "files",
    .summary = "the info and the warnings of each open file",
    .answer = answer,
    .excerpts = {{HF_ABOUT_FILE}},
    .shape = "Files",
    .types = "interface Liveness { revision: number; has_newer_part: boolean; has_newer_peak: boolean }"
             "interface Files { version: string; has_source: boolean;"
             "  files: { name: string; info: Info & Answer; live?: Liveness }[] }",
};

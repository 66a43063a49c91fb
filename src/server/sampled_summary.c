#include "server/sampled_summary.h"

hf_error *hf_summarise_selection(hf_page_summary *summary, hf_setting selection, const char *flame_nodes)
{
    HF_TRY(HF_SUMMARISE(summary, "total", NULL, selection));
    HF_TRY(HF_SUMMARISE(summary, "flame", NULL, selection, {"limit", flame_nodes}));
    HF_TRY(HF_SUMMARISE(summary, "flame", NULL, selection, {"direction", "callers"}, {"limit", flame_nodes}));
    for (hf_grouping by = HF_BY_FUNCTION; hf_grouping_names[by]; by++)
        HF_TRY(HF_SUMMARISE(summary, "top", NULL, selection, {"by", hf_grouping_setting(by)}, {"inclusive", ""},
                            {"limit", "100"}));
    return NULL;
}

hf_error *hf_summarise_largest_rows(hf_page_summary *summary, hf_setting selection)
{
    const json_t *table;
    const char *name;
    HF_TRY(HF_SUMMARISE(summary, "top", &table, selection));
    for (size_t i = 0; i < HF_SUMMARISED_ROWS && (name = hf_answer_text(table, "rows", i, "name")); i++) {
        HF_TRY(HF_SUMMARISE(summary, "flame", NULL, selection, {"function", name}, {"limit", "40"}));
        HF_TRY(HF_SUMMARISE(summary, "flame", NULL, selection, {"function", name}, {"direction", "callers"},
                            {"limit", "80"}));
    }
    HF_TRY(HF_SUMMARISE(summary, "top", &table, selection, {"by", "file"}));
    for (size_t i = 0; i < HF_SUMMARISED_ROWS && (name = hf_answer_text(table, "rows", i, "name")); i++)
        HF_TRY(HF_SUMMARISE(summary, "source", NULL, selection, {"name", name}));
    return NULL;
}

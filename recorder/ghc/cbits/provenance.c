#include "provenance.h"

/* Code and cost centres are aligned, so this bit tells their keys apart. */
#define KEY_TAG ((uintptr_t)1)

#if __GLASGOW_HASKELL__ >= 906
static bool look_up(const void *code, InfoProvEnt *entry_out)
{
#if __GLASGOW_HASKELL__ >= 910
    return lookupIPE(code, entry_out);
#else
    const InfoProvEnt *entry = lookupIPE(code);
    if (entry)
        *entry_out = *entry;
    return entry != NULL;
#endif
}

bool hf_provenance_find(const void *code, hf_provenance *provenance_out)
{
    InfoProvEnt entry;
    if (!look_up(code, &entry))
        return false;
    *provenance_out = (hf_provenance){entry.prov.module, entry.prov.label, entry.prov.src_file, entry.prov.src_span};
    return true;
}
#else
bool hf_provenance_find(const void *code, hf_provenance *provenance_out)
{
    (void)code, (void)provenance_out;
    return false;
}
#endif

void hf_provenance_prepare(void)
{
    hf_provenance unused;
    hf_provenance_find(NULL, &unused);
}

uint32_t hf_provenance_location(hf_snapshot_writer *writer, const void *code)
{
    hf_provenance provenance;
    bool has_place = hf_provenance_find(code, &provenance) && provenance.file[0];
    return has_place ? hf_snapshot_writer_location(writer, (uintptr_t)code | KEY_TAG) : 0;
}

bool hf_provenance_owns(uintptr_t key)
{
    return key & KEY_TAG;
}

/* A span is "12:1-30" or "(12,1)-(15,30)". */
size_t hf_provenance_resolve(uintptr_t key, hf_source_frame *frames)
{
    hf_provenance provenance;
    if (!hf_provenance_find((const void *)(key & ~KEY_TAG), &provenance))
        return 0;
    const char *line = provenance.span + (provenance.span[0] == '(');
    frames[0] = (hf_source_frame){
        .function = provenance.binding, .file = provenance.file, .line = (uint32_t)strtoul(line, NULL, 10)};
    return 1;
}

#include "render/heap/words.h"
#include "render/process/process.h"

enum {
    NAMED_PERCENT = 10, /* of the resident size */
    MOST_NAMED = 4,
    NAMED_SITES = 2,
    USUAL_MINOR_HEAP_WORDS = 262144,
    TIGHT_SPACE_OVERHEAD = 40,
};

static const char *dead_outside_words(const hf_process_parts *parts)
{
    return parts->has_bigarrays ? "in dead Bigarrays" : "outside the heap for dead values";
}

/* To follow a size. */
static const char *words_of(const hf_process_parts *parts, hf_process_part part)
{
    switch (part) {
    case HF_PART_LIVE:
        return "live";
    case HF_PART_GARBAGE:
        return "garbage";
    case HF_PART_OUTSIDE:
        return "held outside the heap";
    case HF_PART_DEAD_OUTSIDE:
        return dead_outside_words(parts);
    case HF_PART_USED_HEAP:
        return "live or garbage";
    case HF_PART_ANY_OUTSIDE:
        return parts->has_bigarrays ? "in Bigarrays" : "held outside the heap";
    case HF_PART_C_FREE:
        return "freed but kept by malloc";
    default:
        return hf_process_part_name(part);
    }
}

static void append_size(const hf_process_parts *parts, hf_process_part part, hf_buffer *text)
{
    static const char *const qualifiers[] = {"", "about ", "at most "};
    hf_buffer_printf(text, "%s%s", qualifiers[parts->kinds[part]], hf_size_text(parts->bytes[part]).text);
}

/* Live data has a place however little it is. */
static bool is_named(const hf_process_parts *parts, hf_process_part part)
{
    return parts->bytes[part] > 0 && part != HF_PART_OTHER &&
           (part == HF_PART_LIVE || hf_percent(parts->bytes[part], parts->resident) >= NAMED_PERCENT);
}

void hf_append_largest_parts(const hf_process_parts *parts, hf_buffer *text)
{
    bool is_left[HF_PART_COUNT];
    for (hf_process_part part = 0; part < HF_PART_COUNT; part++)
        is_left[part] = is_named(parts, part);
    uint64_t rest = parts->resident;
    for (size_t count = 0; count < MOST_NAMED || is_left[HF_PART_LIVE]; count++) {
        hf_process_part largest = HF_PART_LIVE;
        for (hf_process_part part = 0; part < HF_PART_COUNT && count < MOST_NAMED; part++)
            largest =
                is_left[part] && (!is_left[largest] || parts->bytes[part] > parts->bytes[largest]) ? part : largest;
        if (!is_left[largest])
            break;
        hf_buffer_append_text(text, count == 0 ? ": " : ", ");
        append_size(parts, largest, text);
        hf_buffer_printf(text, " %s", words_of(parts, largest));
        is_left[largest] = false;
        rest -= parts->bytes[largest];
    }
    if (rest > 0 && rest < parts->resident)
        hf_buffer_printf(text, ", %s %s", hf_size_text(rest).text,
                         parts->bytes[HF_PART_OTHER] > rest / 2 ? "other" : "in smaller parts");
}

static const hf_process *process_of(const hf_process_causes *causes)
{
    return hf_profile_process(&causes->history->source->profile, causes->size.parts.process);
}

static bool is_haskell(const hf_process_causes *causes)
{
    const char *runtime = hf_code_name(&causes->history->source->profile.code, process_of(causes)->runtime);
    return strncmp(runtime, "GHC", strlen("GHC")) == 0;
}

/* A field of Gc.control, as the process last had it; 0 if unknown. `label` ends with "=". */
static uint64_t gc_setting(const hf_process_causes *causes, const char *label)
{
    const char *found =
        strstr(hf_code_name(&causes->history->source->profile.code, process_of(causes)->gc_settings), label);
    double value = 0;
    if (found)
        hf_parse_number((hf_slice){found + strlen(label), strcspn(found + strlen(label), " ")}, &value);
    return value > 0 && value < 0x1p60 ? (uint64_t)value : 0;
}

static void append_minor_heaps(const hf_process_causes *causes, hf_buffer *text)
{
    uint64_t words = gc_setting(causes, "minor_heap_size=");
    if (is_haskell(causes))
        hf_buffer_append_text(text, "Each capability has a minor heap, whose size +RTS -A sets.");
    else if (words > USUAL_MINOR_HEAP_WORDS)
        hf_buffer_printf(
            text,
            "The minor heap is so large because minor_heap_size is %s words. OCAMLRUNPARAM=s=256k gives the "
            "usual size, unless the program calls Gc.set.",
            hf_format_count(words).text);
    else
        hf_buffer_append_text(text, "Each domain has a minor heap, whose size OCAMLRUNPARAM=s=WORDS sets.");
}

static void append_spare_heap(const hf_process_causes *causes, hf_buffer *text)
{
    const hf_process_parts *parts = &causes->size.parts;
    bool is_inferred = causes->spare_heap > parts->bytes[HF_PART_GARBAGE] + parts->bytes[HF_PART_FREE_HEAP];
    hf_buffer_printf(text, "%s%s is garbage and free heap. ",
                     is_inferred ? "Unless more was live than at any snapshot, " : "",
                     hf_size_text(causes->spare_heap).text);
    uint64_t overhead = gc_setting(causes, "space_overhead=");
    if (is_haskell(causes))
        hf_buffer_append_text(text, "+RTS -F1.5 or -c makes the collector keep less, and take longer.");
    else if (overhead > TIGHT_SPACE_OVERHEAD)
        hf_buffer_printf(text, "A space_overhead below today's %s, as by OCAMLRUNPARAM=o=%u, trades time for less.",
                         hf_format_count(overhead).text, overhead > 120 ? 80 : TIGHT_SPACE_OVERHEAD);
    else
        hf_buffer_append_text(text, "Gc.compact () gives free heap back to the system.");
}

static void append_dead_outside(const hf_process_causes *causes, hf_process_part part, hf_buffer *text)
{
    const hf_process_parts *parts = &causes->size.parts;
    const char *what = parts->has_bigarrays ? "Bigarrays" : "custom blocks and Bigarrays";
    if (part == HF_PART_ANY_OUTSIDE)
        hf_buffer_printf(text,
                         causes->snapshot.time ? "The snapshot has far less in %s, so most were probably dead. "
                                               : "Only a snapshot can say how many of those %s were dead. ",
                         what);
    if (parts->has_untold_bigarrays)
        hf_buffer_append_text(text,
                              "The GC was not told of the Bigarrays' size, so it is in no hurry to free them. A C "
                              "stub should pass NULL to caml_ba_alloc, and fill the data that it allocates.");
    else
        hf_buffer_printf(text,
                         "Dead %s keep their memory until the GC finds them. OCAMLRUNPARAM=M=10 lowers "
                         "custom_major_ratio, which makes it look sooner.",
                         what);
}

static void append_frame(const hf_code *code, hf_frame frame, bool with_place, hf_buffer *text)
{
    hf_buffer_append_text(text, frame.function ? hf_source_spelling(hf_code_name(code, frame.function))
                                               : "code without symbols");
    if (!with_place || frame.file == 0 || frame.line == 0)
        return;
    hf_buffer_append_text(text, " (");
    hf_append_position(text, code, frame);
    hf_buffer_append_text(text, ")");
}

void hf_append_c_site(const hf_c_site *site, bool with_places, hf_buffer *text)
{
    append_frame(site->code, site->allocator, with_places, text);
    if (site->caller.function == 0)
        return;
    hf_buffer_append_text(text, " < ");
    append_frame(site->code, site->caller, with_places, text);
}

static void append_c_sites(const hf_process_causes *causes, hf_buffer *text)
{
    const hf_c_sites *sites = &causes->c_sites;
    double named = 0;
    for (size_t index = 0; index < HF_MIN(sites->count, (size_t)NAMED_SITES); index++) {
        double bytes = HF_MIN(sites->items[index].bytes, (double)causes->size.parts.bytes[HF_PART_C]);
        hf_buffer_printf(text, index == 0 ? "About %s of C's memory was allocated by " : ", and %s by ",
                         hf_format_size(bytes).text);
        hf_append_c_site(&sites->items[index], true, text);
        named += bytes;
    }
    hf_buffer_append_text(text, ".");

    uint64_t untied = causes->snapshot.outside[HF_OUTSIDE_UNTIED_C].bytes;
    uint64_t tied = causes->size.parts.is_of_snapshot ? 0 : causes->snapshot.outside[HF_OUTSIDE_TIED_C].bytes;
    if (named < (double)causes->size.parts.bytes[HF_PART_C] / 2)
        hf_buffer_append_text(text, " The rest is other functions' or the runtime's own.");
    else if (untied / 10 > tied && untied > causes->size.parts.bytes[HF_PART_C] / 10)
        hf_buffer_append_text(text, " No OCaml value points at it, so it may be a leak.");
}

static void append_c(const hf_process_causes *causes, hf_buffer *text)
{
    const hf_process_parts *parts = &causes->size.parts;
    uint64_t stacks = parts->is_of_snapshot ? 0 : hf_fiber_stack_bytes(&causes->snapshot);
    if (causes->c_sites.count > 0)
        append_c_sites(causes, text);
    else if (stacks > parts->bytes[HF_PART_C] / 4)
        hf_buffer_printf(text, "C's part includes fibers' stacks, of which the snapshot has %s.",
                         hf_size_text(stacks).text);
    else if (causes->history->has_native)
        hf_buffer_append_text(text, "The samples show no function that allocated much of C's memory, so it may be the "
                                    "runtime's own, such as fibers' stacks.");
    else if (is_haskell(causes))
        hf_buffer_append_text(text, "C's memory is not in Haskell's heap, so no owner has it.");
    else
        hf_buffer_append_text(text,
                              "C's memory is not in OCaml's heap. To see which functions allocated it, record with "
                              "--native.");
}

static void append_other(const hf_process_causes *causes, hf_buffer *text)
{
    const hf_resident_peak *size = &causes->size;
    uint64_t other = size->parts.bytes[HF_PART_OTHER];
    if (size->unseen > other / 2)
        hf_buffer_printf(text, "%s came %sbetween two measurements of the parts, so it is not known what it was.",
                         hf_size_text(size->unseen).text, size->is_between_readings ? "and went " : "");
    else if (!size->parts.is_surveyed)
        hf_buffer_printf(text, "This file does not say what %s of it was.", hf_size_text(other).text);
    else if (!size->parts.knows_c)
        hf_buffer_printf(text, "%s is unexplained. It includes C's memory, of which this allocator gives no figures.",
                         hf_size_text(other).text);
    else
        hf_buffer_printf(text, "%s is unexplained. It may be threads' stacks%s.", hf_size_text(other).text,
                         causes->history->has_native ? " or C's static arrays" : ", or what C took with mmap");
    if (!causes->history->has_native && !is_haskell(causes) && !hf_process_causes_have(causes, HF_PART_C) &&
        size->parts.is_surveyed)
        hf_buffer_append_text(text, " On Linux, holdfast run --native shows what C allocates.");
}

void hf_append_cause(const hf_process_causes *causes, hf_process_part part, hf_buffer *text)
{
    if (part == HF_PART_MINOR_HEAPS)
        append_minor_heaps(causes, text);
    else if (part == HF_PART_GARBAGE)
        append_spare_heap(causes, text);
    else if (part == HF_PART_DEAD_OUTSIDE || part == HF_PART_ANY_OUTSIDE)
        append_dead_outside(causes, part, text);
    else if (part == HF_PART_C)
        append_c(causes, text);
    else if (part == HF_PART_C_FREE)
        hf_buffer_append_text(text, "malloc keeps freed memory that lies between blocks in use. With glibc, "
                                    "malloc_trim gives it back, and MALLOC_ARENA_MAX=2 limits it among threads.");
    else if (part == HF_PART_STACKS)
        hf_buffer_append_text(text,
                              "Stacks grow with the depth of calls, and do not shrink. Look for recursion that is "
                              "not in tail position.");
    else if (part == HF_PART_PINNED)
        hf_buffer_append_text(text,
                              "A small pinned object, such as a ByteString, keeps its whole block. Copy those that "
                              "live long into an unpinned type, such as ShortByteString.");
    else if (part == HF_PART_DROPPED_STACKS)
        hf_buffer_append_text(text, "Those continuations were never resumed, and the GC never frees their stacks. End "
                                    "each with continue or discontinue.");
    else
        append_other(causes, text);
    hf_buffer_u8(text, 0);
}

#include "runtime/ocaml/names.h"

#include <stdio.h>
#include <string.h>

static const char prefix[] = "caml";

static bool is_upper(char character)
{
    return character >= 'A' && character <= 'Z';
}

static bool has_prefix(const char *symbol)
{
    return strncmp(symbol, prefix, sizeof prefix - 1) == 0;
}

/* OCaml 5 separates a unit from its member by a dot, or a dollar sign under MSVC. OCaml 4 uses two underscores, which
 * also join the parts of a unit's name; the last of those parts is capitalised, and a member is not. */
static const char *find_separator(const char *unit)
{
    const char *dot = strchr(unit, '.');
    if (dot)
        return dot;

    const char *last_part = unit;
    for (const char *joint = unit; (joint = strstr(joint, "__")); joint++)
        last_part = is_upper(joint[2]) ? joint + 2 : last_part;
    const char *underscores = strstr(last_part, "__");
    return underscores ? underscores : strchr(unit, '$');
}

static size_t length_without_stamp(const char *member)
{
    const char *underscore = strrchr(member, '_');
    bool has_stamp = underscore && underscore[1] && underscore[1 + strspn(underscore + 1, "0123456789")] == '\0';
    return has_stamp ? (size_t)(underscore - member) : strlen(member);
}

static int hex_digit(char character)
{
    if (character >= '0' && character <= '9')
        return character - '0';
    return character >= 'a' && character <= 'f' ? character - 'a' + 10 : -1;
}

/* A character that an assembler would refuse is spelt $XX. */
static void unescape(char *text)
{
    char *next = text;
    while (*text) {
        bool is_escape = text[0] == '$' && hex_digit(text[1]) > 0 && hex_digit(text[2]) >= 0;
        *next++ = is_escape ? (char)(hex_digit(text[1]) * 16 + hex_digit(text[2])) : *text;
        text += is_escape ? 3 : 1;
    }
    *next = '\0';
}

hf_ocaml_name hf_ocaml_symbol_name(const char *symbol)
{
    hf_ocaml_name name;
    if (!has_prefix(symbol) || !is_upper(symbol[sizeof prefix - 1])) {
        snprintf(name.text, sizeof name.text, "%s", symbol);
        return name;
    }

    const char *unit = symbol + sizeof prefix - 1;
    const char *separator = find_separator(unit);
    int unit_length = (int)(separator ? (size_t)(separator - unit) : strlen(unit));
    const char *member = separator ? separator + (*separator == '_' ? 2 : 1) : "";
    int member_length = (int)length_without_stamp(member);
    if (strcmp(member, "entry") == 0 || member[strspn(member, "0123456789")] == '\0')
        snprintf(name.text, sizeof name.text, "%.*s", unit_length, unit);
    else if (member_length == 3 && strncmp(member, "fun", 3) == 0)
        snprintf(name.text, sizeof name.text, "%.*s.(fun)", unit_length, unit);
    else
        snprintf(name.text, sizeof name.text, "%.*s.%.*s", unit_length, unit, member_length, member);
    unescape(name.text);
    return name;
}

bool hf_ocaml_symbol_is(const char *symbol, const char *part)
{
    size_t length = strlen(symbol);
    size_t part_length = strlen(part);
    if (!has_prefix(symbol) || length <= sizeof prefix + part_length)
        return false;

    const char *end = symbol + length - part_length;
    return strcmp(end, part) == 0 && (end[-1] == '.' || end[-1] == '$' || (end[-1] == '_' && end[-2] == '_'));
}

static bool is_marker(const char *symbol)
{
    return hf_ocaml_symbol_is(symbol, "code_begin") || hf_ocaml_symbol_is(symbol, "code_end") ||
           hf_ocaml_symbol_is(symbol, "data_begin") || hf_ocaml_symbol_is(symbol, "data_end");
}

const hf_symbol *hf_ocaml_symbol_at(const hf_symbols *symbols, uintptr_t address)
{
    const hf_symbol *symbol = hf_symbols_covering(symbols, address, is_marker);
    return symbol && !is_marker(symbol->name) ? symbol : NULL;
}

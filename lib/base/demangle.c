#include "base/demangle.h"

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static bool is_capital(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

static int hex_value(char letter)
{
    if (is_digit(letter))
        return letter - '0';
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

static hf_slice without_stamp(hf_slice name)
{
    size_t length = name.length;
    while (length > 0 && is_digit(name.text[length - 1]))
        length--;
    bool stamped = length < name.length && length > 1 && name.text[length - 1] == '_';
    return stamped ? (hf_slice){name.text, length - 1} : name;
}

/* A symbol spells other characters than letters, digits and underscores as two hexadecimal digits, after $ or, where $
 * also ends the unit, after $$. This gives the character at `index`, or 0, and the length of its spelling. */
static int escaped_at(hf_slice text, size_t index, size_t *length_out)
{
    hf_slice rest = hf_slice_from(text, index);
    size_t prefix = hf_slice_starts_with(rest, "$$") ? 2 : 1;
    *length_out = prefix + 2;
    if (rest.length < *length_out || rest.text[0] != '$')
        return 0;
    int high = hex_value(rest.text[prefix]);
    int low = hex_value(rest.text[prefix + 1]);
    return high >= 2 && low >= 0 ? high * 16 + low : 0;
}

static void append_unescaped(hf_buffer *name, hf_slice text)
{
    for (size_t index = 0; index < text.length;) {
        size_t length;
        int character = escaped_at(text, index, &length);
        hf_buffer_u8(name, (uint8_t)(character ? character : text.text[index]));
        index += character ? length : 1;
    }
}

static void append_function(hf_buffer *name, hf_slice function)
{
    function = without_stamp(function);
    bool anonymous = hf_slice_equals(function, "fun") || hf_slice_starts_with(function, "anon_fn");
    hf_buffer_u8(name, '.');
    append_unescaped(name, anonymous ? hf_slice_of("(fun)") : function);
}

/* A unit's own name can hold a prime, and since OCaml 5.3 accented letters. */
static bool is_unit_separator(hf_slice symbol, size_t index, size_t *length_out)
{
    int character = escaped_at(symbol, index, length_out);
    bool is_letter = character == '\'' || (character >= 0x80 && *length_out == strlen("$$c3"));
    *length_out = is_letter ? *length_out : 1;
    return symbol.text[index] == '$' && !is_letter;
}

/* In OCaml 4 a function follows the first __ that no capital follows, dune's own "exe" apart. Dune also makes units
 * whose names end in __. */
static bool starts_function(hf_slice symbol, size_t index)
{
    size_t length;
    if (symbol.text[index] != '$')
        return !is_capital(symbol.text[index]);
    int character = escaped_at(symbol, index, &length);
    return character > 0 && character < 0x80 && length == strlen("$2b");
}

/* The unit ends at a dot in OCaml 5, or at $ on Windows and macOS. */
static size_t unit_length(hf_slice symbol, size_t *separator_out)
{
    const char *dot = memchr(symbol.text, '.', symbol.length);
    *separator_out = 1;
    if (dot)
        return (size_t)(dot - symbol.text);

    size_t step = 0;
    size_t start = hf_slice_starts_with(symbol, "Dune__exe") ? strlen("Dune__exe") : 0;
    for (size_t index = start; index < symbol.length; index += step) {
        if (is_unit_separator(symbol, index, &step))
            return index;
        if (index + 2 < symbol.length && memcmp(symbol.text + index, "__", 2) == 0 &&
            starts_function(symbol, index + 2)) {
            *separator_out = 2;
            return index;
        }
    }
    return symbol.length;
}

static void append_mangled(hf_buffer *name, hf_slice symbol)
{
    size_t separator;
    size_t length = unit_length(symbol, &separator);
    append_unescaped(name, (hf_slice){symbol.text, length});
    if (length < symbol.length)
        append_function(name, hf_slice_from(symbol, length + separator));
}

/* perf drops "caml", unescapes, and turns every __ into a dot, but keeps the stamp. */
static bool append_perf_spelling(hf_buffer *name, hf_slice symbol)
{
    size_t end = 0; /* of the unit */
    for (size_t index = 0; index < symbol.length; index++) {
        char letter = symbol.text[index];
        bool in_unit =
            end == 0 || is_capital(symbol.text[end + 1]) || hf_slice_starts_with(hf_slice_from(symbol, end), ".exe.");
        if (letter == ' ' || (!in_unit && letter == '('))
            return false;
        if (letter == '.' && in_unit && index + 1 < symbol.length)
            end = index;
    }
    if (end == 0 || !is_capital(symbol.text[0]) || without_stamp(symbol).length == symbol.length)
        return false;

    for (size_t index = 0; index < end; index++)
        hf_buffer_append(name, symbol.text[index] == '.' ? "__" : symbol.text + index,
                         symbol.text[index] == '.' ? 2 : 1);
    append_function(name, hf_slice_from(symbol, end + 1));
    return true;
}

bool hf_demangle(hf_slice symbol, hf_buffer *name)
{
    /* macOS and 32-bit Windows put an underscore before every symbol. */
    hf_slice bare = hf_slice_starts_with(symbol, "_caml") ? hf_slice_from(symbol, 1) : symbol;
    if (bare.length > 4 && hf_slice_starts_with(bare, "caml") && is_capital(bare.text[4])) {
        append_mangled(name, hf_slice_from(bare, 4));
        return true;
    }
    if (append_perf_spelling(name, symbol))
        return true;
    hf_buffer_append(name, symbol.text, symbol.length);
    return false;
}

#include "base/units.h"

#include <inttypes.h>
#include <stdio.h>

/* digits * 10^exponent */
typedef struct {
    uint64_t digits;
    int exponent;
} decimal;

typedef struct {
    const char *name;
    uint64_t multiple;
    int exponent;
} unit;

static bool take(hf_slice *text, char wanted)
{
    if (text->length == 0 || text->text[0] != wanted)
        return false;
    *text = (hf_slice){text->text + 1, text->length - 1};
    return true;
}

static bool take_digit(hf_slice *text, unsigned *digit_out)
{
    if (text->length == 0 || text->text[0] < '0' || text->text[0] > '9')
        return false;
    *digit_out = (unsigned)(text->text[0] - '0');
    return take(text, text->text[0]);
}

/* Digits past the 18th or so are dropped. */
static bool take_digits(hf_slice *text, bool fraction, decimal *number)
{
    size_t before = text->length;
    for (unsigned digit; take_digit(text, &digit);) {
        bool fits = number->digits < UINT64_MAX / 10 - 1;
        if (fits)
            number->digits = number->digits * 10 + digit;
        number->exponent += (int)!fits - (int)fraction;
    }
    return text->length < before;
}

static bool take_decimal(hf_slice *text, decimal *number)
{
    *number = (decimal){0, 0};
    if (text->length > 1000)
        return false;
    bool whole = take_digits(text, false, number);
    bool fraction = take(text, '.') && take_digits(text, true, number);
    if (!whole && !fraction)
        return false;
    if (!take(text, 'e') && !take(text, 'E'))
        return true;

    bool negative = !take(text, '+') && take(text, '-');
    decimal power = {0, 0};
    if (!take_digits(text, false, &power) || power.digits > 250)
        return false;
    number->exponent += negative ? -(int)power.digits : (int)power.digits;
    return true;
}

static bool equals_ignoring_case(hf_slice text, const char *lower)
{
    if (text.length != strlen(lower))
        return false;
    for (size_t index = 0; index < text.length; index++) {
        char letter = text.text[index];
        if ((letter >= 'A' && letter <= 'Z' ? letter + 32 : letter) != lower[index])
            return false;
    }
    return true;
}

/* Rounds down. */
static bool scale(decimal number, const unit *by, uint64_t *value_out)
{
    int exponent = number.exponent + by->exponent;
    for (; number.digits > UINT64_MAX / by->multiple; exponent++)
        number.digits /= 10;
    uint64_t value = number.digits * by->multiple;
    for (; exponent < 0; exponent++)
        value /= 10;
    for (; exponent > 0; exponent--) {
        if (value > UINT64_MAX / 10)
            return false;
        value *= 10;
    }
    *value_out = value;
    return true;
}

static bool parse_quantity(hf_slice text, const unit *units, size_t unit_count, uint64_t *value_out)
{
    decimal number;
    if (!take_decimal(&text, &number))
        return false;
    if (text.length == 0 && number.digits == 0)
        return scale(number, units, value_out);

    take(&text, ' ');
    for (size_t index = 0; index < unit_count; index++) {
        if (equals_ignoring_case(text, units[index].name))
            return scale(number, &units[index], value_out);
    }
    return false;
}

bool hf_parse_duration(hf_slice text, uint64_t *nanoseconds_out)
{
    static const unit units[] = {
        {"ns", 1, 0}, {"us", 1, 3}, {"\xc2\xb5s", 1, 3}, {"ms", 1, 6},
        {"s", 1, 9},  {"m", 6, 10}, {"min", 6, 10},      {"h", 36, 11},
    };
    return parse_quantity(text, units, HF_COUNT(units), nanoseconds_out);
}

bool hf_parse_size(hf_slice text, uint64_t *bytes_out)
{
    static const unit units[] = {
        {"", 1, 0},          {"b", 1, 0},         {"k", 1, 3},         {"kb", 1, 3}, {"m", 1, 6},
        {"mb", 1, 6},        {"g", 1, 9},         {"gb", 1, 9},        {"t", 1, 12}, {"tb", 1, 12},
        {"kib", 1 << 10, 0}, {"mib", 1 << 20, 0}, {"gib", 1 << 30, 0},
    };
    return parse_quantity(text, units, HF_COUNT(units), bytes_out);
}

bool hf_parse_number(hf_slice text, double *value_out)
{
    bool negative = take(&text, '-');
    decimal number;
    if (!take_decimal(&text, &number) || text.length || number.exponent > 280 || number.exponent < -280)
        return false;

    /* Powers of ten up to 10^22 are exact, so usual input is rounded only once. */
    double power = 1;
    for (int step = HF_MAX(number.exponent, -number.exponent); step > 0; step--)
        power *= 10;
    double value = number.exponent < 0 ? (double)number.digits / power : (double)number.digits * power;
    *value_out = negative ? -value : value;
    return true;
}

/* `value` is in the first of `names`; each next one is a thousand times as large. */
static hf_short_text format_scaled(const char *sign, double value, const char *const *names, size_t name_count)
{
    size_t step = 0;
    for (; value >= 999.5 && step + 1 < name_count; step++)
        value /= 1000;
    if (!(value < 1e15))
        value = 1e15;

    hf_short_text result;
    unsigned hundredths = value < 100 ? (unsigned)(value * 100 + 0.5) : 0;
    unsigned tenths = value < 100 ? (unsigned)(value * 10 + 0.5) : 0;
    if (step == 0 || value >= 99.95)
        snprintf(result.text, sizeof result.text, "%s%" PRIu64 " %s", sign, (uint64_t)(value + 0.5), names[step]);
    else if (hundredths >= 1000)
        snprintf(result.text, sizeof result.text, "%s%u.%u %s", sign, tenths / 10, tenths % 10, names[step]);
    else
        snprintf(result.text, sizeof result.text, "%s%u.%02u %s", sign, hundredths / 100, hundredths % 100,
                 names[step]);
    return result;
}

hf_short_text hf_format_size(double bytes)
{
    static const char *const names[] = {"B", "kB", "MB", "GB", "TB", "PB"};
    return format_scaled(bytes <= -0.5 ? "-" : "", bytes < 0 ? -bytes : bytes, names, HF_COUNT(names));
}

hf_short_text hf_format_duration(uint64_t nanoseconds)
{
    static const char *const names[] = {"ns", "us", "ms", "s"};
    if (nanoseconds == 0)
        return (hf_short_text){"0 s"};
    return format_scaled("", (double)nanoseconds, names, HF_COUNT(names));
}

hf_short_text hf_format_count(uint64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    hf_short_text result = {{0}};
    char *next = result.text;
    for (int index = 0; index < length; index++) {
        if (index > 0 && (length - index) % 3 == 0)
            *next++ = ',';
        *next++ = digits[index];
    }
    return result;
}

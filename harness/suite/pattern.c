#include "harness/suite/pattern.h"

/* Steps over one character of UTF-8. */
static const char *next_character(const char *text)
{
    do
        text++;
    while ((*text & 0xc0) == 0x80);
    return text;
}

static bool is_in_set(const char *first, const char *end, char character)
{
    for (const char *item = first; item < end; item++) {
        const bool is_range = item + 2 < end && item[1] == '-';
        if (character >= item[0] && character <= item[is_range ? 2 : 0])
            return true;
        item += is_range ? 2 : 0;
    }
    return false;
}

/* Advances both past the pattern's first item, which is no star, if the name starts with what it stands for. */
static bool take_item(const char **pattern, const char **name)
{
    const char *item = *pattern, *set_end = item[0] == '[' && item[1] ? strchr(item + 2, ']') : NULL;
    if (set_end) {
        const bool negated = item[1] == '!';
        if (is_in_set(item + 1 + negated, set_end, **name) == negated)
            return false;
    } else if (*item != '?' && *item != **name) {
        return false;
    }
    *pattern = set_end ? set_end + 1 : item + 1;
    *name = set_end || *item == '?' ? next_character(*name) : *name + 1;
    return true;
}

/* On a mismatch the latest star takes one more character. No earlier star ever needs to. */
bool pattern_matches(const char *pattern, const char *name)
{
    const char *after_star = NULL, *star_end = NULL;
    if (!strcmp(pattern, name))
        return true;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = name;
        } else if (!take_item(&pattern, &name)) {
            if (!after_star)
                return false;
            pattern = after_star;
            name = star_end = next_character(star_end);
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

bool pattern_any_matches(const string_list *patterns, const char *name)
{
    for (uint32_t i = 0; i < patterns->count; i++)
        if (pattern_matches(patterns->items[i], name))
            return true;
    return false;
}

/* The words of an expression, and errors that point at one. */
#ifndef LICHEN_FILTERS_EXPRESSION_TOKENS_H
#define LICHEN_FILTERS_EXPRESSION_TOKENS_H

#include "base/attempt.h"

/* Both count from 1, and columns count characters. */
typedef struct Place {
    int line;
    int column;
} Place;

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_LINE_END,
    TOKEN_NUMBER,
    TOKEN_NAME,
    TOKEN_SYMBOL
} TokenKind;

typedef struct Token {
    TokenKind kind;
    const char *text;
    double number;
    Place place;
    bool follows_space;
} Token;

/* The last token is TOKEN_END. Within brackets there is no TOKEN_LINE_END. */
const Token *lc_split_expression(Attempt *attempt, const char *source);

/* How many of its first characters make a name; perhaps 0. */
size_t lc_name_length(const char *text);

NORETURN void lc_refuse_at(Attempt *attempt, Place place, const char *format, ...) PRINTF_LIKE(3);

#endif

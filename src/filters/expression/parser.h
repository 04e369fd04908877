/* Reading an expression into terms. The manual's page on your own filters defines the language. */
#ifndef LICHEN_FILTERS_EXPRESSION_PARSER_H
#define LICHEN_FILTERS_EXPRESSION_PARSER_H

#include "base/hash.h"
#include "filters/expression/terms.h"

enum { MOST_LISTED = MAX_RANK };

/* What a name stands for. A table of one element is also a number. */
typedef struct Meaning {
    Term *term;
    const LookupTable *table;
    bool is_used;
} Meaning;

typedef struct Parser {
    Expression *expression;
    const ImageFormat *image;
    Table names; /* Of Meanings. */
    const Token *token;
    int depth;
    bool reads_formula; /* Its terms then keep the place of the call. */
} Parser;

/* Hides any earlier meaning. The name is borrowed. */
Meaning *lc_define_name(Parser *parser, const char *name, Meaning meaning);

/* Fills in the expression's results. */
void lc_parse_expression(Parser *parser, const char *source);

/* ---- Between the parser and the built-in names ---------------------------------------------- */

typedef struct TermArguments {
    Term *items[MOST_LISTED];
    int count;
} TermArguments;

/* The value of a formula in the language itself, with p, q and r for the arguments. */
Term *lc_apply_formula(const Parser *caller, const char *formula, const TermArguments *arguments);

/* These refuse a name that is not built in. */
Term *lc_built_in_value(Parser *parser, const Token *name);
Term *lc_call_built_in(Parser *parser, const Token *name, TermArguments *arguments);

/* The value of a term that must be a whole number in that range, whatever the pixel. */
int64_t lc_whole_number(const Parser *parser, const Term *term, const char *role, int64_t lowest,
                        int64_t highest);

#endif

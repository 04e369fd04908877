#include "filters/expression/parser.h"

#include <string.h>

enum { DEEPEST_NESTING = 100, MOST_RESULTS = 1024 };

/* How tightly operators bind. */
typedef enum Level {
    LEVEL_CONDITIONAL,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_COMPARISON,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_SIGN,
    LEVEL_POWER
} Level;

typedef struct Operator {
    const char *text;
    Level level;
    MapOp op;
    bool swaps;
    bool negates;
} Operator;

static const Operator operators[] = {
    {"||", LEVEL_OR, .op = MAP_OR},
    {"or", LEVEL_OR, .op = MAP_OR},
    {"&&", LEVEL_AND, .op = MAP_AND},
    {"and", LEVEL_AND, .op = MAP_AND},
    {"==", LEVEL_COMPARISON, .op = MAP_EQUAL},
    {"!=", LEVEL_COMPARISON, .op = MAP_EQUAL, .negates = true},
    {"<", LEVEL_COMPARISON, .op = MAP_LESS},
    {">", LEVEL_COMPARISON, .op = MAP_LESS, .swaps = true},
    {"<=", LEVEL_COMPARISON, .op = MAP_LESS_EQUAL},
    {">=", LEVEL_COMPARISON, .op = MAP_LESS_EQUAL, .swaps = true},
    {"+", LEVEL_SUM, .op = MAP_ADD},
    {"-", LEVEL_SUM, .op = MAP_SUBTRACT},
    {"*", LEVEL_PRODUCT, .op = MAP_MULTIPLY},
    {"/", LEVEL_PRODUCT, .op = MAP_DIVIDE},
    {"%", LEVEL_PRODUCT, .op = MAP_MODULO},
    {"**", LEVEL_POWER, .op = MAP_POWER},
};

static Term *parse_from(Parser *parser, Level lowest);

/* ---- Tokens --------------------------------------------------------------------------------- */

static bool is(const Token *token, const char *text) {
    return strcmp(token->text, text) == 0;
}

static bool accept(Parser *parser, const char *text) {
    bool is_next = is(parser->token, text);
    parser->token += is_next;
    return is_next;
}

static NORETURN void refuse_token(const Parser *parser, const char *expected) {
    const Token *token = parser->token;
    Attempt *attempt = parser->expression->attempt;
    if (token->kind == TOKEN_END || token->kind == TOKEN_LINE_END) {
        lc_refuse_at(attempt, token->place, "the %s ends; expected %s",
                     token->kind == TOKEN_END ? "expression" : "line", expected);
    }
    lc_refuse_at(attempt, token->place, "found '%.100s'; expected %s", token->text, expected);
}

/* Gives the terms that come next the token's place. */
static Expression *at(const Parser *parser, const Token *token) {
    if (!parser->reads_formula) {
        parser->expression->place = token->place;
    }
    return parser->expression;
}

/* ---- Values --------------------------------------------------------------------------------- */

Meaning *lc_define_name(Parser *parser, const char *name, Meaning meaning) {
    Attempt *attempt = parser->expression->attempt;
    Meaning *kept = lc_duplicate_in(attempt, attempt->arena, &meaning, sizeof meaning);
    lc_table_put(attempt, &parser->names, name, strlen(name), kept);
    return kept;
}

/* From the opening bracket, which is next, to the closing one. */
static TermArguments parse_list(Parser *parser) {
    const Token *opening = parser->token++;
    bool is_round = is(opening, "(");
    TermArguments list = {0};
    do {
        if (list.count == MOST_LISTED) {
            lc_refuse_at(parser->expression->attempt, opening->place,
                         "the list passes the limit of %d values", MOST_LISTED);
        }
        list.items[list.count++] = parse_from(parser, LEVEL_CONDITIONAL);
    } while (accept(parser, ","));
    if (!accept(parser, is_round ? ")" : "]")) {
        refuse_token(parser, is_round ? "an operator, ',' or ')'" : "an operator, ',' or ']'");
    }
    return list;
}

static Term *parse_lookup(Parser *parser, const Token *name, const LookupTable *table) {
    TermArguments indices = is(parser->token, "[") ? parse_list(parser) : (TermArguments){0};
    if (indices.count != table->shape.rank) {
        lc_refuse_at(parser->expression->attempt, name->place,
                     "'%.100s' is a table of shape %s, so it takes %d %s", name->text,
                     lc_shape_text(&table->shape).text, table->shape.rank,
                     table->shape.rank == 1 ? "index" : "indices");
    }
    return lc_lookup_term(at(parser, name), table, indices.items);
}

static Term *parse_name(Parser *parser) {
    const Token *name = parser->token++;
    if (is(parser->token, "(")) {
        TermArguments arguments = parse_list(parser);
        at(parser, name);
        return lc_call_built_in(parser, name, &arguments);
    }
    Meaning *meaning = lc_table_find(&parser->names, name->text, strlen(name->text));
    if (meaning == NULL) {
        at(parser, name);
        return lc_built_in_value(parser, name);
    }
    meaning->is_used = true;
    bool is_table = meaning->table != NULL && (meaning->term == NULL || is(parser->token, "["));
    return is_table ? parse_lookup(parser, name, meaning->table) : meaning->term;
}

static Term *parse_neighbour(Parser *parser, Term *term) {
    const Token *opening = parser->token;
    TermArguments offsets = parse_list(parser);
    Expression *expression = at(parser, opening);
    if (offsets.count != 2) {
        lc_refuse_at(expression->attempt, opening->place,
                     "a neighbour takes two offsets, as in a[1, 0]; for a band, write band(a, 1)");
    }
    if (term->relative != NULL) {
        lc_refuse_at(expression->attempt, opening->place,
                     "a value that uses dx, dy or centre() has no neighbours");
    }
    if (offsets.items[0]->relative != NULL || offsets.items[1]->relative != NULL) {
        lc_refuse_at(expression->attempt, opening->place,
                     "an offset cannot use dx or dy; within a window, a name alone is already the "
                     "pixel at dx, dy");
    }
    const int64_t most = FARTHEST_OFFSET;
    int64_t x = lc_whole_number(parser, offsets.items[0], "an offset", -most, most);
    int64_t y = lc_whole_number(parser, offsets.items[1], "an offset", -most, most);
    return lc_shift_term(expression, term, x, y);
}

static Term *parse_value(Parser *parser) {
    const Token *first = parser->token;
    Term *term = NULL;
    if (first->kind == TOKEN_NUMBER) {
        term = lc_number_term(at(parser, parser->token++), first->number);
    } else if (first->kind == TOKEN_NAME) {
        term = parse_name(parser);
    } else if (accept(parser, "(")) {
        term = parse_from(parser, LEVEL_CONDITIONAL);
        if (!accept(parser, ")")) {
            refuse_token(parser, "an operator or ')'");
        }
    } else {
        refuse_token(parser, "a number, a name or '('");
    }
    while (is(parser->token, "[")) {
        term = parse_neighbour(parser, term);
    }
    return term;
}

/* ---- Operators ------------------------------------------------------------------------------ */

static Term *parse_signed(Parser *parser) {
    /* What ends in an operator goes on in the next line. */
    while (parser->token->kind == TOKEN_LINE_END) {
        parser->token++;
    }
    const Token *sign = parser->token;
    if (!accept(parser, "+") && !accept(parser, "-") && !accept(parser, "!") &&
        !accept(parser, "not")) {
        return parse_value(parser);
    }
    /* Each binds as in the language that it comes from. */
    Term *term = parse_from(parser, is(sign, "not") ? LEVEL_COMPARISON : LEVEL_SIGN);
    MapOp op = is(sign, "-") ? MAP_NEGATE : MAP_NOT;
    return is(sign, "+") ? term : lc_operation_term(at(parser, sign), op, term, NULL);
}

static const Operator *find_operator(const Token *token, Level lowest) {
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (operators[i].level >= lowest && is(token, operators[i].text)) {
            return &operators[i];
        }
    }
    return NULL;
}

static Term *parse_right_side(Parser *parser, const Operator *row, Term *left) {
    const Token *symbol = parser->token++;
    Term *right = parse_from(parser, row->level == LEVEL_POWER ? LEVEL_SIGN : row->level + 1);
    if (row->level == LEVEL_COMPARISON && find_operator(parser->token, LEVEL_COMPARISON) != NULL) {
        lc_refuse_at(parser->expression->attempt, parser->token->place,
                     "comparisons do not chain; join them with &&");
    }
    Expression *expression = at(parser, symbol);
    Term *term = row->swaps ? lc_operation_term(expression, row->op, right, left)
                            : lc_operation_term(expression, row->op, left, right);
    return row->negates ? lc_operation_term(expression, MAP_NOT, term, NULL) : term;
}

static Term *parse_branches(Parser *parser, Term *condition) {
    const Token *mark = parser->token++;
    Term *if_true = parse_from(parser, LEVEL_CONDITIONAL);
    if (!accept(parser, ":")) {
        refuse_token(parser, "an operator or ':'");
    }
    Term *if_false = parse_from(parser, LEVEL_CONDITIONAL);
    return lc_add_term(at(parser, mark),
                       (Term){TERM_OPERATION, {condition, if_true, if_false}, .op = MAP_SELECT});
}

/* Reads on while the operators bind at least so tightly. All recursion passes through here. */
static Term *parse_from(Parser *parser, Level lowest) {
    if (++parser->depth > DEEPEST_NESTING) {
        lc_refuse_at(parser->expression->attempt, parser->token->place,
                     "the nesting passes the limit of %d levels", DEEPEST_NESTING);
    }
    Term *term = parse_signed(parser);
    for (const Operator *row = find_operator(parser->token, lowest); row != NULL;
         row = find_operator(parser->token, lowest)) {
        term = parse_right_side(parser, row, term);
    }
    if (lowest == LEVEL_CONDITIONAL && is(parser->token, "?")) {
        term = parse_branches(parser, term);
    }
    parser->depth--;
    return term;
}

/* ---- Statements ----------------------------------------------------------------------------- */

/* Returns whether the statement was at its end. */
static bool skip_separators(Parser *parser) {
    const Token *first = parser->token;
    while (parser->token->kind == TOKEN_LINE_END || is(parser->token, ";")) {
        parser->token++;
    }
    return parser->token != first || first->kind == TOKEN_END;
}

static void end_statement(Parser *parser) {
    if (!skip_separators(parser)) {
        refuse_token(parser, "an operator, or the end of the line");
    }
}

/* Returns the last, or NULL if there are none. */
static const Meaning *parse_definitions(Parser *parser) {
    const Meaning *last = NULL;
    while (parser->token->kind == TOKEN_NAME && is(parser->token + 1, "=")) {
        const Token *name = parser->token;
        parser->token += 2;
        Term *term = parse_from(parser, LEVEL_CONDITIONAL);
        end_statement(parser);
        last = lc_define_name(parser, name->text, (Meaning){.term = term});
    }
    return last;
}

static void parse_results(Parser *parser) {
    Attempt *attempt = parser->expression->attempt;
    do {
        if (parser->expression->results.count == MOST_RESULTS) {
            lc_refuse_at(attempt, parser->token->place, "the results pass the limit of %d",
                         MOST_RESULTS);
        }
        Term *result = parse_from(parser, LEVEL_CONDITIONAL);
        LIST_APPEND(attempt, parser->expression->results, result);
        const Token *comma = parser->token;
        if (is(comma, ",") && comma[-1].kind == TOKEN_NUMBER && comma[1].kind == TOKEN_NUMBER &&
            !comma[1].follows_space) {
            lc_refuse_at(attempt, comma->place,
                         "a comma between digits is ambiguous; write a decimal point, or put a "
                         "space before the next band");
        }
    } while (accept(parser, ","));
    end_statement(parser);
    if (parser->token->kind != TOKEN_END) {
        lc_refuse_at(attempt, parser->token->place,
                     "this follows the result, which must come last; to go on in the next line, "
                     "end a line with an operator or a comma");
    }
}

void lc_parse_expression(Parser *parser, const char *source) {
    Attempt *attempt = parser->expression->attempt;
    parser->token = lc_split_expression(attempt, source);
    skip_separators(parser);
    const Meaning *last = parse_definitions(parser);
    const Token *first = parser->token;
    if (last != NULL && first->kind == TOKEN_END) {
        LIST_APPEND(attempt, parser->expression->results, last->term);
        return;
    }
    parse_results(parser);
    if (last != NULL && !last->is_used && (is(first, "+") || is(first, "-"))) {
        lc_refuse_at(attempt, first->place,
                     "this does not go on from the line before; end that line with the operator");
    }
}

Term *lc_apply_formula(const Parser *caller, const char *formula, const TermArguments *arguments) {
    static const char *const names[] = {"p", "q", "r"};
    Parser parser = {caller->expression, caller->image,
                     .token = lc_split_expression(caller->expression->attempt, formula),
                     .reads_formula = true};
    for (int i = 0; i < arguments->count && i < (int)COUNT_OF(names); i++) {
        lc_define_name(&parser, names[i], (Meaning){.term = arguments->items[i]});
    }
    parse_definitions(&parser);
    return parse_from(&parser, LEVEL_CONDITIONAL);
}

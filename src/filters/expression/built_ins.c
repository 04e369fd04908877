/* The functions and values that every expression has. Its own names hide the values. */
#include "filters/expression/parser.h"

#include "base/numerals.h"

#include <math.h>
#include <string.h>

typedef struct Function Function;

struct Function {
    const char *name;
    int fewest; /* Arguments. */
    int most;
    Term *(*call)(Parser *parser, const Function *function, TermArguments *arguments);
    MapOp op;
    const char *formula;
};

int64_t lc_whole_number(const Parser *parser, const Term *term, const char *role, int64_t lowest,
                        int64_t highest) {
    const Expression *expression = parser->expression;
    double number = term->number;
    if (term->kind != TERM_NUMBER) {
        lc_refuse_at(expression->attempt, expression->place,
                     "%s must be made of numbers and parameters alone", role);
    }
    if (number != floor(number) || number < (double)lowest || number > (double)highest) {
        char text[NUMERAL_CAPACITY + 1] = {0};
        lc_write_numeral(LICHEN_F64, (Number){.real = number}, text);
        lc_refuse_at(expression->attempt, expression->place,
                     "%s is %s; expected a whole number from %" PRId64 " to %" PRId64, role, text,
                     lowest, highest);
    }
    return (int64_t)number;
}

/* ---- Functions ------------------------------------------------------------------------------ */

static Term *unary(Parser *parser, const Function *function, TermArguments *arguments) {
    return lc_operation_term(parser->expression, function->op, arguments->items[0], NULL);
}

static Term *joined(Parser *parser, const Function *function, TermArguments *arguments) {
    Term *term = arguments->items[0];
    for (int i = 1; i < arguments->count; i++) {
        term = lc_operation_term(parser->expression, function->op, term, arguments->items[i]);
    }
    return term;
}

static Term *formula(Parser *parser, const Function *function, TermArguments *arguments) {
    return lc_apply_formula(parser, function->formula, arguments);
}

static Term *band(Parser *parser, const Function *function, TermArguments *arguments) {
    (void)function;
    Term *term = arguments->items[0];
    int64_t bands = term->is_per_band ? parser->image->bands : 1;
    int64_t number = lc_whole_number(parser, arguments->items[1], "the band", 0, bands - 1);
    return lc_add_term(parser->expression, (Term){TERM_BAND, {term}, .band = number});
}

static Term *centre(Parser *parser, const Function *function, TermArguments *arguments) {
    Expression *expression = parser->expression;
    if (arguments->items[0]->relative != NULL) {
        lc_refuse_at(expression->attempt, expression->place,
                     "%s() cannot take a value that uses dx, dy or centre()", function->name);
    }
    return lc_add_term(expression, (Term){TERM_CENTRE, .arguments = {arguments->items[0]}});
}

static Term *window(Parser *parser, const Function *function, TermArguments *arguments) {
    Term **items = arguments->items;
    items[2] = items[arguments->count - 1];
    arguments->count = 3;
    int64_t radius_x = lc_whole_number(parser, items[1], "a radius", 0, FARTHEST_OFFSET);
    int64_t radius_y = lc_whole_number(parser, items[2], "a radius", 0, FARTHEST_OFFSET);
    if (function->formula != NULL) {
        return formula(parser, function, arguments);
    }
    return lc_window_term(parser->expression, function->op, items[0], radius_x, radius_y);
}

/* Squares are taken about the mean, since float32 cannot subtract the mean's square from theirs.
 * Where the rows can go first, the variance is the mean of theirs plus that of their means. */
static Term *variance(Parser *parser, const Function *function, TermArguments *arguments) {
    Function chosen = *function;
    chosen.formula =
        arguments->items[0]->relative != NULL
            ? "window_mean((p - centre(window_mean(p, q, r))) ** 2, q, r)"
            : "rows = window_mean(p, q, 0);"
              "within = window_mean((p - centre(rows)) ** 2, q, 0);"
              "window_mean(within + (rows - centre(window_mean(rows, 0, r))) ** 2, 0, r)";
    return window(parser, &chosen, arguments);
}

static const Function functions[] = {
    {"abs", 1, 1, unary, .op = MAP_ABS},
    {"sign", 1, 1, unary, .op = MAP_SIGN},
    {"floor", 1, 1, unary, .op = MAP_FLOOR},
    {"ceil", 1, 1, unary, .op = MAP_CEIL},
    {"round", 1, 1, unary, .op = MAP_ROUND},
    {"sqrt", 1, 1, unary, .op = MAP_SQRT},
    {"exp", 1, 1, unary, .op = MAP_EXP},
    {"expm1", 1, 1, unary, .op = MAP_EXPM1},
    {"log", 1, 1, unary, .op = MAP_LOG},
    {"log1p", 1, 1, unary, .op = MAP_LOG1P},
    {"sin", 1, 1, unary, .op = MAP_SIN},
    {"cos", 1, 1, unary, .op = MAP_COS},
    {"tan", 1, 1, unary, .op = MAP_TAN},
    {"asin", 1, 1, unary, .op = MAP_ASIN},
    {"acos", 1, 1, unary, .op = MAP_ACOS},
    {"atan", 1, 1, unary, .op = MAP_ATAN},
    {"sinh", 1, 1, unary, .op = MAP_SINH},
    {"cosh", 1, 1, unary, .op = MAP_COSH},
    {"tanh", 1, 1, unary, .op = MAP_TANH},
    {"erf", 1, 1, unary, .op = MAP_ERF},
    {"pow", 2, 2, joined, .op = MAP_POWER},
    {"min", 2, MOST_LISTED, joined, .op = MAP_MIN},
    {"max", 2, MOST_LISTED, joined, .op = MAP_MAX},
    {"trunc", 1, 1, formula, .formula = "p < 0 ? ceil(p) : floor(p)"},
    {"log2", 1, 1, formula, .formula = "log(p) / log(2)"},
    {"log10", 1, 1, formula, .formula = "log(p) / log(10)"},
    {"isnan", 1, 1, formula, .formula = "p != p"},
    {"hypot", 2, 2, formula, .formula = "sqrt(p * p + q * q)"},
    {"atan2", 2, 2, formula,
     .formula = "acute = abs(p) == abs(q) ? (p != 0) * (pi / 4) : atan(abs(p / q));"
                "(q < 0 ? pi - acute : acute) * (p < 0 ? -1 : 1)"},
    {"clip", 3, 3, formula, .formula = "min(max(p, q), r)"},
    {"where", 3, 3, formula, .formula = "p ? q : r"},
    {"band", 2, 2, .call = band},
    {"centre", 1, 1, .call = centre},
    {"center", 1, 1, .call = centre},
    {"window_sum", 2, 3, window, .op = MAP_ADD},
    {"window_min", 2, 3, window, .op = MAP_MIN},
    {"window_max", 2, 3, window, .op = MAP_MAX},
    {"window_mean", 2, 3, window, .formula = "window_sum(p, q, r) / ((2 * q + 1) * (2 * r + 1))"},
    {"window_variance", 2, 3, .call = variance},
};

static const Function *find_function(const char *name) {
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (strcmp(functions[i].name, name) == 0) {
            return &functions[i];
        }
    }
    return NULL;
}

Term *lc_call_built_in(Parser *parser, const Token *name, TermArguments *arguments) {
    Attempt *attempt = parser->expression->attempt;
    const Function *function = find_function(name->text);
    if (function == NULL) {
        char names[512] = "";
        for (size_t i = 0; i < COUNT_OF(functions); i++) {
            lc_text_append(names, sizeof names, "%s%s", i > 0 ? ", " : "", functions[i].name);
        }
        lc_refuse_at(attempt, name->place, "there is no function '%.100s'; expected one of %s",
                     name->text, names);
    }
    int count = arguments->count;
    if (count < function->fewest || count > function->most) {
        const char *bound = count < function->fewest ? "at least " : "at most ";
        lc_refuse_at(attempt, name->place, "%s() has %d argument%s; expected %s%d", name->text,
                     count, count == 1 ? "" : "s", function->fewest < function->most ? bound : "",
                     count < function->fewest ? function->fewest : function->most);
    }
    return function->call(parser, function, arguments);
}

/* ---- Values --------------------------------------------------------------------------------- */

Term *lc_built_in_value(Parser *parser, const Token *name) {
    const int64_t *sizes = parser->image->sizes;
    const struct {
        const char *name;
        TermKind kind;
        int axis;
        double number;
    } values[] = {
        {"x", TERM_COORDINATE, .axis = AXIS_X},
        {"y", TERM_COORDINATE, .axis = AXIS_Y},
        {"z", TERM_COORDINATE, .axis = AXIS_Z},
        {"dx", TERM_OFFSET, .axis = AXIS_X},
        {"dy", TERM_OFFSET, .axis = AXIS_Y},
        {"width", TERM_NUMBER, .number = (double)sizes[AXIS_X]},
        {"height", TERM_NUMBER, .number = (double)sizes[AXIS_Y]},
        {"pi", TERM_NUMBER, .number = acos(-1)},
        {"inf", TERM_NUMBER, .number = INFINITY},
        {"nan", TERM_NUMBER, .number = NAN},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (strcmp(values[i].name, name->text) == 0) {
            return lc_add_term(parser->expression, (Term){values[i].kind, .axis = values[i].axis,
                                                          .number = values[i].number});
        }
    }
    lc_refuse_at(parser->expression->attempt, name->place, "'%.100s' %s", name->text,
                 find_function(name->text) != NULL
                     ? "is a function; expected its arguments in brackets"
                     : "is not a band's name, a parameter, or defined in an earlier line");
}

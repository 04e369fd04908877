/* The filter that computes a user's expression at each pixel. */
#include "filters/filters.h"

#include "base/integers.h"
#include "filters/expression/lowering.h"
#include "filters/expression/parser.h"
#include "runtime/plan.h"

#include <math.h>
#include <string.h>

enum { LONGEST_SOURCE = 1 << 16 };

/* ---- Names ---------------------------------------------------------------------------------- */

static void define_given(const ImageStage *stage, Parser *parser, const char *name,
                         Meaning meaning) {
    if (name[0] == '\0' || lc_name_length(name) != strlen(name)) {
        lc_stage_refuse(stage,
                        "'%.100s' is not a name; expected a letter, and then letters, digits "
                        "or '_', all in ASCII",
                        name);
    }
    if (lc_table_find(&parser->names, name, strlen(name)) != NULL) {
        lc_stage_refuse(stage, "two bands or parameters are called '%.100s'", name);
    }
    lc_define_name(parser, name, meaning);
}

static void define_bands(const ImageStage *stage, Parser *parser) {
    static const char separators[] = ", \t\r\n";
    LIST(const char *) names = {0};
    const char *list = lc_stage_setting(stage, "names")->text;
    for (list += strspn(list, separators); *list != '\0'; list += strspn(list, separators)) {
        size_t length = strcspn(list, separators);
        LIST_APPEND(stage->attempt, names, lc_duplicate_text(stage->attempt, list, length));
        list += length;
    }
    int64_t bands = stage->input.bands;
    if (names.count != 1 && (int64_t)names.count != bands) {
        lc_stage_refuse(stage,
                        "'names' has %" PRIu64 " names, and the image %" PRId64
                        " band%s; expected a name for each band, or one for all",
                        (uint64_t)names.count, bands, bands == 1 ? "" : "s");
    }
    Term *image = lc_add_term(parser->expression, (Term){TERM_IMAGE, .is_per_band = bands > 1});
    for (size_t i = 0; i < names.count; i++) {
        Term band = {TERM_BAND, {image}, .band = (int64_t)i};
        Term *term = names.count == 1 ? image : lc_add_term(parser->expression, band);
        define_given(stage, parser, names.items[i], (Meaning){.term = term});
    }
}

static const LookupTable *make_table(const ImageStage *stage, const Setting *parameter) {
    if (parameter->count > LARGEST_TABLE) {
        lc_stage_refuse(stage, "the table '%.100s' has %" PRId64 " numbers; the limit is %d",
                        parameter->name, parameter->count, LARGEST_TABLE);
    }
    float *elements = ALLOCATE(stage->attempt, float, (size_t)parameter->count);
    for (int64_t i = 0; i < parameter->count; i++) {
        elements[i] = (float)parameter->numbers[i];
    }
    LookupTable *table = ALLOCATE(stage->attempt, LookupTable, 1);
    *table = (LookupTable){parameter->name, parameter->shape, elements};
    return table;
}

static void define_parameters(const ImageStage *stage, Parser *parser) {
    for (const Setting *each = stage->settings.first; each != NULL; each = each->next) {
        if (!each->is_parameter) {
            continue;
        }
        Meaning meaning = {
            .term = each->count == 1 ? lc_number_term(parser->expression, each->numbers[0]) : NULL,
            .table = each->shape.rank > 0 ? make_table(stage, each) : NULL};
        define_given(stage, parser, each->name, meaning);
    }
}

/* ---- Memory --------------------------------------------------------------------------------- */

static Tensor *build(const ImageStage *stage, Graph *graph, Tensor *window, const Box *crop) {
    return lc_lower_expression(stage->plan.state, stage, graph, window, crop);
}

typedef struct Trial {
    ImageStage *stage;
    Attempt attempt;
} Trial;

/* What is stored between passes depends on what fuses, so the planner's own steps find it. Edges
 * cost the most, and this window has all four. */
static void plan_trial(void *context) {
    enum { LARGEST_SIDE = 1 << 14 };
    Trial *trial = context;
    ImageStage *stage = trial->stage;
    int64_t height = min_i64(stage->input.sizes[AXIS_Y], LARGEST_SIDE);
    int64_t width = min_i64(stage->input.sizes[AXIS_X], LARGEST_SIDE);
    Graph graph = {.attempt = &trial->attempt, .operator_has_read = DEPENDS_ON_SHAPES};
    Tensor *window =
        lc_new_tensor(&graph, stage->input.type, &SHAPE(height, width, stage->input.bands), NULL);
    stage->origin = lc_new_tensor(&graph, LICHEN_I32, &SHAPE(IMAGE_AXES), NULL);
    Tensor *result = build(stage, &graph, window, &(Box){{{0, 1}, {0, height}, {0, width}}});
    lc_graph_prune(&graph, &result, 1);
    lc_graph_fuse(&graph);
    lc_graph_prune(&graph, &result, 1);

    StagePlan *plan = &stage->plan;
    double pixels = (double)(height * width);
    plan->working_bytes = (double)lc_place_buffers(graph.attempt, &graph.nodes) / pixels;
    for (size_t i = 0; i < graph.nodes.count; i++) {
        double bytes = (double)node_output(graph.nodes.items[i], 0)->buffer->bytes;
        plan->largest_bytes = fmax(plan->largest_bytes, bytes / pixels);
    }
    /* Planning takes as much again, and the plans that are kept take less. */
    plan->fixed_bytes = 2 * (int64_t)trial->attempt.arena->total;
}

static void measure_memory(ImageStage *stage) {
    Arena arena = {0};
    Trial trial = {stage, {.arena = &arena, .error = stage->attempt->error}};
    bool is_measured = lc_attempt(&trial.attempt, plan_trial, &trial);
    lc_arena_release(&arena);
    stage->origin = NULL;
    if (!is_measured) {
        lc_abandon_as_is(stage->attempt);
    }
}

/* ---- The filter ----------------------------------------------------------------------------- */

static void prepare(ImageStage *stage) {
    static const lichen_type types[] = {LICHEN_U8, LICHEN_U16, LICHEN_F32};
    const char *source = lc_stage_setting(stage, "source")->text;
    if (strlen(source) > LONGEST_SOURCE) {
        lc_stage_refuse(stage, "the source has %" PRIu64 " bytes; the limit is %d",
                        (uint64_t)strlen(source), LONGEST_SOURCE);
    }
    Expression *expression = ALLOCATE(stage->attempt, Expression, 1);
    *expression = (Expression){stage->attempt, .place = {1, 1}};
    Parser parser = {expression, .image = &stage->input};
    define_bands(stage, &parser);
    define_parameters(stage, &parser);
    lc_parse_expression(&parser, source);
    lc_plan_expression(expression, stage);

    bool is_per_band = false;
    for (size_t i = 0; i < expression->results.count; i++) {
        is_per_band |= expression->results.items[i]->is_per_band;
    }
    StagePlan *plan = &stage->plan;
    plan->state = expression;
    plan->type = types[lc_stage_integer(stage, "type")];
    plan->bands = (int64_t)expression->results.count * (is_per_band ? stage->input.bands : 1);
    plan->mixes_bands |= !is_per_band;
    if (plan->bands <= MOST_BANDS) {
        measure_memory(stage);
    }
}

const StageKind lc_expression_filter = {
    {"expression", "Computes your own expression at each pixel",
     SETTINGS(TEXT_SETTING("source", NULL, "the expression, such as a[1, 0] - a[-1, 0]"),
              TEXT_SETTING("names", "a", "a name for each band, or one for all"),
              CHOICE("type", "float32", "uint8,uint16,float32", "the type of the result")),
     1},
    prepare,
    .build = build};

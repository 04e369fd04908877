/* Sparse tensors, which are made dense at once.
 *
 * The file walks a tensor level by level: its axes in some order, and then the axes within a block.
 * A level is dense, or lists the coordinates that occur below each entry of the level above. */
#include "tflite/reader.h"

#include <string.h>

enum { SPARSITY_ORDER, SPARSITY_BLOCK_AXES, SPARSITY_LEVELS };
enum { LEVEL_IS_SPARSE = 0, LEVEL_SIZE = 1, LEVEL_STARTS = 2, LEVEL_COORDINATES = 4 };
enum { MOST_LEVELS = 2 * MAX_RANK };

typedef struct Level {
    bool is_sparse;
    int64_t size;
    int64_t stride; /* In the dense tensor. */
    FlatVector starts;
    FlatVector coordinates;
} Level;

typedef struct Walk {
    LiteReader *reader;
    Level levels[MOST_LEVELS];
    int level_count;
    const StoredTensor *values;
    char *dense;
} Walk;

static void require(LiteReader *reader, bool holds, const char *what) {
    if (!holds) {
        lc_abandon(reader->attempt, LICHEN_ERROR_FORMAT, "its sparse form has invalid %s", what);
    }
}

/* A union of vectors, one for each width. */
static FlatVector read_indices(LiteReader *reader, FlatTable level, int field) {
    static const lichen_type types[] = {LICHEN_I32, LICHEN_U16, LICHEN_U8};
    int64_t kind = lc_flat_integer(reader->attempt, level, field, LICHEN_U8, 0);
    require(reader, kind >= 1 && kind <= (int64_t)COUNT_OF(types), "index types");
    FlatTable holder = lc_flat_table(reader->attempt, level, field + 1);
    return lc_flat_vector(reader->attempt, holder, 0, types[kind - 1]);
}

static Level read_level(LiteReader *reader, FlatTable table) {
    Level level = {.size = lc_flat_integer(reader->attempt, table, LEVEL_SIZE, LICHEN_I32, 0)};
    level.is_sparse = lc_flat_integer(reader->attempt, table, LEVEL_IS_SPARSE, LICHEN_I8, 0) != 0;
    if (level.is_sparse) {
        level.starts = read_indices(reader, table, LEVEL_STARTS);
        level.coordinates = read_indices(reader, table, LEVEL_COORDINATES);
    }
    return level;
}

/* Gives each level its size and stride. The levels within a block come last. */
static void measure_levels(Walk *walk, FlatTable sparsity, const Shape *shape) {
    LiteReader *reader = walk->reader;
    FlatVector order = lc_flat_vector(reader->attempt, sparsity, SPARSITY_ORDER, LICHEN_I32);
    FlatVector blocked = lc_flat_vector(reader->attempt, sparsity, SPARSITY_BLOCK_AXES, LICHEN_I32);
    require(reader, order.count == walk->level_count && order.count == shape->rank + blocked.count,
            "counts of axes");
    int64_t blocks[MAX_RANK] = {0};
    uint32_t seen = 0;
    for (int i = walk->level_count - 1; i >= 0; i--) {
        Level *level = &walk->levels[i];
        int64_t place = flat_integer_at(order, i);
        bool is_in_block = i >= shape->rank;
        require(reader, place >= 0 && place < order.count && (place >= shape->rank) == is_in_block,
                "axes");
        int64_t axis = is_in_block ? flat_integer_at(blocked, place - shape->rank) : place;
        require(reader, axis >= 0 && axis < shape->rank && (seen >> place & 1) == 0, "axes");
        seen |= 1U << place;
        level->stride = shape_span(shape, (int)axis + 1, shape->rank);
        if (is_in_block) {
            require(reader,
                    blocks[axis] == 0 && level->size > 0 && shape->dims[axis] % level->size == 0,
                    "blocks");
            blocks[axis] = level->size;
        } else {
            int64_t block = blocks[axis] > 0 ? blocks[axis] : 1;
            level->size = shape->dims[axis] / block;
            level->stride *= block;
        }
    }
}

/* `entry` counts the places of the level above, and at the last one, the values. */
static void walk_level(Walk *walk, int depth, int64_t entry, int64_t position) {
    if (depth == walk->level_count) {
        size_t size = (size_t)type_size(walk->values->type);
        require(walk->reader, entry < walk->values->shape.dims[0], "counts of values");
        memcpy(walk->dense + (size_t)position * size,
               (const char *)walk->values->data + (size_t)entry * size, size);
        return;
    }
    const Level *level = &walk->levels[depth];
    int64_t first = entry * level->size;
    int64_t end = first + level->size;
    if (level->is_sparse) {
        require(walk->reader, entry + 1 < level->starts.count, "segments");
        first = flat_integer_at(level->starts, entry);
        end = flat_integer_at(level->starts, entry + 1);
        require(walk->reader,
                first >= 0 && first <= end && end - first <= level->size &&
                    end <= level->coordinates.count,
                "segments");
    }
    for (int64_t i = first; i < end; i++) {
        int64_t coordinate = level->is_sparse ? flat_integer_at(level->coordinates, i) : i - first;
        require(walk->reader, coordinate >= 0 && coordinate < level->size, "indices");
        walk_level(walk, depth + 1, i, position + coordinate * level->stride);
    }
}

const void *lc_lite_densify(LiteReader *reader, FlatTable sparsity, const StoredTensor *values,
                            const Shape *shape) {
    FlatVector levels = lc_flat_tables(reader->attempt, sparsity, SPARSITY_LEVELS);
    require(reader, levels.count <= MOST_LEVELS, "counts of axes");
    require(reader, values->type != LICHEN_STRING, "values");
    Walk walk = {.reader = reader, .level_count = (int)levels.count, .values = values};
    for (int i = 0; i < walk.level_count; i++) {
        walk.levels[i] = read_level(reader, lc_flat_table_at(reader->attempt, levels, i));
    }
    measure_levels(&walk, sparsity, shape);
    walk.dense = lc_import_densely(reader->import, values->type, shape);
    if (shape_count(shape) > 0) {
        walk_level(&walk, 0, 0, 0);
    }
    return walk.dense;
}

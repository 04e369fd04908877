/* Placing buffers in the arena by their lifetimes. Each takes the lowest gap that fits, which tends
 * to be memory that was just read and is still in cache. */
#include "base/integers.h"
#include "runtime/plan.h"

/* A buffer in use. They are listed by rising offset. */
typedef struct Tenant {
    const Buffer *buffer;
    struct Tenant *next;
} Tenant;

/* The extra line keeps buffers of power-of-two sizes from meeting in the same cache sets. */
static int64_t footprint(const Buffer *buffer) {
    return round_up(buffer->bytes, CACHE_LINE) + CACHE_LINE;
}

static void place(Attempt *attempt, Tenant **link, Buffer *buffer, size_t now) {
    int64_t offset = 0;
    while (*link != NULL) {
        const Buffer *other = (*link)->buffer;
        if (other->last_use < now) {
            *link = (*link)->next;
        } else if (other->arena_offset - offset >= footprint(buffer)) {
            break;
        } else {
            offset = other->arena_offset + footprint(other);
            link = &(*link)->next;
        }
    }
    buffer->arena_offset = offset;
    Tenant *tenant = ALLOCATE(attempt, Tenant, 1);
    *tenant = (Tenant){buffer, *link};
    *link = tenant;
}

int64_t lc_place_buffers(Attempt *attempt, const NodeList *steps) {
    for (size_t i = 0; i < steps->count; i++) {
        const Node *node = steps->items[i];
        for (int operand = 0; operand < node->input_count + node->output_count; operand++) {
            node->operands[operand]->buffer->last_use = i + 1;
        }
    }
    Tenant *tenants = NULL;
    int64_t size = 0;
    for (size_t i = 0; i < steps->count; i++) {
        for (int output = 0; output < steps->items[i]->output_count; output++) {
            Buffer *buffer = node_output(steps->items[i], output)->buffer;
            if (buffer->base != 0 || buffer->is_placed) {
                continue;
            }
            buffer->is_placed = true;
            place(attempt, &tenants, buffer, i + 1);
            size = max_i64(size, buffer->arena_offset + footprint(buffer));
            if (size > MAX_ELEMENTS) {
                lc_fail_memory(attempt->error, (size_t)size);
                lc_abandon_as_is(attempt);
            }
        }
    }
    return size;
}

/* What every program begins with. All keep to OpenCL C 1.0, without double.
 *
 * The host defines these for the device:
 *
 *   GROUP     the work items in a group, a power of two
 *   SPAN      how many neighbouring elements one item takes: 1 on a GPU, and many on a CPU
 *   Integer   the widest signed type
 *
 * and writes `emit(PASSED, place, along, value)`, which applies a map to a value and stores the
 * result, `along` elements down the last axis from the place. Compilers can then locate the place
 * ahead of a loop. EMITTED declares the arguments that it needs. */

#if __OPENCL_VERSION__ < 110
#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
#endif

/* Told the size of its groups, a compiler leaves enough registers for them. */
#define IN_GROUPS_OF(items) __attribute__((reqd_work_group_size(items, 1, 1)))

/* A long job is several launches, so each kernel is told where its groups begin. */
#define GROUP_INDEX (first_group + (int)get_group_id(0))
#define ITEM_INDEX (GROUP_INDEX * GROUP + (int)get_local_id(0))

#define DIVIDE_UP(a, b) (((a) + (b) - 1) / (b))

/* A place is seven coordinates. A layout is their strides, and then an offset. */
int locate(int8 layout, int8 place) {
    return layout.s0 * place.s0 + layout.s1 * place.s1 + layout.s2 * place.s2 +
           layout.s3 * place.s3 + layout.s4 * place.s4 + layout.s5 * place.s5 +
           layout.s6 * place.s6 + layout.s7;
}

#define LOCATE(layout, place, along) (locate(layout, place) + (along) * layout.s6)

int take_coordinate(int *index, int size) {
    if (size == 1) {
        return 0;
    }
    int coordinate = (int)((uint)*index % (uint)size);
    *index = (int)((uint)*index / (uint)size);
    return coordinate;
}

/* The place of that number, counted in row-major order. */
int8 place_of(int index, int8 sizes) {
    int8 place = (int8)(0);
    place.s6 = take_coordinate(&index, sizes.s6);
    place.s5 = take_coordinate(&index, sizes.s5);
    place.s4 = take_coordinate(&index, sizes.s4);
    place.s3 = take_coordinate(&index, sizes.s3);
    place.s2 = take_coordinate(&index, sizes.s2);
    place.s1 = take_coordinate(&index, sizes.s1);
    place.s0 = index;
    return place;
}

/* An item's elements: `count` of them along the last axis, from `place`. */
typedef struct {
    int8 place;
    int count;
} Run;

/* The last of the sizes is how many items have any. */
Run run_of(int item, int8 sizes) {
    int length = sizes.s6;
    sizes.s6 = DIVIDE_UP(length, SPAN);
    Run run;
    run.place = place_of(item, sizes);
    run.place.s6 *= SPAN;
    run.count = item < sizes.s7 ? min(SPAN, length - run.place.s6) : 0;
    return run;
}

/* ---- Windows -------------------------------------------------------------------------------- */

/* The innermost spatial axis is x. */
typedef struct {
    int4 size;
    int4 stride;
    int4 dilation;
    int4 pad_before;
    int4 pad_after;
    int4 input_size;
    int4 input_pitch; /* Its w is from one image to the next. */
    int4 positions;   /* Its w is those of a whole image. */
} Window;

#define WINDOW_ARGUMENTS int16 window_shape, int16 window_place

Window make_window(WINDOW_ARGUMENTS) {
    Window window = {window_shape.s0123, window_shape.s4567, window_shape.s89ab,
                     window_shape.scdef, window_place.s0123, window_place.s4567,
                     window_place.s89ab, window_place.scdef};
    return window;
}

/* Where a position's first tap is, or would be, on the input. */
int4 corner_of(Window window, int position) {
    int4 place = (int4)(0);
    place.x = take_coordinate(&position, window.positions.x);
    place.y = take_coordinate(&position, window.positions.y);
    place.z = position;
    return place * window.stride - window.pad_before;
}

bool is_on_input(Window window, int4 pixel) {
    return (uint)pixel.x < (uint)window.input_size.x && (uint)pixel.y < (uint)window.input_size.y &&
           (uint)pixel.z < (uint)window.input_size.z;
}

int offset_of(int4 pitch, int4 pixel) {
    return pixel.x * pitch.x + pixel.y * pitch.y + pixel.z * pitch.z;
}

/* Past the last tap, z is the window's size. */
int4 next_tap(Window window, int4 tap) {
    tap.x++;
    if (tap.x == window.size.x) {
        tap.x = 0;
        tap.y++;
    }
    if (tap.y == window.size.y) {
        tap.y = 0;
        tap.z++;
    }
    return tap;
}

/* ---- What maps need beyond the language ----------------------------------------------------- */

#define JOIN(a, b) a##b
#define WITH_WIDTH(name, width) JOIN(name, width)
#define CONVERTED(type, x) JOIN(convert_, type)(x)
#define SATURATED(type, x) CONVERTED(WITH_WIDTH(type, _sat), x)

float round_to_half(float x) {
    ushort bits;
    vstore_half_rte(x, 0, (half *)&bits);
    return vload_half(0, (half *)&bits);
}

float real_modulo(float a, float b) {
    float remainder = fmod(a, b);
    if (remainder == 0.0f) {
        return copysign(0.0f, b);
    }
    return (remainder < 0.0f) != (b < 0.0f) ? remainder + b : remainder;
}

/* Sums and products are taken unsigned, where they wrap. */
Integer integer_times(Integer a, Integer b) {
    return (Integer)((Bits)a * (Bits)b);
}

Integer integer_divide(Integer a, Integer b) {
    return b == 0 || b == -1 ? integer_times(a, b) : a / b;
}

Integer integer_remainder(Integer a, Integer b) {
    return b == 0 || b == -1 ? 0 : a % b;
}

Integer integer_modulo(Integer a, Integer b) {
    Integer remainder = integer_remainder(a, b);
    return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

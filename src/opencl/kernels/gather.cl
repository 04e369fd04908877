/* Up to four tensors of indices each pick along one axis of the source. The host has checked them,
 * and an axis that is not picked along has size 0. */

#define PICK(axis, indices, layout)                                                                \
    if (picked_sizes.axis > 0) {                                                                   \
        int index = (int)indices[LOCATE(layout, run.place, i)];                                    \
        position += (index < 0 ? index + picked_sizes.axis : index) * picked_strides.axis;         \
    }

IN_GROUPS_OF(GROUP)
__kernel void run_0(int first_group, int8 sizes, int4 picked_sizes, int4 picked_strides,
                    __global const Value *source, int8 source_layout,
                    __global const Index *indices_x, int8 layout_x, __global const Index *indices_y,
                    int8 layout_y, __global const Index *indices_z, int8 layout_z,
                    __global const Index *indices_w, int8 layout_w, EMITTED) {
    Run run = run_of(ITEM_INDEX, sizes);
    for (int i = 0; i < run.count; i++) {
        int position = LOCATE(source_layout, run.place, i);
        PICK(x, indices_x, layout_x)
        PICK(y, indices_y, layout_y)
        PICK(z, indices_z, layout_z)
        PICK(w, indices_w, layout_w)
        emit(PASSED, run.place, i, source[position]);
    }
}

/* Lays out the right side of a product, where only the run gives it; see pack.h. A place ends in
 * the panel, the row and the column there; one in the source, in the tap, its row and the column.
 */
IN_GROUPS_OF(GROUP)
__kernel void run_0(int first_group, int8 sizes, int8 source_sizes, __global const Value *source,
                    int8 source_layout, EMITTED) {
    Run run = run_of(ITEM_INDEX, sizes);
    int8 from = run.place;
    int row = run.place.s5;
    from.s5 = take_coordinate(&row, (source_sizes.s5 + 3) & ~3);
    from.s4 = row;
    for (int i = 0; i < run.count; i++) {
        from.s6 = run.place.s4 * sizes.s6 + run.place.s6 + i;
        bool is_inside =
            from.s4 < source_sizes.s4 && from.s5 < source_sizes.s5 && from.s6 < source_sizes.s6;
        emit(PASSED, run.place, i, is_inside ? source[locate(source_layout, from)] : 0);
    }
}

IN_GROUPS_OF(GROUP)
__kernel void run_0(int first_group, int8 sizes, EMITTED) {
    Run run = run_of(ITEM_INDEX, sizes);
    for (int i = 0; i < run.count; i++) {
        emit(PASSED, run.place, i, 0);
    }
}

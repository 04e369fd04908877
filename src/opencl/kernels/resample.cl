/* A place ends in the matrix, the row and the column. */
IN_GROUPS_OF(GROUP)
__kernel void run_0(int first_group, int8 sizes, int taps, __global const float *input,
                    int8 input_layout, __global const int *sources, __global const float *weights,
                    EMITTED) {
    Run run = run_of(ITEM_INDEX, sizes);
    for (int i = 0; i < run.count; i++) {
        int8 source = run.place;
        float sum = 0.0f;
        for (int tap = run.place.s5 * taps; tap < (run.place.s5 + 1) * taps; tap++) {
            source.s5 = sources[tap];
            sum += weights[tap] * input[LOCATE(input_layout, source, i)];
        }
        emit(PASSED, run.place, i, sum);
    }
}

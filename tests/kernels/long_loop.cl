/* For a group of 16, which llvmpipe runs as several vectors. It allows a work-item 65,535 turns of all its loops. */
kernel void run(global int *a, global int *b, local int *tile, int n)
{
    local int partial[16];
    global int *kept[] = {a, b};
    int me = get_local_id(0);
    for (int turn = 0; turn < n * 3750 - me / 8; turn++)
        a[me] += kept[n > 0][1];
    partial[me] = a[me];
    for (int step = 8; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < step)
            partial[me] += partial[me + step];
    }
    if (me == 0)
        b[8] = partial[0];
}

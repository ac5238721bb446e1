/* The first work-item's write comes too late to be watched, and the others read it. */
kernel void run(global int *a, global int *b, local int *tile, int n)
{
    int me = get_local_id(0), sum = 0;
    for (int turn = 0; me == 0 && turn < n * 10000; turn++)
        sum += a[8];
    if (me == 0)
        b[0] = sum;
    barrier(CLK_GLOBAL_MEM_FENCE);
    a[me] = b[0];
}

/* Correct conditions that depend on the work-item, near barriers. A vote at the wrong one would change `a` or `b`. */
kernel void run(global int *a, global int *b, local int *tile, int n)
{
    int me = get_local_id(0), sum = 0;
    for (int i = me; i < 12; i += 4) {
        tile[me] = i;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += tile[3 - me];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me < n) {
        barrier(CLK_LOCAL_MEM_FENCE);
        a[me] = sum;
    }
    if (me == 1) {
        a[4] = -1;
        if (n < 0)
            barrier(CLK_LOCAL_MEM_FENCE);
    }
    b[me] = 7;
}

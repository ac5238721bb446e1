/* Marked as outside.cl is. Only the last of many groups goes wrong. */
kernel void run(global int *a, global int *b, local int *tile, int n)
{
    int me = get_local_id(0);
    if (get_global_id(0) >= get_global_size(0) - n / 8)
        return;
    tile[me] = me;
    barrier(CLK_LOCAL_MEM_FENCE); //! divergent-barrier: only some work-items of a group reach this barrier
    a[0] = tile[0];
}

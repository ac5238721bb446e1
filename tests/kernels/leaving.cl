/* Marked as outside.cl is. On llvmpipe, those that leave come to their end after the others. */
kernel void run(global int *a, global int *b, local int *tile, int n)
{
    if (get_local_id(0) >= 3)
        return;
    for (int round = 0; round < n; round++) {
        barrier(CLK_LOCAL_MEM_FENCE); //! divergent-barrier: only some work-items of a group reach this barrier
        b[get_local_id(0)] = round;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

/* Marked as outside.cl is. Unless the group votes, pocl 3.1 crashes or hangs on these. */
#define KERNEL(name) kernel void name(global int *a, global int *b, local int *tile, int n)

KERNEL(in_a_branch)
{
    int me = get_local_id(0);
    if (me < 32) {
        barrier(CLK_LOCAL_MEM_FENCE); //! divergent-barrier: in in_a_branch, only some
    }
    a[me % n] = 1;
}

int shared_by_the_first(local int *tile, int value)
{
    if (get_local_id(0) == 0)
        *tile = value;
    barrier(CLK_LOCAL_MEM_FENCE); //! divergent-barrier: in in_a_helper, only some
    return *tile;
}

KERNEL(in_a_helper)
{
    int me = get_local_id(0), value = 0;
    if (me < 50)
        value = shared_by_the_first(tile, n);
    a[me % n] = value;
}

KERNEL(after_the_first_has_left)
{
    int me = get_local_id(0);
    if (me == 0)
        return;
    barrier(CLK_LOCAL_MEM_FENCE); //! divergent-barrier: in after_the_first_has_left, only some
    a[me % n] = 1;
}

KERNEL(in_an_uneven_loop)
{
    for (int i = get_local_id(0); i < 100; i += 64)
        barrier(CLK_LOCAL_MEM_FENCE); //! divergent-barrier: in in_an_uneven_loop, only some
}

KERNEL(behind_a_flag)
{
    int me = get_local_id(0), is_busy = 0;
    if (me < 9)
        is_busy = 1;
    if (is_busy)
        barrier(CLK_LOCAL_MEM_FENCE); //! divergent-barrier: in behind_a_flag, only some
    a[me % n] = 1;
}

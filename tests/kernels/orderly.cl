/* Work-items that share memory correctly, in the setting of racing.cl. */
void wait_for_all(void)
{
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

kernel void run(global int *a, global int *b, local int *tile, int n)
{
    local int common, count, flags;
    local uchar bytes[4];
    local int4 lanes;
    int me = get_local_id(0), at = get_global_id(0), sum = 0;
    common = n;
    sum += common;
    count = flags = 0;
    bytes[me] = me;
    if (me == 0)
        lanes.x = 1;
    if (me == 1)
        lanes.y = 2;
    event_t copied = async_work_group_copy(tile, a, 8, 0);
    wait_group_events(1, &copied);
    wait_for_all();

    atomic_inc(&count);
    flags |= 2;
    /* More barriers than a stamp can count. */
    for (int round = 0; round < n * 2500; round++) {
        sum += tile[3 - me];
        barrier(CLK_LOCAL_MEM_FENCE);
        tile[me] = sum & 7;
        if (n < 0)
            return;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        b[at ^ (round & 1)] = round;
    }
    wait_for_all();
    b[at] = b[8 + at] = sum + count + flags + bytes[3 - me] + lanes.x + lanes.y;
    wait_for_all();
    atomic_add(a + 8, b[at ^ 1]);
    a[9] = 1;
    if (me > 1)
        return;
}

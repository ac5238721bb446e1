/* The loop uses up the allowance for global memory. The race in local memory must still be found. */
kernel void run(global int *a, global int *b, local int *tile, int n)
{
    int me = get_local_id(0), sum = 0;
    for (int turn = 0; turn < n * 10000; turn++)
        sum += a[me];
    b[me] = sum;
    tile[me] = b[me];
    a[me] = tile[3 - me];
}

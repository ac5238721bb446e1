/* Marked as outside.cl is, and with its arguments, but in two groups. Nothing has written `b`. */
kernel void run(global int *a, global int *b, local int *tile, int n)
{
    local int same, total, late, unfenced[4];
    local uchar bytes[4];
    volatile local int in_step[4];
    int me = get_local_id(0), group = get_group_id(0), sum = 0;
    tile[me] = me;
    bytes[me] = 0;
    in_step[me] = 0;
    total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    sum += tile[3 - me] + bytes[me ^ 1] + in_step[me ^ 1];
    tile[me] = sum; //! local-race: argument 2, `local int *tile`: work-item
    bytes[me] = 1; //! local-race: the local array `bytes[4]`
    in_step[me] = 1; //! local-race: in_step
    same = me; //! local-race: the local variable `same`
    total++; //! local-race: updated it
    sum += tile[4 + me]; //! read-of-unwritten-memory: and nothing had written it
    if (me == 0)
        late = 0;
    atomic_inc(&late); //! local-race: the local variable `late`
    unfenced[me] = sum; //! local-race: no barrier for local memory
    barrier(CLK_GLOBAL_MEM_FENCE);
    sum += unfenced[3 - me];

    a[me / 2 + 2 * group] += 1; //! global-race: argument 0, `global int *a`, which is mem#1
    a[8 + me] = group; //! global-race: one work-group wrote it and another wrote it
    b[get_global_id(0)] += sum; //! read-of-unwritten-memory: argument 1
}

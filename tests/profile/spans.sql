-- For Perfetto's trace processor, on the timeline of a program that has one thread and one queue in order, such as
-- `profiled waits`. Every command must have an arrow from its call, and lie between the start of that call and the
-- end of the first wait from there on, so all four figures must be equal:
--   trace_processor -q tests/profile/spans.sql timeline.json
with arrows as (
  select command.ts, command.ts + command.dur as ended, call.ts as called, call.name as function,
         (select min(wait.ts + wait.dur) from slice as wait
          where wait.track_id = call.track_id and wait.ts >= call.ts
            and wait.name in ('clFinish', 'clWaitForEvents', 'clEnqueueReadBuffer')) as seen
  from flow
  join slice as call on call.id = flow.slice_out
  join slice as command on command.id = flow.slice_in
  where command.category in ('kernel', 'command') and command.depth = 0
)
select (select count(*) from slice where name like 'clEnqueue%' and category = 'call') as enqueued,
       (select count(*) from slice where category in ('kernel', 'command')) as drawn,
       sum(function like 'clEnqueue%') as with_arrow,
       sum(ts >= called and ended <= seen) as within
from arrows

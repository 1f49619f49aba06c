//! Events.

use super::prelude::*;
use crate::schedule::{Event, Moment};

#[entry_point]
fn clCreateUserEvent(context: Arc<Context>) -> Created<Arc<Event>> {
    Ok(Event::user(context))
}

#[entry_point]
fn clSetUserEventStatus(event: Arc<Event>, status: cl_int) -> Result {
    event.set_user_status(status)
}

#[entry_point]
fn clWaitForEvents(events: List<Raw>) -> Result {
    let events = events.not_empty()?.events_to_wait_for()?;
    events.iter().try_for_each(|event| event.context().require_same(events[0].context()))?;
    // While this thread sees to one event, the others have to get on by themselves.
    events.iter().skip(1).filter_map(|event| event.queue()).for_each(|queue| queue.flush());
    let outcomes = Vec::from_iter(events.iter().map(Event::wait));
    outcomes.into_iter().collect()
}

#[entry_point]
fn clSetEventCallback(
    event: Arc<Event>,
    status: cl_int,
    callback: Callback<unsafe extern "C" fn(Raw, cl_int, *mut c_void)>,
) -> Result {
    let (function, data) = callback.get().ok_or(CL_INVALID_VALUE)?;
    require([CL_SUBMITTED, CL_RUNNING, CL_COMPLETE].contains(&status), CL_INVALID_VALUE)?;
    // SAFETY: the program gave the function and its data for this call.
    event.on_status(status, move |event, status| unsafe { function(event.raw(), status, data as *mut c_void) });
    Ok(())
}

#[entry_point]
fn clGetEventInfo(event: Arc<Event>, name: cl_event_info, info: Info) -> Result {
    match name {
        CL_EVENT_COMMAND_QUEUE => info.set(event.queue().map_or(null_mut(), |queue| queue.raw())),
        CL_EVENT_CONTEXT => info.set(event.context().raw()),
        CL_EVENT_COMMAND_TYPE => info.set(event.command_type),
        CL_EVENT_COMMAND_EXECUTION_STATUS => info.set(event.poll()),
        CL_EVENT_REFERENCE_COUNT => info.set(event.references()),
        _ => Err(CL_INVALID_VALUE),
    }
}

#[entry_point]
fn clGetEventProfilingInfo(event: Arc<Event>, name: cl_profiling_info, info: Info) -> Result {
    let moment = match name {
        CL_PROFILING_COMMAND_QUEUED => Moment::Queued,
        CL_PROFILING_COMMAND_SUBMIT => Moment::Submitted,
        CL_PROFILING_COMMAND_START => Moment::Started,
        CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => Moment::Ended,
        _ => return Err(CL_INVALID_VALUE),
    };
    info.set(event.time(moment)?)
}

//! Whole jobs, from files to files.

use std::ffi::c_char;

use navray_jobs::Job;

use crate::arguments::{Out, Owned, lend, required, text};
use crate::error::{Error, Status, TOO_MANY_FAULTS, free, guard};
use crate::texts::Text;

struct Report {
    summary: Text,
    warnings: Vec<Text>,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn navray_job_run(json: *const c_char, report: Out<Owned<Report>>) -> Status {
    guard(|| {
        let report = required(report, "report")?.write(None);
        // SAFETY: the header asks for a C string.
        let json = required(unsafe { text(json, "json") }?, "json")?;
        let summary = Job::from_json(json)?.run(&mut ())?;
        let warnings = Text::list(summary.warnings());
        *report = Some(Box::new(Report { summary: Text::new(&summary.json()), warnings }));
        summary.failure().map_or(Ok(()), |failure| Err(Error::new(TOO_MANY_FAULTS, failure)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn navray_report_summary(report: Option<&Report>, json: Out<*const c_char>) -> Status {
    guard(|| {
        required(json, "json")?.write(required(report, "report")?.summary.as_ptr());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn navray_report_warnings(
    report: Option<&Report>,
    warnings: Out<*const Text>,
    count: Out<usize>,
) -> Status {
    guard(|| lend(&required(report, "report")?.warnings, warnings, "warnings", count))
}

#[unsafe(no_mangle)]
extern "C" fn navray_report_free(report: Owned<Report>) {
    free(report);
}

//! Splines on the host.

use std::borrow::Cow;
use std::ffi::c_char;

use bytemuck::Zeroable;
use navray_jobs::splines::{
    EventSplines, SplineFiles, check_without_events, event_columns, for_events,
};
use navray_splines::{EventTable, Normalisation, SplineSet};

use crate::arguments::{self, Out, Owned, create, lend, required, text};
use crate::error::{Result, Status, free, guard};
use crate::texts::Text;

pub struct Splines {
    pub set: SplineSet<f32>,
    parameters: Vec<Text>,
    notes: Vec<Text>,
}

#[repr(C)]
#[derive(Zeroable)]
struct SplinesOptions {
    size: usize,
    parameters: *const c_char,
    sample: *const c_char,
    modes: *const c_char,
    events: *const c_char,
    more_parameters: *const *const c_char,
    idle: *const *const c_char,
}

/// The strings of a list that ends with a null pointer.
///
/// # Safety
/// `list` is null, or points to such a list of C strings.
pub unsafe fn texts<T: From<String>>(list: *const *const c_char, name: &str) -> Result<Vec<T>> {
    let mut all = Vec::new();
    while !list.is_null()
        // SAFETY: the caller's promise. No pointer after the null one is read.
        && let Some(next) = unsafe { text(*list.add(all.len()), name) }?
    {
        all.push(String::from(next).into());
    }
    Ok(all)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn navray_splines_load(
    path: *const c_char,
    options: *const SplinesOptions,
    splines: Out<Owned<Splines>>,
) -> Status {
    create(splines, "splines", || {
        let mut files = SplineFiles::default();
        // SAFETY: the header asks for C strings, and for options that hold their size.
        let events = unsafe {
            let options = arguments::options(options, "options")?;
            files.splines = required(arguments::path(path, "path")?, "path")?.into();
            files.parameters = texts(options.more_parameters, "more_parameters")?;
            files
                .parameters
                .splice(..0, arguments::path(options.parameters, "parameters")?.map(Into::into));
            files.idle = texts(options.idle, "idle")?;
            files.sample = text(options.sample, "sample")?.map(Into::into);
            files.modes = arguments::path(options.modes, "modes")?.map(Into::into);
            arguments::path(options.events, "events")?
        };
        let (mut file, mut configuration) = files.read()?;
        if events.is_none() {
            check_without_events(&file, &configuration)?;
            let note =
                |unused: Normalisation| format!("the normalisation {} is not applied", unused.name);
            file.notes.extend(configuration.normalisations.drain(..).map(note));
        }
        let columns = event_columns(&file, &configuration);
        let events = events.map(|path| EventTable::read(path, &columns)).transpose()?;
        let EventSplines { set, notes, .. } =
            for_events(Cow::Owned(file), events.as_ref(), &configuration)?;
        Ok(Splines { parameters: Text::list(set.parameters()), notes: Text::list(&notes), set })
    })
}

#[unsafe(no_mangle)]
extern "C" fn navray_splines_events(splines: Option<&Splines>, count: Out<usize>) -> Status {
    guard(|| {
        required(count, "count")?.write(required(splines, "splines")?.set.events());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn navray_splines_parameters(
    splines: Option<&Splines>,
    names: Out<*const Text>,
    count: Out<usize>,
) -> Status {
    guard(|| lend(&required(splines, "splines")?.parameters, names, "names", count))
}

#[unsafe(no_mangle)]
extern "C" fn navray_splines_notes(
    splines: Option<&Splines>,
    notes: Out<*const Text>,
    count: Out<usize>,
) -> Status {
    guard(|| lend(&required(splines, "splines")?.notes, notes, "notes", count))
}

#[unsafe(no_mangle)]
extern "C" fn navray_splines_free(splines: Owned<Splines>) {
    free(splines);
}

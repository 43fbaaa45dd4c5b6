//! Splines on the host.

use std::ffi::c_char;

use bytemuck::Zeroable;
use navray_io::files::FileError;
use navray_splines::{Configuration, SplineFile, SplineSet};

use crate::arguments::{self, Out, Owned, create, lend, required, text};
use crate::error::{Error, Status, free, guard};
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
}

#[unsafe(no_mangle)]
unsafe extern "C" fn navray_splines_load(
    path: *const c_char,
    options: *const SplinesOptions,
    splines: Out<Owned<Splines>>,
) -> Status {
    create(splines, "splines", || {
        // SAFETY: the header asks for C strings, and for options that hold their size.
        let (path, parameters, sample) = unsafe {
            let options = arguments::options(options, "options")?;
            let parameters = arguments::path(options.parameters, "parameters")?;
            (arguments::path(path, "path")?, parameters, text(options.sample, "sample")?)
        };
        let path = required(path, "path")?;
        if sample.is_some() && parameters.is_none() {
            return Err(Error::argument("`sample` needs `parameters`"));
        }
        let configuration = parameters.map(|file| Configuration::read(file, sample)).transpose()?;
        let wanted = configuration.as_ref().map(|configuration| &configuration.splines[..]);
        let SplineFile { splines: set, binning, mut notes, .. } =
            SplineFile::read(path, wanted, None)?;
        if binning.is_some() {
            return Err(FileError::new(path, "the C interface does not take binned splines").into());
        }
        for unused in configuration.iter().flat_map(|configuration| &configuration.normalisations) {
            notes.push(format!("the normalisation {} is not applied", unused.name));
        }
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

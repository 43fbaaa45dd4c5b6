//! Finds and starts NVIDIA's driver among the libraries that bear its name.
//!
//! The driver is `libcuda.so.1`. A toolkit has a stub for the linker, `libcuda.so`, and containers
//! often give the stub both names.

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::{env, fs, process};

use cudarc::driver::result;

use super::{describe, forwarder};
use crate::host::error::DeviceError;

const DRIVER: &str = "libcuda.so.1";
/// The name that cudarc tries first.
const FOR_LINKING: &str = "libcuda.so";
/// Where distributions, container runtimes and WSL put the driver.
const FOLDERS: [&str; 8] = [
    "/usr/lib/x86_64-linux-gnu",
    "/usr/lib/aarch64-linux-gnu",
    "/usr/lib64",
    "/usr/lib",
    "/usr/local/nvidia/lib64",
    "/.singularity.d/libs",
    "/usr/lib/wsl/lib",
    "/run/opengl-driver/lib",
];
/// `CUDA_ERROR_STUB_LIBRARY`, and what stubs gave before there was such a code.
const STUB_STATUSES: [c_int; 2] = [34, -1];
/// `CUDA_ERROR_NO_DEVICE`.
const NO_DEVICE: c_int = 100;

/// The process that first looked for the driver, and what it found.
static STARTER: AtomicU32 = AtomicU32::new(0);
static OUTCOME: OnceLock<Result<(), DeviceError>> = OnceLock::new();

/// Starts the driver, once. Nothing may call cudarc unless this has succeeded.
pub fn start() -> Result<(), DeviceError> {
    let this = process::id();
    let starter = STARTER.compare_exchange(0, this, SeqCst, SeqCst).err().unwrap_or(this);
    match OUTCOME.get() {
        Some(Err(fault)) => Err(fault.clone()),
        _ if starter == this => OUTCOME.get_or_init(search).clone(),
        _ => Err(DeviceError::Unusable(
            "CUDA was started before this process was forked; fork first, or spawn it".into(),
        )),
    }
}

/// Whether this process has started the driver.
pub fn is_started() -> bool {
    matches!(OUTCOME.get(), Some(Ok(()))) && STARTER.load(SeqCst) == process::id()
}

fn search() -> Result<(), DeviceError> {
    let listed = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let folders = env::split_paths(&listed).chain(FOLDERS.map(PathBuf::from));
    let files = folders.map(|folder| folder.join(DRIVER)).filter(|file| file.is_file());
    let (mut damage, mut has_stub) = (None, false);
    for name in [DRIVER.into()].into_iter().chain(files).chain([FOR_LINKING.into()]) {
        let library = match Library::open(&name) {
            Ok(library) => library,
            Err(cause) => {
                // A dependency that is missing is named in place of the library.
                let absent = format!("{}: cannot open shared object file: No such", name.display());
                damage = damage.or(Some(cause).filter(|cause| !cause.contains(&absent)));
                continue;
            }
        };
        match library.init() {
            Some(status) if STUB_STATUSES.contains(&status) => has_stub = true,
            Some(status) => return adopt(library, &name, status),
            None => damage = damage.or(Some(format!("{} has no cuInit", name.display()))),
        }
    }
    let absent = match has_stub {
        true => "the only libcuda is a CUDA toolkit's stub, and not the NVIDIA driver",
        false => "the NVIDIA driver (libcuda) is not installed; the CUDA toolkit is not needed",
    };
    Err(match damage {
        Some(cause) => DeviceError::Unusable(format!("the NVIDIA driver did not load: {cause}")),
        None if Path::new("/dev/nvidiactl").exists() => {
            DeviceError::Unusable(format!("there is a /dev/nvidiactl, but {absent}"))
        }
        None => DeviceError::NoGpu(absent.into()),
    })
}

/// Makes this the library that cudarc will call. `status` is that of its `cuInit`.
fn adopt(driver: Library, name: &Path, status: c_int) -> Result<(), DeviceError> {
    let unusable = |cause| Err(DeviceError::Unusable(format!("{}: {cause}", name.display())));
    let functions = [c"cuInit", c"cuGetErrorString", c"cuDriverGetVersion", c"cuDeviceGetCount"];
    let [own, others @ ..] = functions.map(|function| driver.symbol(function));
    // A driver that has been started has threads, and must stay.
    std::mem::forget(driver);
    let is_first = || {
        let first = Library::open(FOR_LINKING.as_ref()).or_else(|_| Library::open(DRIVER.as_ref()));
        first.is_ok_and(|first| first.symbol(c"cuInit") == own)
    };
    if !is_first() {
        if let Err(cause) = forward(name) {
            return unusable(format!("another {FOR_LINKING} hides it: {cause}"));
        }
        if !is_first() {
            return unusable(format!(
                "the program has loaded another {FOR_LINKING}, which hides it"
            ));
        }
    }
    // cudarc panics at a function that is missing.
    let cause = match (status, others.map(|function| function.is_some())) {
        (0, [true, true, true]) => return Ok(()),
        (0, _) => return unusable("it lacks some of the NVIDIA driver's functions".into()),
        (_, [true, ..]) => result::init().err().map_or(format!("error {status}"), describe),
        _ => format!("error {status}"),
    };
    let kind = if status == NO_DEVICE { DeviceError::NoGpu } else { DeviceError::Unusable };
    Err(kind(format!("the NVIDIA driver did not start: {cause}")))
}

/// Loads a library named [`FOR_LINKING`] that leads to `driver`.
fn forward(driver: &Path) -> Result<(), String> {
    let bytes = forwarder::library(FOR_LINKING.as_bytes(), driver.as_os_str().as_bytes());
    let unique = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), process::id());
    let path = env::temp_dir().join(format!("navray-{unique:x}.so"));
    let fault = |cause| format!("{}: {cause}", path.display());
    let mut options = fs::File::options();
    std::os::unix::fs::OpenOptionsExt::mode(options.write(true).create_new(true), 0o600);
    let mut file = options.open(&path).map_err(fault)?;
    let written = std::io::Write::write_all(&mut file, &bytes).map_err(fault);
    let loaded = written.and_then(|()| Library::open(&path));
    let _ = fs::remove_file(&path);
    loaded.map(std::mem::forget)
}

unsafe extern "C" {
    fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    fn dlclose(library: *mut c_void) -> c_int;
    fn dlerror() -> *const c_char;
}

struct Library(NonNull<c_void>);

impl Library {
    fn open(name: &Path) -> Result<Self, String> {
        const LAZY: c_int = 1;
        let name = CString::new(name.as_os_str().as_bytes()).map_err(|cause| cause.to_string())?;
        // SAFETY: the name is a C string, of a library that is meant to be loaded. After a failure
        // `dlerror` gives this thread's message.
        unsafe {
            let handle = NonNull::new(dlopen(name.as_ptr(), LAZY));
            handle.map(Self).ok_or_else(|| CStr::from_ptr(dlerror()).to_string_lossy().into())
        }
    }

    fn symbol(&self, name: &CStr) -> Option<NonNull<c_void>> {
        // SAFETY: the library is open, and the name is a C string.
        NonNull::new(unsafe { dlsym(self.0.as_ptr(), name.as_ptr()) })
    }

    fn init(&self) -> Option<c_int> {
        type Init = unsafe extern "C" fn(c_uint) -> c_int;
        let address = self.symbol(c"cuInit")?;
        // SAFETY: that is the function's signature in `cuda.h`.
        Some(unsafe { std::mem::transmute::<NonNull<c_void>, Init>(address)(0) })
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: the library is open, and none of its functions is called through this handle again.
        unsafe { dlclose(self.0.as_ptr()) };
    }
}

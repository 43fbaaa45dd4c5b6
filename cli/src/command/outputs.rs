//! An interrupted run changes none of its output files.

use navray_io::files::Ledger;

/// Makes Ctrl-C and a batch system's signals remove the drafts before they end the process.
#[cfg(unix)]
pub fn watch_signals(ledger: Ledger) -> std::io::Result<()> {
    use std::io::{Write, stderr};

    use signal_hook::consts::signal::*;
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::{emulate_default_handler, signal_name};

    // `nohup` and a script's `&` start a program with some signals ignored, which must stay so.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = (status.lines().find_map(|line| line.strip_prefix("SigIgn:")))
        .and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok())
        .unwrap_or(1 << (SIGHUP - 1));
    let watched = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ];
    let mut signals = Signals::new(watched.iter().filter(|&&it| ignored & (1 << (it - 1)) == 0))?;

    let watch = move || {
        // Once caught, a limit on the size of files is an error of the write that meets it.
        let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) else { return };
        ledger.discard(|| {
            let name = signal_name(signal).unwrap_or("a signal");
            let _ =
                writeln!(stderr(), "\nerror: stopped by {name}; unfinished outputs are removed");
            // Dying of the signal lets a shell's loop stop too.
            let _ = emulate_default_handler(signal);
        });
    };
    std::thread::Builder::new().spawn(watch).map(drop)
}

#[cfg(not(unix))]
pub fn watch_signals(_: Ledger) -> std::io::Result<()> {
    Ok(())
}

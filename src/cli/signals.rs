//! The signals that stop a server in good order.

use std::io;

/// Completes at Ctrl-C, SIGTERM or SIGHUP.
#[cfg(unix)]
pub fn stop() -> io::Result<impl Future<Output = ()>> {
    use futures_util::{FutureExt, future::select_all};
    use tokio::signal::unix::{SignalKind, signal};

    let mut kinds = vec![SignalKind::interrupt(), SignalKind::terminate()];
    kinds.extend((!ignores_hangup()).then(SignalKind::hangup));
    let signals = kinds.into_iter().map(signal).collect::<io::Result<Vec<_>>>()?;
    let arrivals = signals.into_iter().map(|mut signal| async move { signal.recv().await }.boxed());
    Ok(select_all(arrivals).map(drop))
}

#[cfg(not(unix))]
pub fn stop() -> io::Result<impl Future<Output = ()>> {
    Ok(futures_util::FutureExt::map(tokio::signal::ctrl_c(), drop))
}

/// Whether the process runs under `nohup`, which a handler of our own would undo.
#[cfg(unix)]
fn ignores_hangup() -> bool {
    // SAFETY: zeroes are a valid `sigaction`, and without a new action the call only fills it in.
    unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut present) == 0
            && present.sa_sigaction == libc::SIG_IGN
    }
}

/// How a command ended, as the process's exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExitStatus {
    Success = 0,
    /// A breaking change or an invalid event.
    Refused = 1,
    /// Anything else, which the command has reported.
    Failed = 2,
}

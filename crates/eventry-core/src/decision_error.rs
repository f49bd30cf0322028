//! The two ways in which a decision ends early, kept apart by their types.

use std::error::Error;

use crate::{Refusal, registry::RegistryError};

/// The decision needs a slow check that has not been made, and must be made again with more
/// [`Effort`](crate::registry::Effort).
///
/// It says nothing about the request. So it is no [`Error`] and has no message, and neither a
/// [`Refusal`] nor an answer can be made from it.
#[derive(Debug)]
pub struct NeedsSlowCheck;

/// Either a refusal of type `E`, or [`NeedsSlowCheck`].
///
/// `?` passes it on. It cannot be matched or printed: the only way to the refusal is
/// [`Catch::catch`], which makes the caller deal with the other case first.
#[derive(Debug)]
pub struct DecisionError<E = Refusal>(Result<E, NeedsSlowCheck>);

/// The result of a decision, or of a step of one that may ask for a slow check.
pub type DecisionResult<T, E = Refusal> = Result<T, DecisionError<E>>;

/// Gets at the refusal in a [`DecisionResult`].
pub trait Catch<T, E> {
    /// Gives the outcome or the refusal, unless the decision needs a slow check first.
    fn catch(self) -> Result<Result<T, E>, NeedsSlowCheck>;
}

impl<T, E> Catch<T, E> for DecisionResult<T, E> {
    fn catch(self) -> Result<Result<T, E>, NeedsSlowCheck> {
        match self {
            Ok(outcome) => Ok(Ok(outcome)),
            Err(DecisionError(refusal)) => refusal.map(Err),
        }
    }
}

impl<E> From<NeedsSlowCheck> for DecisionError<E> {
    fn from(needed: NeedsSlowCheck) -> Self {
        Self(Err(needed))
    }
}

impl<E, Cause: Error + Into<E>> From<Cause> for DecisionError<E> {
    fn from(cause: Cause) -> Self {
        Self(Ok(cause.into()))
    }
}

impl From<DecisionError<RegistryError>> for DecisionError<Refusal> {
    fn from(DecisionError(error): DecisionError<RegistryError>) -> Self {
        Self(error.map(Refusal::Registry))
    }
}

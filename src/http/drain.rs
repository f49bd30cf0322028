//! A request's body, read to its end even if the answer did not need it.
//!
//! hyper closes a connection whose request is left unread, after an answer that did not say so. A
//! client that is still sending then misses the answer, and one that is done loses its next request.

use std::{
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use axum::{
    body::{Body, Bytes},
    http::{Request, header::EXPECT},
};
use http_body_util::BodyExt;
use hyper::body::{Body as HttpBody, Frame, Incoming, SizeHint};
use tokio::time::timeout;

/// How long the unread rest of a body may take to arrive before the connection is closed.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) struct DrainOnDrop {
    /// The unread part of the body, or `None` once it has ended.
    rest: Option<Incoming>,
    /// False while the client waits for `100 Continue`, which the first read sends.
    is_being_sent: bool,
}

impl DrainOnDrop {
    pub fn wrap(request: Request<Incoming>) -> Request<Body> {
        if request.body().is_end_stream() {
            return request.map(|_| Body::empty());
        }
        let is_being_sent = !request.headers().contains_key(EXPECT);
        request.map(|body| Body::new(Self { rest: Some(body), is_being_sent }))
    }
}

impl HttpBody for DrainOnDrop {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        self.is_being_sent = true;
        let Some(rest) = &mut self.rest else { return Poll::Ready(None) };
        let frame = ready!(Pin::new(rest).poll_frame(context));
        self.rest.take_if(|_| !matches!(frame, Some(Ok(_))));
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.rest.as_ref().is_none_or(Incoming::is_end_stream)
    }

    fn size_hint(&self) -> SizeHint {
        self.rest.as_ref().map_or(SizeHint::with_exact(0), Incoming::size_hint)
    }
}

impl Drop for DrainOnDrop {
    fn drop(&mut self) {
        if let Some(mut rest) =
            self.rest.take_if(|rest| self.is_being_sent && !rest.is_end_stream())
        {
            let discard = async move { while let Some(Ok(_)) = rest.frame().await {} };
            tokio::spawn(timeout(DRAIN_TIMEOUT, discard));
        }
    }
}

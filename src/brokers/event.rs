/// An event that is to be published to a broker.
pub struct OutgoingEvent<'a> {
    pub id: &'a str,
    pub event_type: &'a str,
    /// The whole event as JSON, with its envelope.
    pub body: &'a str,
}
